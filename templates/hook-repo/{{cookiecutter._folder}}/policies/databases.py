import re
from fnmatch import fnmatch

from hookfw import Context, Verdict, allow, deny

CLIENTS = ("psql", "pg_*", "pgcli", "mysql*", "mariadb*", "mongo*", "redis-cli")


def no_prod_db(ctx: Context) -> Verdict:
    """Deny a database client that is pointed at a production host."""
    # ctx.commands sees through `sudo`, `bash -c` and variables. The others are inside scripts.
    for command in (*ctx.commands, *ctx.indirect_commands):
        if not any(command.matches(client) for client in CLIENTS):
            continue
        # The host may be in an option, a URL, or a variable such as PGHOST.
        for word in (*command.argv[1:], *command.env.values()):
            for name in re.findall(r"[\w.-]*\w", word.removeprefix("-h").lower()):
                if any(fnmatch(name, host.lower()) for host in ctx.params["hosts"]):
                    return deny(f"{name} is production. Use a local database instead.")
    return allow()
