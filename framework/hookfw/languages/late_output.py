"""What an `async` hook prints waits in a file, for a later event of the same session."""

import fcntl
import os
import time
from collections.abc import Iterator
from contextlib import suppress

from hookfw.api.context import Context
from hookfw.api.event import Event
from hookfw.api.verdicts import Verdict
from hookfw.base import places
from hookfw.languages.claude_protocol import verdicts_of
from hookfw.model.failures import HookFailure
from hookfw.model.hook import Hook

_KEPT_SECONDS = 86_400  # by then its session has ended


def keep_output(hook: Hook, event: Event, state_root: str | None) -> None:
    """Send this process's output to a file, which stays locked for as long as the hook runs."""
    with suppress(OSError):  # with nowhere to keep it, the hook still runs
        name = f"{time.time_ns()}.{event.name}.{places.key_for(event.session_id)}"
        path = os.path.join(Context(event, {}, hook.name, state_root).state_dir, name)
        with open(f"{path}.new", "wb") as file:
            fcntl.flock(file, fcntl.LOCK_EX)
            os.rename(file.name, path)
            os.dup2(file.fileno(), 1)


def late_verdicts(hook: Hook, event: Event, state_root: str | None) -> list[Verdict]:
    """What the hook's finished runs had to say. It is too late for them to decide anything."""
    verdicts = []
    with suppress(OSError):
        folder = Context(event, {}, hook.name, state_root).state_dir
        for event_name, printed in _take(folder, places.key_for(event.session_id)):
            with suppress(HookFailure):
                verdicts += verdicts_of(event_name, 0, printed, "")
    return [verdict for verdict in verdicts if verdict.kind in ("instruct", "notify")]


def _take(folder: str, session: str) -> Iterator[tuple[str, str]]:
    for name in sorted(os.listdir(folder)):
        path = os.path.join(folder, name)
        with suppress(OSError), open(path, "rb") as file:
            is_ours = name.endswith(f".{session}")
            if is_ours or os.path.getmtime(path) < time.time() - _KEPT_SECONDS:
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
                os.unlink(path)
            if is_ours:
                yield name.split(".")[1], file.read().decode(errors="replace")
