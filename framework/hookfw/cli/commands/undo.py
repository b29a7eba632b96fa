"""`hookfw undo`"""

from __future__ import annotations

import os
import tempfile
from typing import TYPE_CHECKING

import click

from hookfw.base.errors import HookfwError
from hookfw.base.globs import is_within
from hookfw.cli import options
from hookfw.cli.render import undo as render
from hookfw.copies import history, restoring

if TYPE_CHECKING:
    from hookfw.copies.records import Call

_SEE_LIST = "`hookfw undo --list` shows what can be undone."


@click.command()
@click.argument("call_id", metavar="[ID]", required=False)
@click.option(
    "--path",
    "paths",
    metavar="PATH",
    multiple=True,
    help="Restore only this file or folder, even if it has been edited since. Repeatable.",
)
@click.option("--list", "listing", is_flag=True, help="Show the calls that can be undone.")
@click.option("--dry-run", is_flag=True, help="Show the diff, and change nothing.")
@options.as_json
def command(
    call_id: str | None, paths: tuple[str, ...], listing: bool, dry_run: bool, as_json: bool
) -> None:
    """Put back the files that an agent's shell call changed or deleted.

    Without an ID, it takes the last such call in this project.
    """
    calls = history.calls_in(options.current_project().root)
    if call_id and not (calls := [call for call in calls if call["id"] == call_id]):
        raise HookfwError(f"This project has no call `{call_id}` to undo.", hint=_SEE_LIST)
    if paths:
        calls = _narrowed(calls, paths)
    if listing:
        render.show_calls([history.summary(call) for call in calls], as_json)
        return
    call = _latest(calls, paths)
    with tempfile.TemporaryDirectory(prefix="hookfw-") as folder:
        steps = restoring.plan(call, call["changes"], folder, despite_edits=bool(paths))
        undo_id = "" if dry_run else restoring.carry_out(call, steps)
        render.show_steps(history.summary(call), steps, undo_id, dry_run=dry_run, as_json=as_json)
    if call is not calls[0] and not as_json:
        render.show_passed_over(history.summary(calls[0]))
    if any(step.outcome == "failed" for step in steps):
        raise SystemExit(1)


def _narrowed(calls: list[Call], paths: tuple[str, ...]) -> list[Call]:
    """The calls that changed these paths, without their other changes."""
    narrowed: list[Call] = []
    wanted = [_resolved(path) for path in paths]
    for call in calls:
        changes = [c for c in call["changes"] if any(_covers(p, call, c["path"]) for p in wanted)]
        if changes:
            narrowed.append({**call, "changes": changes})
    return narrowed


def _latest(calls: list[Call], paths: tuple[str, ...]) -> Call:
    if not calls and not paths:
        hint = "The built-in hook keep-copies records the shell calls that change files."
        raise HookfwError("There is nothing to undo in this project.", hint=hint)
    for path in paths:
        if not _narrowed(calls, (path,)):
            raise HookfwError(f"No such call changed {path}.", hint=_SEE_LIST)
    certain = (c for c in calls if any(history.is_certain(c, change) for change in c["changes"]))
    call = next(certain, calls[0])
    if others := [path for path in paths if not _narrowed([call], (path,))]:
        problem = f"Call {call['id']} did not change {others[0]}: another call did."
        raise HookfwError(problem, hint="Restore one `--path` at a time.")
    return call


def _resolved(path: str) -> str:
    """Absolute, with links followed in its folders but not in its last name."""
    folder, name = os.path.split(os.path.abspath(path))
    return os.path.join(os.path.realpath(folder), name)


def _covers(wanted: str, call: Call, path: str) -> bool:
    return is_within(f"{call['root']}/{path}", wanted)
