"""From a `repo` and a `rev` to a verified folder."""

import os
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from hookfw.base.errors import HookfwError
from hookfw.store import cache


@dataclass(frozen=True)
class Wanted:
    repo: str
    rev: str
    base: str  # the folder that a relative `repo` starts from
    commit: str | None = None  # the lock's pin

    @property
    def pin(self) -> str | None:
        """The commit, where it is known without asking. No lock overrules a full commit id."""
        return self.rev.lower() if cache.is_commit(self.rev.lower()) else self.commit


@dataclass
class Fetched:
    commit: str
    folder: str
    notes: list[str] = field(default_factory=list)


def fetch_all(
    wanted: Iterable[Wanted],
    *,
    interactive: bool = False,
    deadline: float | None = None,
    jobs: int | None = None,
    progress: Callable[[Wanted], None] | None = None,
) -> dict[Wanted, Fetched | HookfwError]:
    """Each source's folder, or why there is none. `deadline` is in seconds, for all of them.

    A source that is pinned and cached costs no git, no lock and no write. `progress` is called
    as each of the others ends.
    """
    cached = {source: _from_cache(source) for source in wanted}
    missing = [source for source, found in cached.items() if found is None]
    fetched: dict[Wanted, Fetched | HookfwError] = {}
    if missing:
        from hookfw.store.fetching import fetch
        from hookfw.store.parallel import for_each

        fetched = for_each(
            missing, fetch, interactive=interactive, deadline=deadline, jobs=jobs, progress=progress
        )
    return {source: found or fetched[source] for source, found in cached.items()}


def source_folder(folder: str, subdir: str) -> str:
    """The folder of a checked-out tree that holds the hooks."""
    if not subdir:
        return folder
    if "\0" in subdir:
        raise HookfwError(f"The subdir `{subdir}` is not a folder's name.")
    root = os.path.realpath(folder)
    inside = os.path.relpath(os.path.realpath(os.path.join(root, subdir)), root)
    if inside.split(os.sep)[0] == os.pardir:
        hint = "Name a folder inside the repository."
        raise HookfwError(f"The subdir `{subdir}` leaves the source.", hint=hint)
    path = os.path.normpath(os.path.join(folder, inside))
    if not os.path.isdir(path):
        raise HookfwError(f"The source has no folder `{subdir}` at this rev.")
    return path


def _from_cache(source: Wanted) -> Fetched | None:
    if source.pin and (folder := cache.verified_folder(source.pin)):
        return Fetched(source.pin, folder)
    return None
