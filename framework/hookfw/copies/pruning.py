"""Holding the store to its limits of age and size. All but `collect` need the store's lock held."""

from __future__ import annotations

import os
import time

from hookfw.copies import store

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Set

    from hookfw.base.json_types import JsonObject

DAY = 86_400
_USAGE = "usage.json"


def make_room(needed: int, total_size: float, in_use: Set[str]) -> bool:
    """Book space for new copies, if there is any. Prunes once a day, and when space is short."""
    usage = store.read(_USAGE)
    if not usage or usage["size"] + needed > total_size or time.time() - usage["pruned"] > DAY:
        usage = {"size": _prune(total_size - needed, in_use)[2], "pruned": time.time()}
        store.write(usage, _USAGE)
    if usage["size"] + needed > total_size:
        return False
    store.write({**usage, "size": usage["size"] + needed}, _USAGE)
    return True


def collect() -> tuple[int, int]:
    """Drop what has expired, even on a full disk. Returns the copies and bytes freed."""
    if not os.path.isdir(store.place()):
        return 0, 0
    with store.locked():
        forget_usage()
        return _prune(float("inf"))[:2]


def forget_usage() -> None:
    """After copies came or went without booking, have the next ones count anew."""
    if os.path.exists(store.place(_USAGE)):
        os.unlink(store.place(_USAGE))


def _prune(total_size: float, in_use: Set[str] = frozenset()) -> tuple[int, int, int]:
    """Keep the newest records that fit and have not expired.

    Returns the copies freed, the bytes freed, and the bytes left.
    """
    sizes = {
        name: os.path.getsize(store.place(store.CONTENTS, name))
        for name in store.names_in(store.CONTENTS)
    }
    kept = sizes.keys() & in_use
    size = sum(sizes[content] for content in kept)
    for written, folder, name in _newest_first():
        record = store.read(folder, name)
        if record and time.time() - written < record["keep_days"] * DAY:
            more = {content for content in _contents(record) if content in sizes} - kept
            extra = sum(sizes[content] for content in more)
            if not extra or size + extra <= total_size:
                kept |= more
                size += extra
                continue
        os.unlink(store.place(folder, name))
    for content in sizes.keys() - kept:
        os.unlink(store.place(store.CONTENTS, content))
    return len(sizes) - len(kept), sum(sizes.values()) - size, size


def _newest_first() -> list[tuple[float, str, str]]:
    """The latest snapshots come last: they only save reading files that are still there."""
    records = [
        (os.path.getmtime(store.place(folder, name)), folder, name)
        for folder in (store.RUNNING, store.CALLS, store.LATEST)
        for name in store.names_in(folder)
    ]
    return sorted(records, key=lambda record: (record[1] == store.LATEST, -record[0]))


def _contents(record: JsonObject) -> set[str]:
    if snapshot := record.get("snapshot"):
        return store.contents_of(snapshot)
    versions = (change.get(key) for change in record["changes"] for key in ("before", "staged"))
    return {version["content"] for version in versions if version}
