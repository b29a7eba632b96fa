"""`hookfw try-repo`."""

import sys
from typing import BinaryIO

import click

from hookfw.authoring.finding import hooks_of_source
from hookfw.base.errors import Place
from hookfw.cli import options
from hookfw.cli.render import output
from hookfw.cli.render.examples import show_examples
from hookfw.cli.render.explanation import show_explanation
from hookfw.cli.render.progress import fetching
from hookfw.config.load import normal_subdir
from hookfw.config.model import Source
from hookfw.config.urls import public_url
from hookfw.hosts import get_host
from hookfw.replay.explanation import event_from, explain
from hookfw.replay.replayable import EVERY_HOOK, ReplayableHooks


@click.command("try-repo")
@click.argument("url")
@click.argument("text", metavar="[COMMAND]", required=False)
@options.event_file
@click.option("--hook", "ids", metavar="ID", multiple=True, help="Only this hook. Repeatable.")
@click.option("--rev", default="", help="A tag, branch or commit. Default: as it is now.")
@options.subdir
@options.as_json
def command(
    url: str,
    text: str | None,
    file: BinaryIO | None,
    ids: tuple[str, ...],
    rev: str,
    subdir: str,
    as_json: bool,
) -> None:
    """Try a source's hooks, with nothing committed, pinned or installed. Their code runs.

    URL is a folder, taken as it is on disk, or a git URL. With COMMAND (which is never run) or
    --event, show what the hooks say of it in this project, and exit 1 on a deny or a failure.
    With neither, run their examples.
    """
    if text is not None and file is not None:
        raise click.UsageError("Give a command or --event FILE, not both.")
    project = options.current_project()
    source = Source(url, Place(public_url(url)), None, rev, normal_subdir(subdir))
    with fetching() as allowed:
        defined = hooks_of_source(project, source, ids, allowed)
    output.problems(defined.warnings, defined.errors)
    if text is None and file is None:
        sys.exit(0 if show_examples([defined], as_json) else 1)
    event, parts = event_from(text, file, get_host(), project)
    found = explain(ReplayableHooks(defined.hooks), event, parts, [EVERY_HOOK])
    show_explanation(found, as_json)
    failed = defined.errors or any(response.error for response in found.responses)
    sys.exit(1 if failed or found.verdict == "deny" else 0)
