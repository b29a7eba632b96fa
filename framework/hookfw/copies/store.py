"""The folder that holds the copies, each stored once, and the records that refer to them."""

from __future__ import annotations

import os
import stat
import time

from hookfw.base import fastjson, places
from hookfw.base.files import Lock

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

    from hookfw.copies.records import Snapshot, Version

FORMAT = 1
CONTENTS, RUNNING, CALLS, LATEST = "contents", "running", "calls", "latest"
EMPTY = "e69de29bb2d1d6434b8b29ae775ad8c2e48c5391"  # the content of an empty file
MEGABYTE = 1 << 20
_CHUNK = 1 << 16


class Limits:
    """The params of `keep-copies`."""

    def __init__(
        self,
        max_file_mb: float = 20,
        max_total_mb: float = 1024,
        keep_days: float = 14,
        ignored_folders: list[str] | None = None,
    ) -> None:
        self.file_size = max_file_mb * MEGABYTE
        self.total_size = max_total_mb * MEGABYTE
        self.keep_days = keep_days
        self.ignored_folders = ignored_folders or []


def place(*names: str) -> str:
    return os.path.join(places.state_dir(), "copies", str(FORMAT), *names)


def locked() -> Lock:
    """Held for every write, so that pruning never takes a copy that is about to be referred to."""
    if not os.path.isdir(place(LATEST)):
        for folder in (os.path.dirname(place()), place(), *map(place, (CONTENTS, RUNNING, CALLS))):
            os.makedirs(folder, 0o700, exist_ok=True)
        os.makedirs(place(LATEST), 0o700, exist_ok=True)
    return Lock(place("lock"))


def names_in(folder: str) -> list[str]:
    try:
        return os.listdir(place(folder))
    except (FileNotFoundError, NotADirectoryError):
        return []


def running(key: str) -> list[str]:
    """The records that wait for this call's end: the newest one in each worktree.

    Where a host gives calls no id, an older one with the same key is a call that never ran.
    """
    names = sorted(name for name in names_in(RUNNING) if name.startswith(f"{key}."))
    return list({name.rpartition(".")[0]: name for name in names}.values())


def read(*names: str) -> Any:
    """A record, or None if it is gone or a power cut has damaged it."""
    try:
        with open(place(*names), "rb") as file:
            return fastjson.loads(file.read().decode())
    except (OSError, ValueError):
        return None


def write(record: object, *names: str) -> None:
    with open(_incoming(), "wb") as file:
        file.write(fastjson.dump_line(record))
    os.replace(place("incoming"), place(*names))


def _incoming() -> int:
    """All writes pass through one file, so a killed writer leaves nothing to pile up."""
    return os.open(place("incoming"), os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600)


def contents_of(snapshot: Snapshot) -> set[str]:
    versions = (*snapshot["files"].values(), *snapshot["staged"].values())
    return {version["content"] for version in versions}


def status_of(path: str) -> os.stat_result | None:
    """None unless it is a file or a symlink."""
    try:
        status = os.lstat(path)
    except (OSError, ValueError):
        return None
    return status if stat.S_ISREG(status.st_mode) or stat.S_ISLNK(status.st_mode) else None


def stamp(status: os.stat_result) -> str:
    return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns} {status.st_ino}"


def not_kept(status: os.stat_result) -> Version:
    return {"content": "", "mode": status.st_mode, "stamp": stamp(status)}


def keep(path: str, status: os.stat_result) -> Version:
    """Copy a file, or a symlink's target, into the store."""
    version = not_kept(status)
    # File times move in ticks, which on some file systems last two seconds.
    tick = 0.02 if status.st_ctime_ns % 10**9 else 2
    if time.time() - status.st_ctime < tick:
        version["racy"] = True
    try:
        with open(_incoming(), "wb") as copy:
            version["content"] = content_id(path, status, copy.write)
        os.replace(place("incoming"), place(CONTENTS, version["content"]))
    except OSError:
        os.close(_incoming())  # on a full disk, give the space back
        raise
    return version


def content_id(path: str, status: os.stat_result, each_chunk: Any = len) -> str:
    from hashlib import sha1

    digest = sha1(b"blob %d\0" % status.st_size, usedforsecurity=False)
    for chunk in _chunks(path, status):
        digest.update(chunk)
        each_chunk(chunk)
    return digest.hexdigest()


def _chunks(path: str, status: os.stat_result) -> Iterator[bytes]:
    if stat.S_ISLNK(status.st_mode):
        yield os.fsencode(os.readlink(path))
        return
    with open(os.open(path, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK), "rb") as file:
        left = status.st_size  # a log may grow for as long as it is read
        while chunk := file.read(min(left, _CHUNK)):
            left -= len(chunk)
            yield chunk
