"""Putting back the files that a call changed. Nothing is deleted, or overwritten without a copy."""

from __future__ import annotations

import os
import shutil
import stat
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from hookfw.base.children import FOREVER, Deadline
from hookfw.copies import pruning, recording, store
from hookfw.copies.changes import is_same
from hookfw.copies.history import is_certain
from hookfw.copies.repository import Git

if TYPE_CHECKING:
    from hookfw.copies.records import Call, Change, Version


@dataclass
class Step:
    """What an undo does about one file. `source` holds the bytes to put back."""

    path: str
    outcome: Literal["restored", "unchanged", "edited", "failed"]
    reason: str = ""
    source: str = ""
    mode: int = 0
    staged_copy: str = ""  # where a staged version is that the call dropped


def plan(call: Call, changes: list[Change], folder: str, *, despite_edits: bool) -> list[Step]:
    """Decide on each file. What comes from git is written to the empty `folder` meanwhile."""
    sources = _from_git(call, changes, folder)
    steps = []
    for change in changes:
        step = _step(call, change, sources.get(change["path"]), despite_edits)
        if (staged := change.get("staged")) and "repo" not in staged:
            step.staged_copy = store.place(store.CONTENTS, staged["content"])
        steps.append(step)
    return steps


def carry_out(call: Call, steps: list[Step]) -> str:
    """Restore the files. Returns the id that undoes this, if anything was overwritten."""
    steps = [step for step in steps if step.outcome == "restored"]
    command = f"hookfw undo {call['id']}"
    undo = recording.new_call(call["project"], call["root"], "", command, call["keep_days"])
    with store.locked():
        undo["changes"] = [kept for step in steps if (kept := _keep_first(call["root"], step))]
        if undo["changes"]:
            store.write(undo, store.CALLS, undo["id"])
        for step in steps:
            try:
                if step.outcome == "restored":
                    _put_back(call["root"], step)
            except OSError as error:
                step.outcome, step.reason = "failed", error.strerror or str(error)
        pruning.forget_usage()
    return undo["id"] if undo["changes"] else ""


def _from_git(call: Call, changes: list[Change], folder: str) -> dict[str, str]:
    sources: dict[str, str] = {}
    for number, (top, git_dir) in enumerate(call.get("git_dirs", {}).items()):
        own = [change for change in changes if change["before"].get("repo") == top]
        names = {c["path"]: os.path.relpath(f"{call['root']}/{c['path']}", top) for c in own}
        if own:
            versions = {names[change["path"]]: change["before"] for change in own}
            tree = Git(top, git_dir, Deadline(FOREVER)).check_out(versions, f"{folder}/{number}")
            sources |= {path: f"{tree}/{name}" for path, name in names.items()}
    return sources


def _step(call: Call, change: Change, checked_out: str | None, despite_edits: bool) -> Step:
    path, before, after = change["path"], change["before"], change["after"]
    target = f"{call['root']}/{path}"
    if not before["content"]:
        return Step(path, "failed", "no copy of it could be kept")
    if obstacle := _obstacle(call["root"], path):
        return Step(path, "failed", obstacle)
    source = checked_out or store.place(store.CONTENTS, before["content"])
    try:
        wanted, now = _version_at(source), _version_at(target)
    except OSError as error:
        return Step(path, "failed", error.strerror or str(error))
    if not wanted or (not checked_out and wanted["content"] != before["content"]):
        reason = "git no longer has it" if checked_out else "its copy is gone or damaged"
        return Step(path, "failed", reason)
    if not checked_out:
        wanted["mode"] = before["mode"]
    elif now and not (now["mode"] ^ wanted["mode"]) & 0o170100:
        wanted["mode"] = now["mode"]  # git does not know who may read it
    if is_same(wanted, now):
        return Step(path, "unchanged")
    is_as_left = after is not None and is_same(after, now) and is_certain(call, change)
    if now and not is_as_left and not despite_edits:
        unsure = "the call's end was not seen, so this may be a later edit"
        return Step(path, "edited", unsure if "snapshot" in call else "it has been edited since")
    return Step(path, "restored", source=source, mode=wanted["mode"])


def _version_at(path: str) -> Version | None:
    status = store.status_of(path)
    return status and {**store.not_kept(status), "content": store.content_id(path, status)}


def _obstacle(root: str, path: str) -> str:
    target = f"{root}/{path}"
    folder = os.path.dirname(target)
    if os.path.realpath(folder) != folder:
        return "one of its folders is now a symlink"
    if os.path.lexists(target) and not store.status_of(target) and not _is_empty_folder(target):
        return "a folder is now in its place"
    while not os.path.lexists(folder):
        folder = os.path.dirname(folder)
    return "" if os.path.isdir(folder) else "a file is now in the place of its folder"


def _is_empty_folder(path: str) -> bool:
    return os.path.isdir(path) and not os.path.islink(path) and not os.listdir(path)


def _keep_first(root: str, step: Step) -> Change | None:
    target = f"{root}/{step.path}"
    try:
        if status := store.status_of(target):
            after = _version_at(step.source)
            after = after and {**after, "mode": step.mode}
            return {"path": step.path, "before": store.keep(target, status), "after": after}
    except OSError as error:
        step.outcome, step.reason = "failed", f"what is there could not be kept ({error.strerror})"
    return None


def _put_back(root: str, step: Step) -> None:
    if obstacle := _obstacle(root, step.path):  # again: this undo may have restored a symlink
        raise OSError(obstacle)
    target = f"{root}/{step.path}"
    os.makedirs(os.path.dirname(target), exist_ok=True)
    staged = os.path.join(os.path.dirname(target), f".hookfw-{os.urandom(6).hex()}.tmp")
    try:
        if stat.S_ISLNK(step.mode):
            os.symlink(_link_target(step.source), staged)
        else:
            descriptor = os.open(staged, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600)
            with open(descriptor, "wb") as file, open(step.source, "rb") as source:
                shutil.copyfileobj(source, file)
            os.chmod(staged, stat.S_IMODE(step.mode))
        if _is_empty_folder(target):
            os.rmdir(target)
        os.replace(staged, target)
    finally:
        if os.path.lexists(staged):
            os.unlink(staged)


def _link_target(source: str) -> str:
    """Git checks a symlink out as one, and the store holds it as text."""
    if os.path.islink(source):
        return os.readlink(source)
    with open(source, "rb") as file:
        return os.fsdecode(file.read())
