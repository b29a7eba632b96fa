"""`hookfw serve`."""

from __future__ import annotations

import time
from contextlib import suppress
from importlib.util import find_spec
from typing import TYPE_CHECKING

import click

from hookfw.base.errors import HookfwError
from hookfw.cli.render import output

if TYPE_CHECKING:
    from hookfw.web.events import Received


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
    from hookfw.web.server import Server

    server = Server(port)
    with suppress(KeyboardInterrupt):
        click.echo(f"Dashboard: {server.dashboard_url}", err=as_json)
        click.echo(f"Events:    POST {server.events_url}  (Ctrl-C stops)", err=as_json)
        server.run(_print_line if as_json else _print_summary)


def _print_line(received: Received) -> None:
    click.echo(received.line)


def _print_summary(received: Received) -> None:
    event = received.summary
    clock = time.strftime("%H:%M:%S", time.localtime(event.time))
    output.say("  ".join(filter(None, [clock, f"{event.event:12}", event.tool, event.subject])))
