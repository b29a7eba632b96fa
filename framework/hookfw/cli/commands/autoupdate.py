"""`hookfw autoupdate`"""

import os
import sys
from typing import Any

import click

from hookfw.cli import options
from hookfw.cli.render import calls, output, update_report
from hookfw.cli.render.progress import fetching
from hookfw.cli.steps import apply_edit
from hookfw.model.scopes import ScopeName
from hookfw.replay.difference import difference, require_trust
from hookfw.replay.history import History
from hookfw.update.proposal import propose, write
from hookfw.update.releases import ReleaseRules


@click.command()
@click.option("--repo", "repos", metavar="URL", multiple=True, help="Only this source. Repeatable.")
@click.option("--dry-run", is_flag=True, help="Show the updates, and write nothing.")
@click.option("--check", is_flag=True, help="Like --dry-run, but exit 1 if there is an update.")
@click.option("--freeze", is_flag=True, help="Write commit ids, with the tag in a comment.")
@click.option("--bleeding-edge", is_flag=True, help="Take the default branch's newest commit.")
@click.option("--pre", is_flag=True, help="Take pre-releases too.")
@options.number(
    "--cooldown-days", default=0, help="Pass over releases that are less than N days old."
)
@click.option(
    "--replay",
    is_flag=True,
    help="Show the effect on past sessions. This runs the new releases' code, even in a dry run.",
)
@click.option(
    "--transcripts",
    type=click.Path(exists=True),
    metavar="PATH",
    multiple=True,
    help="Replay these, not this project's sessions. Repeatable.",
)
@options.include
@click.option(
    "--format",
    "style",
    type=click.Choice(["text", "markdown"]),
    help="markdown is a pull request's body.",
)
@click.option("-j", "--jobs", type=click.IntRange(min=1), metavar="N", help="Fetch N at a time.")
@options.scope
@options.as_json
def command(
    repos: tuple[str, ...],
    dry_run: bool,
    check: bool,
    replay: bool,
    transcripts: tuple[str, ...],
    included: tuple[str, ...],
    style: str | None,
    jobs: int | None,
    scope: ScopeName,
    as_json: bool,
    **release_options: Any,
) -> None:
    """Move each source to its newest release.

    An update that removes a hook in use, or breaks its params, is refused. The other sources are
    still updated, and the exit code is 1.
    """
    if as_json and style:
        raise click.UsageError("Give --json or --format, not both.")
    if (transcripts or included) and not replay:
        raise click.UsageError("--transcripts and --include go with --replay.")
    project = options.current_project()
    project.remove_leftovers()
    if replay:
        require_trust(project, scope)
    rules = ReleaseRules(**release_options)
    with fetching() as allowed:
        progress = allowed.progress
        proposal = propose(
            project, scope, rules, repos, interactive=os.isatty(0), jobs=jobs, progress=progress
        )
    replayed = None
    if replay and proposal.has_updates:
        history = History(project, transcripts)
        click.echo("Replaying runs the new releases' code on this machine.", err=True)
        with calls.progress(history) as show_progress:
            replayed = difference(project, proposal, history, show_progress, included)
    writes = proposal.has_updates and not (dry_run or check)
    if writes:
        with project.lock():
            write(proposal)
    if as_json:
        output.print_json(update_report.as_data(proposal, replayed, writes))
    elif style == "markdown":
        update_report.show_markdown(proposal, replayed)
    else:
        update_report.show_text(proposal, replayed, writes)
    if writes:
        apply_edit(project, scope)
    if any(update.problems for update in proposal.updates) or (check and proposal.has_updates):
        sys.exit(1)
