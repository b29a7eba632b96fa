"""`hookfw try-repo`."""

import os
import sys
from typing import BinaryIO

import click

from hookfw.base.errors import HookfwError, Place
from hookfw.cli import options
from hookfw.cli.commands import explain as explaining
from hookfw.cli.render.examples import report_problems, run_examples
from hookfw.compile.defined_hooks import Offer, folder_offer, origin_offer
from hookfw.compile.scopes import Scope
from hookfw.config.load import normal_subdir
from hookfw.config.manifest import load_manifest
from hookfw.config.model import Config, Source
from hookfw.config.urls import public_url
from hookfw.hosts.claude.host import HOST
from hookfw.install.switching import fetch_origins
from hookfw.model.project import Project
from hookfw.replay.explanation import explain
from hookfw.replay.replayable import EVERY_HOOK, Lineup
from hookfw.store.sources import source_folder


@click.command("try-repo")
@click.argument("url")
@click.argument("text", metavar="[COMMAND]", required=False)
@click.option(
    "--event", "file", type=click.File("rb"), metavar="FILE", help="A hook payload; - reads stdin."
)
@click.option("--hook", "ids", metavar="ID", multiple=True, help="Only this hook. Repeatable.")
@click.option("--rev", default="", help="A tag, branch or commit. Default: as it is now.")
@click.option("--subdir", default="", help="The folder of the repo that holds the hooks.")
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
    project = Project(os.getcwd())
    offer = _offer(
        project, Source(url, Place(public_url(url)), None, rev, normal_subdir(subdir)), ids
    )
    report_problems([offer])
    if text is None and file is None:
        sys.exit(0 if run_examples([offer], as_json) else 1)
    event = explaining.event_from(text, file, HOST, project)
    report = explain(Lineup(offer.hooks), event, HOST.parts(event), [EVERY_HOOK])
    explaining.show(report, as_json)
    failed = offer.errors or any(account["error"] for account in report["hooks"])
    sys.exit(1 if failed or report["verdict"] == "deny" else 0)


def _offer(project: Project, source: Source, ids: tuple[str, ...]) -> Offer:
    path = os.path.abspath(source.repo)
    is_bare = os.path.isfile(os.path.join(path, "HEAD"))
    if os.path.isdir(path) and not source.rev and not is_bare:
        folder = source_folder(path, source.subdir)
        return folder_offer(load_manifest(folder), folder, ids)
    repo = path if os.path.isdir(path) else source.repo
    if repo in ("builtin", "local"):
        raise HookfwError(f"`{repo}` is not a folder or a git URL.")
    wanted = Source(repo, source.place, None, source.rev or "HEAD", source.subdir)
    config = Config(os.path.join(os.getcwd(), ""), [wanted])
    (origin,) = fetch_origins(project, [Scope("", config, {})])
    if origin.problem:
        raise origin.problem
    return origin_offer(origin, ids)
