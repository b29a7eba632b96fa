"""Choosing the call that `hookfw undo` takes back, from its id or from paths that it changed."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING

from hookfw.base.errors import HookfwError
from hookfw.base.globs import is_within
from hookfw.copies.history import calls_in, is_certain

if TYPE_CHECKING:
    from hookfw.copies.records import Call

_SEE_LIST = "`hookfw undo --list` shows what can be undone."


def matching(project: str, call_id: str | None, paths: tuple[str, ...]) -> list[Call]:
    """A project's calls, newest first. An id or paths, if given, leave only those."""
    calls = calls_in(project)
    if call_id and not (calls := [call for call in calls if call["id"] == call_id]):
        raise HookfwError(f"This project has no call `{call_id}` to undo.", hint=_SEE_LIST)
    return _narrowed(calls, paths) if paths else calls


def _narrowed(calls: list[Call], paths: tuple[str, ...]) -> list[Call]:
    """The calls that changed these paths, without their other changes."""
    narrowed: list[Call] = []
    wanted = [_resolved(path) for path in paths]
    for call in calls:
        changes = [c for c in call["changes"] if any(_covers(p, call, c["path"]) for p in wanted)]
        if changes:
            narrowed.append({**call, "changes": changes})
    return narrowed


def latest(calls: list[Call], paths: tuple[str, ...]) -> Call:
    """The newest call that surely changed a file, or else the newest. It must have each path."""
    if not calls and not paths:
        hint = "The built-in hook keep-copies records the shell calls that change files."
        raise HookfwError("There is nothing to undo in this project.", hint=hint)
    for path in paths:
        if not _narrowed(calls, (path,)):
            raise HookfwError(f"No such call changed {path}.", hint=_SEE_LIST)
    certain = (c for c in calls if any(is_certain(c, change) for change in c["changes"]))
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
