"""Read a project's timeline: its calls, its turns, and the losses that are still open."""

from __future__ import annotations

import os
from datetime import UTC, datetime
from typing import TYPE_CHECKING

from hookfw.base.globs import is_within
from hookfw.base.json_types import JsonObject
from hookfw.timeline import recording, store
from hookfw.timeline.changes import has_copy, is_same, is_wiped
from hookfw.timeline.listing import Targets
from hookfw.timeline.losses import may_be_work
from hookfw.timeline.timelines import Timeline, all_timelines, taken_back, timeline_at

if TYPE_CHECKING:
    from collections.abc import Iterator

    from hookfw.timeline.records import Change, Item, OpenCall, Version


class History:
    """All `items` that concern the project at `root`, oldest first.

    They include those of its removed worktrees, and of worktrees that its agent went into.
    """

    def __init__(self, root: str) -> None:
        self.timeline = _nearest_timeline(root)
        self.root = self.timeline.root
        self._unsaved: list[Item] = []
        self._read()

    def catch_up(self, *, surveys: bool) -> None:
        """Record the calls that ended unrecorded, and with `surveys` all that has changed since."""
        if not self.timeline.about:
            return
        self._unsaved = recording.finish_ended_calls(self.timeline)
        try:
            self.timeline.create(self.timeline.limits.params)  # the folder may have a new name
            if surveys:
                recording.survey(self.timeline)
        except OSError:
            pass  # what is on record can be restored even when the disk is full
        if surveys or self._unsaved:
            self._read()

    def _read(self) -> None:
        items = {item["id"]: item for item in (*self._unsaved, *self.timeline.items())}
        timelines = [self.timeline]
        for other in all_timelines():
            if other.name != self.timeline.name and self._is_related(other):
                items |= {item["id"]: item for item in other.items() if self._owns(item, other)}
                timelines.append(other)
        self.items = sorted(items.values(), key=lambda item: item["number"])
        for timeline in timelines:
            for item in _unended_calls(timeline, self.items):
                if timeline is self.timeline or self._owns(item, timeline):
                    self.items.append(item)
        self.items.sort(key=lambda item: item["number"])
        self.taken_back = taken_back(self.items)
        self.left_alone: set[tuple[str, str]] = set()  # what a restore could not take back
        for item in self.items:
            for path, ids in item.get("left", {}).items():
                self.left_alone.update((item_id, path) for item_id in ids)

    def _is_related(self, other: Timeline) -> bool:
        return other.root == self.root or other.clone == self.timeline.clone

    def _owns(self, item: Item, other: Timeline) -> bool:
        """Whether an item from a related timeline belongs in this history too."""
        if item["project"] == self.timeline.name or other.is_orphan:
            return True
        if is_within(other.root, self.root) or item["kind"] == "between":
            return False
        return any(is_within(change["path"], self.root) for change in item["changes"])

    def find(self, item_id: str) -> Item | None:
        return next((item for item in self.items if item["id"] == item_id), None)

    def calls(self) -> list[Item]:
        return [item for item in self.items if item["kind"] == "call"]

    def listed(self) -> list[Item]:
        """Return what `hookfw undo --list` shows, newest first."""
        return [item for item in reversed(self.items) if is_listed(item)]

    def turns(self) -> list[tuple[Item | None, list[Item]]]:
        """Return each mark that calls followed, with those calls, in the order of the last call."""
        marks: dict[str, Item] = {}  # the latest of each session
        turns: dict[str, tuple[Item | None, list[Item]]] = {}
        for item in self.items:
            if item["kind"] == "mark":
                marks[item["session"]] = item
            elif item["kind"] == "call":
                mark = marks.get(item["session"])
                key = mark["id"] if mark else item["session"]
                _, calls = turns.pop(key, (mark, []))  # which moves the turn to the end
                calls.append(item)
                turns[key] = (mark, calls)
        return list(turns.values())

    def open_losses(self) -> Iterator[tuple[Item, list[Change]]]:
        """Yield each call that has losses which are not yet restored, newest first."""
        seen_later: set[tuple[str, str]] = set()  # paths and contents: what came back by itself
        for item in reversed(self.items):
            lost = [
                change
                for change in item["changes"]
                if "lost" in change
                and (item["id"], change["path"]) not in self.taken_back
                and (change["path"], _lost_content(change)) not in seen_later
            ]
            if lost:
                yield item, lost
            if item["kind"] not in ("call", "between"):
                continue
            for change in item["changes"]:
                if (after := change["after"]) and after["content"]:
                    seen_later.add((change["path"], after["content"]))

    def wiped_between_calls(self) -> list[str]:
        """Return the files that no call deleted or emptied, and that have not changed since."""
        latest = {}
        for item in self.items:
            for change in item["changes"]:
                latest[change["path"]] = change if item["kind"] == "between" else None
        return sorted(path for path, one in latest.items() if one and may_be_work(one, self.root))

    def unfinished(self, command: str) -> Item | None:
        """Return the run of this command that was cut short, if nothing has been done since."""
        for item in reversed(self.items):
            if item["kind"] in ("call", "undo", "rewind"):
                return item if "unfinished" in item and item["command"] == command else None
        return None


def is_listed(item: Item) -> bool:
    """Whether it is a call that changed files, or a restore that `undo` could take back."""
    if item["kind"] == "unended":
        return any(map(is_wiped, item["changes"]))
    if item["kind"] == "undo" and "unfinished" not in item:
        return any(change["before"] for change in item["changes"])
    return item["kind"] != "between" and bool(item["changes"])


def iso_time(moment: float) -> str:
    text = datetime.fromtimestamp(moment, UTC).isoformat(timespec="milliseconds")
    return text.replace("+00:00", "Z")


def summary(item: Item, undone: set[tuple[str, str]]) -> JsonObject:
    """Return an item as `--json` prints it. `undone` is what `taken_back` returns."""
    files = [
        {
            "path": relative(change["path"], item["root"]),
            "change": kind_of(change),
            "kept": has_copy(change),
            "lost": "lost" in change,
            "restored": (item["id"], change["path"]) in undone,
        }
        for change in item["changes"]
    ]
    return {
        "id": item["id"],
        "kind": item["kind"],
        "time": iso_time(item["time"]),
        "project": item["project_root"],
        "root": item["root"],
        "session": item["session"],
        "command": item["command"],
        "finished": item["kind"] != "unended" and "unfinished" not in item,
        "files": files,
    }


def relative(path: str, root: str) -> str:
    """Return a path from the root, or in full if it lies elsewhere."""
    return path.removeprefix(f"{root}/")


def _lost_content(change: Change) -> str:
    version = change.get("staged") or change["before"]
    return version["content"] if version else ""


def kind_of(change: Change) -> str:
    if is_same(change["before"], change["after"]):
        return "unstaged" if "staged" in change else "unchanged"
    if not change["before"]:
        return "created"
    if is_wiped(change):
        return "emptied" if change["after"] else "deleted"
    return "changed"


def _nearest_timeline(root: str) -> Timeline:
    """Return the folder's timeline, or outside git that of the nearest folder above it."""
    own = timeline = timeline_at(root)
    while not timeline.about and not timeline.worktree and timeline.root != "/":
        timeline = timeline_at(os.path.dirname(timeline.root))
    return timeline if timeline.about and not timeline.worktree else own


def _unended_calls(timeline: Timeline, items: list[Item]) -> list[Item]:
    """Return an item for each open call that may have made changes which `items` do not explain.

    Such a call may have been declined, or its agent killed as it ran. Nothing tells the two apart,
    so what it may have done is restored only when asked for.
    """
    unended = []
    for name in store.names_in(store.place(store.OPEN)):
        record = store.read(store.place(store.OPEN, name))
        if not record or record["timeline"] != timeline.name:
            continue
        call: OpenCall = timeline.relocated(record)
        item = call["item"]
        item["kind"], item["number"] = "unended", call["snapshot"]["number"]
        item["changes"] = list(_possible_changes(call, items))
        if item["changes"]:
            unended.append(item)
    return unended


def _possible_changes(call: OpenCall, items: list[Item]) -> Iterator[Change]:
    """Yield the files that the call may have wiped, or changed as it said it would."""
    found_next: dict[str, Version | None] = {}  # what the next call to change each file found
    for item in items:
        if item["number"] > call["snapshot"]["number"] and item["kind"] != "between":
            for change in item["changes"]:
                found_next.setdefault(change["path"], change["before"])
    written = set(call["footprint"]["written"])
    targets = Targets(written)
    for path, before in sorted(call["snapshot"]["files"].items()):
        if call["footprint"]["is_exact"] and path not in targets:
            continue
        after = found_next[path] if path in found_next else _version_on_disk(path)
        change = {"path": path, "before": before, "after": after}
        if not is_same(before, after) and (is_wiped(change) or path in written):
            yield change


def _version_on_disk(path: str) -> Version | None:
    status = store.status_of(path)
    if not status:
        return None
    return {**store.unread_version(status), "content": "" if status.st_size else store.EMPTY}
