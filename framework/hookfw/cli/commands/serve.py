"""`hookfw serve`."""

import time
from contextlib import suppress
from importlib.util import find_spec

import click

from hookfw.base.errors import HookfwError
from hookfw.cli.render import output


@click.command("serve")
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    metavar="N",
    default=59948,
    show_default=True,
    help="The port on 127.0.0.1; 0 takes any free one.",
)
@click.option("--json", "as_json", is_flag=True, help="Print each event as one line of JSON.")
def command(port: int, as_json: bool) -> None:
    """Receive events, print them, and serve the dashboard."""
    if not (find_spec("starlette") and find_spec("uvicorn")):
        raise HookfwError(
            "`hookfw serve` needs Starlette and uvicorn.",
            hint="Install hookfw with its `serve` extra: `pip install '.[serve]'` in a clone.",
        )
    from hookfw.web.events import Received
    from hookfw.web.server import Server

    def show(received: Received) -> None:
        if as_json:
            return click.echo(received.line)
        event = received.summary
        clock = time.strftime("%H:%M:%S", time.localtime(event.time))
        output.say("  ".join(filter(None, [clock, f"{event.event:12}", event.tool, event.subject])))

    server = Server(port)
    with suppress(KeyboardInterrupt):
        click.echo(f"Dashboard: {server.dashboard_url}", err=as_json)
        click.echo(f"Events:    POST {server.events_url}  (Ctrl-C stops)", err=as_json)
        server.run(show)
