"""The calls that can be undone."""

from __future__ import annotations

import os
from datetime import UTC, datetime
from typing import TYPE_CHECKING

from hookfw.base.globs import is_within
from hookfw.base.json_types import JsonObject
from hookfw.copies import store
from hookfw.copies.changes import Comparison, is_same, is_wiped
from hookfw.copies.recording import survey_for

if TYPE_CHECKING:
    from hookfw.copies.records import Call, Change
    from hookfw.copies.survey import Survey


def calls_in(project: str | None) -> list[Call]:
    """Those whose end was never seen keep their `snapshot`, and are compared with the disk."""
    calls = {call["id"]: call for call in _read(store.CALLS, project)}
    surveys: dict[str, Survey] = {}  # one for each folder, since declined calls pile up
    for call in _read(store.RUNNING, project):
        if call["id"] not in calls and os.path.isdir(root := call["root"]):
            surveys[root] = surveys.get(root) or survey_for(call, store.Limits())
            calls[call["id"]] = _with_changes(call, list(calls.values()), surveys[root])
    return sorted((call for call in calls.values() if call["changes"]), key=lambda c: -c["time"])


def summary(call: Call) -> JsonObject:
    moment = datetime.fromtimestamp(call["time"], UTC)
    return {
        "id": call["id"],
        "time": moment.isoformat(timespec="milliseconds").replace("+00:00", "Z"),
        "project": call["project"],
        "root": call["root"],
        "session": call["session"],
        "command": call["command"],
        "finished": "snapshot" not in call,
        "files": [
            {"path": c["path"], "change": _kind(c), "kept": bool(c["before"]["content"])}
            for c in call["changes"]
        ],
    }


def is_certain(call: Call, change: Change) -> bool:
    """Whether to put it down to the call. After one that may never have run, edits are not."""
    if "snapshot" not in call or is_wiped(change):
        return True
    path = f"{call['root']}/{change['path']}"
    return any(is_within(path, written) for written in call.get("written", ()))


def _kind(change: Change) -> str:
    if is_wiped(change):
        return "emptied" if change["after"] else "deleted"
    return "unstaged" if is_same(change["before"], change["after"]) else "changed"


def _read(folder: str, project: str | None) -> list[Call]:
    """Newest first."""
    calls = filter(None, (store.read(folder, name) for name in store.names_in(folder)))
    wanted = [call for call in calls if project in (None, call["project"], call["root"])]
    return sorted(wanted, key=lambda call: -call["time"])


def _with_changes(call: Call, others: list[Call], survey: Survey) -> Call:
    before = call["snapshot"]
    later = [other for other in others if other["root"] == call["root"]]
    explained = {
        (change["path"], change["before"]["content"])
        for other in later
        if other["time"] > call["time"]
        for change in other["changes"]
    }
    changes = Comparison(before, survey, {}).changes
    return {
        **call,
        "changes": [c for c in changes if (c["path"], c["before"]["content"]) not in explained],
        "git_dirs": {top: repo["git_dir"] for top, repo in before["repos"].items()},
    }
