import re
from fnmatch import fnmatch

from hookfw import Context, Verdict, allow, deny

CLIENTS = {"psql", "pg_dump", "pg_restore", "mysql", "mysqldump", "mongosh", "redis-cli"}
HOST_VARIABLES = ("PGHOST", "MYSQL_HOST")


def no_prod_db(ctx: Context) -> Verdict:
    """Deny a database client that is pointed at a production host."""
    for command in ctx.commands:
        if command.program not in CLIENTS:
            continue
        words = [*command.argv[1:], *(command.env.get(name, "") for name in HOST_VARIABLES)]
        for name in _host_names(words):
            if any(fnmatch(name, host.lower()) for host in ctx.params["hosts"]):
                return deny(f"{name} is production. {ctx.params['instead']}")
    return allow()


def _host_names(words: list[str]) -> list[str]:
    """What may be a host in `-h NAME`, `-hNAME`, `--host=NAME`, `host=NAME` or a URL."""
    return [
        name for word in words for name in re.findall(r"[\w.-]+", word.removeprefix("-h").lower())
    ]
