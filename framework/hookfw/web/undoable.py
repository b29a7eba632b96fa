"""The calls that `hookfw undo` can take back, as the page shows them."""

import os

from hookfw.base.json_types import JsonObject
from hookfw.copies import history, store
from hookfw.policies.workflow.copies import COMMAND_KEPT
from hookfw.web.commands import command_in
from hookfw.web.rows import shown

CALLS_SHOWN = 50
FILES_SHOWN = 20


def last_change() -> float:
    """When a call was last recorded or pruned. Cheap, which listing them is not."""
    try:
        return os.path.getmtime(store.place(store.CALLS))
    except OSError:
        return 0


def undoable(project: str) -> JsonObject:
    calls = [
        call
        for call in history.calls_in(None)
        if project in ("", shown(call["project"]), shown(call["root"]))
    ]
    rows = [_row(history.summary(call), call["time"]) for call in calls[:CALLS_SHOWN]]
    return {"count": len(calls), "calls": rows}


def _row(call: JsonObject, moment: float) -> JsonObject:
    folder = call["root"] if os.path.isdir(call["root"]) else call["project"]
    return {
        "id": call["id"],
        "time": moment,
        "project": shown(call["root"]),
        "subject": shown(call["command"]),
        "cut": len(call["command"]) >= COMMAND_KEPT,
        "finished": call["finished"],
        "changed": len(call["files"]),
        "files": [{**file, "path": shown(file["path"])} for file in call["files"][:FILES_SHOWN]],
        "preview": command_in(folder, "undo", call["id"], "--dry-run"),
        "command": command_in(folder, "undo", call["id"]),
    }
