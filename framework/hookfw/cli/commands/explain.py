"""`hookfw explain`."""

import sys
from typing import BinaryIO

import click

from hookfw.cli import options
from hookfw.cli.render import output
from hookfw.cli.render.explanation import show_explanation
from hookfw.hosts import DEFAULT_HOST, HOST_NAMES, get_host
from hookfw.replay.explanation import event_from, explain, unread_calls
from hookfw.replay.replayable import check_names, current_hooks


@click.command("explain")
@click.argument("text", metavar="COMMAND", required=False)
@options.event_file
@click.option(
    "--host", type=click.Choice(HOST_NAMES), default=DEFAULT_HOST, help="Whose payload FILE is."
)
@options.include
@options.as_json
def command(
    text: str | None, file: BinaryIO | None, host: str, included: tuple[str, ...], as_json: bool
) -> None:
    """Show how a shell command is read, and what each hook says of it. It is never run.

    Quote the command as one argument. The exit code is 1 if it would be denied.
    """
    if (text is None) == (file is None):
        raise click.UsageError("Give one command, in quotes, or --event FILE.")
    project = options.current_project()
    event, parts = event_from(text, file, get_host(host), project)
    output.problems(unread_calls(parts))
    replayable = current_hooks(project)
    check_names(included, replayable.hooks)
    found = explain(replayable, event, parts, included)
    show_explanation(found, as_json)
    sys.exit(1 if found.verdict == "deny" else 0)
