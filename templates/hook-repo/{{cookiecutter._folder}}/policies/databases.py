import re

from hookfw import Context, Verdict, allow, deny

CLIENTS = ("psql", "mysql", "mongosh", "redis-cli")


def no_prod_db(ctx: Context) -> Verdict:
    """Deny a database client that is pointed at a production host."""
    for command in ctx.commands:
        if not any(command.matches(client) for client in CLIENTS):
            continue
        names = re.findall(r"[\w.-]+", " ".join(command.argv))
        for host in ctx.params["hosts"]:
            if host in names:
                return deny(f"{host} is production. Use a local database instead.")
    return allow()
