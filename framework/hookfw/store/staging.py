"""Build a cache entry in a temporary folder, so that it appears whole or not at all."""

import fcntl
import os
import shutil
import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress

from hookfw.base import places
from hookfw.base.errors import HookfwError
from hookfw.base.files import Lock

IN_USE = ".in-use"


def cache_lock() -> Lock:
    """Held for a moment around changes to the cache's layout. Readers never take it."""
    return Lock(os.path.join(places.cache_dir(), "lock"))


def staging_root() -> str:
    return os.path.join(places.cache_dir(), "staging")


@contextmanager
def workspace() -> Iterator[str]:
    """A folder to work in, which `gc` leaves alone for as long as this process lives."""
    with ExitStack() as cleanup:
        with cache_lock():
            os.makedirs(staging_root(), exist_ok=True)
            folder = tempfile.mkdtemp(dir=staging_root())
            cleanup.callback(shutil.rmtree, folder, ignore_errors=True)
            cleanup.enter_context(Lock(os.path.join(folder, IN_USE)))
        yield folder


def publish(staged: str, target: str, is_sound: Callable[[str], bool]) -> None:
    """Rename `staged` to `target`, unless another process has put a sound one there."""
    with cache_lock():
        if is_sound(target):
            return
        os.makedirs(os.path.dirname(target), exist_ok=True)
        with suppress(FileNotFoundError):
            os.rename(target, staged + ".replaced")
        os.rename(staged, target)


def is_orphan(folder: str) -> bool:
    """Whether the process that made this workspace is gone. Ask under `cache_lock`."""
    try:
        with open(os.path.join(folder, IN_USE), "r+b") as marker:
            fcntl.flock(marker, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    except (FileNotFoundError, NotADirectoryError):
        pass
    return True


def unwritable(problem: OSError) -> HookfwError:
    message = f"Cannot write to the cache in {places.cache_dir()}: {problem.strerror or problem}."
    return HookfwError(message, hint="Make room there, or point XDG_CACHE_HOME somewhere else.")
