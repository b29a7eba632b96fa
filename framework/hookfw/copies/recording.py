"""The two sides of a shell call: keep copies before it, and note what it changed after it."""

from __future__ import annotations

import os
import time

from hookfw.base import places
from hookfw.copies import snapshots, store
from hookfw.copies.changes import Comparison
from hookfw.copies.survey import Survey

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hookfw.copies.records import Call, Change


def new_call(project: str, root: str, session: str, command: str, keep_days: float) -> Call:
    return {
        "version": store.FORMAT,
        "id": os.urandom(4).hex(),
        "time": time.time(),
        "keep_days": keep_days,
        "project": project,
        "root": root,
        "session": session,
        "command": command,
    }


def begin(call: Call, key: str, limits: store.Limits) -> tuple[dict[str, str], list[str]]:
    """Keep copies for the call that `key` will find again.

    Returns what has no copy: files with the reason for each, and whole parts of the project.
    """
    survey = survey_for(call, limits)
    with store.locked():
        copier = snapshots.Copier(survey, limits)
        name = f"{key}.{places.key_for(call['root'])[-24:]}.{time.time_ns()}"
        store.write({**call, "snapshot": copier.snapshot}, store.RUNNING, name)
        copier.save_as_latest()
    return copier.skipped, survey.problems


def end(name: str, limits: store.Limits) -> tuple[Call, list[Change]] | None:
    """Record what the running call of this name changed. Returns it, and the work it lost."""
    call: Call | None = store.read(store.RUNNING, name)
    if not call:
        return None
    survey = survey_for(call, limits)
    before, started = call.pop("snapshot"), call["time"]
    try:
        with store.locked():
            # New files are copied now, so that they are not read again before the next call.
            copier = snapshots.Copier(survey, limits, before)
            comparison = Comparison(before, survey, copier.snapshot["files"])
            _finish(name, call, comparison)
            copier.save_as_latest()
    except OSError:
        # The disk is full, say. The running record is enough for an undo, so a loss is still news.
        if lost := _lost(Comparison(before, survey, {}), started):
            return call, lost
        raise
    return call, _lost(comparison, started)


def _finish(name: str, call: Call, comparison: Comparison) -> None:
    if comparison.changes:
        call["time"], call["changes"] = time.time(), comparison.changes
        repos = comparison.before["repos"]
        call["git_dirs"] = {top: repo["git_dir"] for top, repo in repos.items()}
        store.write(call, store.CALLS, call["id"])
    if os.path.exists(store.place(store.RUNNING, name)):
        os.unlink(store.place(store.RUNNING, name))


def _lost(comparison: Comparison, started: float) -> list[Change]:
    if not comparison.changes:
        return []
    from hookfw.copies.losses import losses

    return losses(comparison, started)


def survey_for(call: Call, limits: store.Limits) -> Survey:
    known = (call.get("snapshot") or snapshots.latest(call["root"]))["repos"]
    return Survey(call["root"], call.get("named", ()), limits.ignored_folders, known)
