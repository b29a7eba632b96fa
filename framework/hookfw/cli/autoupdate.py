"""`hookfw autoupdate`"""

import os
import sys
from dataclasses import asdict

import click

from hookfw.cli import options, output
from hookfw.cli.progress import fetch_progress
from hookfw.config.urls import public_url
from hookfw.plan import update as updating
from hookfw.plan.update import Proposal, Update
from hookfw.runtime.project import Project
from hookfw.store.releases import Position, Rules

FILES_SHOWN = 8


@click.command()
@click.option("--repo", "repos", metavar="URL", multiple=True, help="Only this source. Repeatable.")
@click.option("--dry-run", is_flag=True, help="Show the updates, and write nothing.")
@click.option("--check", is_flag=True, help="Like --dry-run, but exit 1 if there is an update.")
@click.option("--freeze", is_flag=True, help="Write commit ids, with the tag in a comment.")
@click.option("--bleeding-edge", is_flag=True, help="Take the default branch's newest commit.")
@click.option("--pre", is_flag=True, help="Take pre-releases too.")
@click.option(
    "--cooldown-days",
    type=click.IntRange(min=0),
    default=0,
    metavar="N",
    help="Pass over releases that are less than N days old.",
)
@click.option("-j", "--jobs", type=click.IntRange(min=1), metavar="N", help="Fetch N at a time.")
@options.scope
@options.as_json
def command(
    repos: tuple[str, ...],
    dry_run: bool,
    check: bool,
    freeze: bool,
    bleeding_edge: bool,
    pre: bool,
    cooldown_days: int,
    jobs: int | None,
    scope: str,
    as_json: bool,
) -> None:
    """Move each source to its newest release.

    An update that removes a hook in use, or breaks its params, is refused. The other sources are
    still updated, and the exit code is 1.
    """
    project = Project(os.getcwd())
    rules = Rules(freeze, bleeding_edge, pre, cooldown_days)
    with fetch_progress() as progress:
        proposal = updating.propose(
            project, scope, rules, repos, interactive=os.isatty(0), jobs=jobs, progress=progress
        )
    writes = proposal.has_updates and not (dry_run or check)
    if writes:
        with project.lock():
            updating.write(proposal)
    if as_json:
        output.print_json({"written": writes, "sources": list(map(_as_data, proposal.updates))})
    else:
        _show(proposal, writes)
    if writes:
        from hookfw.cli.install import apply_edit

        apply_edit(project, scope)
    if any(update.problems for update in proposal.updates) or (check and proposal.has_updates):
        sys.exit(1)


def _show(proposal: Proposal, written: bool) -> None:
    for update in proposal.updates:
        output.say(f"{_name(update)}: {_headline(update)}")
        for line in _details(update):
            output.say(f"  {line}")
        for note in update.notes:
            output.warn(note)
        for problem in update.problems:
            output.error(problem)
    if not proposal.updates:
        output.say(f"{output.short_path(proposal.config_path)} has no git sources.")
    elif proposal.has_updates and not written:
        output.say("Nothing was written.")


def _name(update: Update) -> str:
    subdir = update.source.subdir
    return public_url(update.source.repo) + (f" ({subdir})" if subdir else "")


def _headline(update: Update) -> str:
    old, new = update.old, update.new
    if old is None or new is None:
        return f"left at {update.source.rev}"
    if old == new:
        return f"up to date at {_spell(old)}"
    same_name = old.rev == new.rev
    move = f"{_spell(old, same_name)} -> {_spell(new, same_name)}"
    return f"{move} refused" if update.problems else move


def _spell(position: Position, with_commit: bool = False) -> str:
    if position.frozen:
        return f"{position.frozen} (frozen at {position.commit[:12]})"
    if position.rev == position.commit:
        return position.commit[:12]
    return f"{position.rev} ({position.commit[:12]})" if with_commit else position.rev


def _details(update: Update) -> list[str]:
    changes = update.changes
    files, more = changes.other_files[:FILES_SHOWN], len(changes.other_files) - FILES_SHOWN
    added = (
        "added, on through `hooks: all`" if update.source.hooks is None else "added, not enabled"
    )
    rows = {
        added: changes.added,
        "removed": changes.removed,
        "changed": changes.changed,
        "other files changed": [*files, f"and {more} more"] if more > 0 else files,
    }
    return [f"{label}: {', '.join(names)}" for label, names in rows.items() if names]


def _as_data(update: Update) -> dict[str, object]:
    return {
        "repo": public_url(update.source.repo),
        "subdir": update.source.subdir,
        "status": update.status,
        "old": asdict(update.old) if update.old else None,
        "new": asdict(update.new) if update.new else None,
        **asdict(update.changes),
        "errors": [str(problem) for problem in update.problems],
        "notes": update.notes,
    }
