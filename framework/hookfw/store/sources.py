"""Turn a `repo` and a `rev` into a verified folder, fetching only what is not cached."""

import os
from collections.abc import Callable, Iterable

from hookfw.base.errors import HookfwError
from hookfw.store import cache
from hookfw.store.request import Fetched, SourceRequest


def fetch_all(
    requests: Iterable[SourceRequest],
    *,
    interactive: bool = False,
    deadline: float | None = None,
    jobs: int | None = None,
    progress: Callable[[SourceRequest], None] | None = None,
) -> dict[SourceRequest, Fetched | HookfwError]:
    """Each source's folder, or why there is none. `deadline` is in seconds, for all of them.

    A source that is pinned and cached costs no git, no lock and no write. `progress` is called
    as each of the others ends.
    """
    cached = {source: from_cache(source) for source in requests}
    missing = [source for source, found in cached.items() if found is None]
    fetched: dict[SourceRequest, Fetched | HookfwError] = {}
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


def from_cache(source: SourceRequest) -> Fetched | None:
    if not source.pin:
        return None
    # A user may have no access to an administrator's source.
    folder = cache.managed_folder(source.pin) or cache.verified_folder(source.pin)
    return Fetched(source.pin, folder) if folder else None
