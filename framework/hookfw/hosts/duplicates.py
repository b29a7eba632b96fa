"""Judging an event once, where a host starts hookfw for it more than once."""

from __future__ import annotations

import fcntl
import os
import time

from hookfw.base import fastjson, places
from hookfw.hosts.host import Reply
from hookfw.model.events import GUARD_EVENTS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Mapping
    from typing import Any

DUPLICATE_SECONDS = 2  # a duplicate begins at most this long after the first has ended
KEPT_SECONDS = 86_400


def reply_once(payload: Mapping[str, Any], judge: Callable[[], Reply], sender: str = "") -> Reply:
    """The first process judges, and leaves a note for the second. Without one, both judge.

    Where the two can be told apart, `sender` says which this is. Then a retry is never taken for a
    duplicate, so the duplicate has nothing to say.
    """
    began = time.time()
    try:
        path = _note_path(payload)
        descriptor = os.open(path, os.O_RDWR | os.O_CREAT, 0o600)
        fcntl.flock(descriptor, fcntl.LOCK_EX)
    except OSError:
        return judge()
    with open(descriptor, "r+b", buffering=0) as file:
        note = _read(file.read())
        is_recent = note and 0 < note[0] - began + DUPLICATE_SECONDS < KEPT_SECONDS
        if is_recent and (not sender or note[4:] != [sender]):
            file.truncate(0)
            _remove(path)
            return Reply(*note[1:4])
        reply = judge()
        echo = Reply({}) if sender else _reply_for_duplicate(payload, reply)
        try:
            file.truncate(0)
            note = [time.time(), echo.body, echo.stderr, echo.exit_code, sender]
            os.pwrite(descriptor, fastjson.dump_line(note), 0)
        except OSError:
            pass
        return reply


def _reply_for_duplicate(payload: Mapping[str, Any], reply: Reply) -> Reply:
    """Only a decision about a call is repeated: the duplicate might really be a retry."""
    specific = dict(reply.body.get("hookSpecificOutput", {}))
    specific.pop("additionalContext", None)
    if payload["hook_event_name"] in GUARD_EVENTS and len(specific) > 1:
        return Reply({"hookSpecificOutput": specific}, reply.stderr, reply.exit_code)
    return Reply({})


def _note_path(payload: Mapping[str, Any]) -> str:
    folder = os.path.join(places.state_dir(), "twins")
    os.makedirs(folder, 0o700, exist_ok=True)
    if payload["hook_event_name"] == "SessionStart":  # an entry not yet approved collects nothing
        for entry in os.scandir(folder):
            if entry.stat().st_mtime < time.time() - KEPT_SECONDS:
                _remove(entry.path)
    return os.path.join(folder, places.key_for(fastjson.dumps(payload) + "/"))


def _read(note: bytes) -> Any:
    try:
        return note and fastjson.loads(note.decode())
    except ValueError:
        return None


def _remove(path: str) -> None:
    if os.path.exists(path):
        os.unlink(path)
