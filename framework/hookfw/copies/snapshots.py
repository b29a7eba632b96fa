"""Copying what a survey found, within the limits. The caller holds the store's lock."""

from __future__ import annotations

import os

from hookfw.base import places
from hookfw.base.children import Deadline
from hookfw.copies import store
from hookfw.copies.repository import Git, GitFailed

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hookfw.copies.records import Snapshot, Version
    from hookfw.copies.survey import Survey

SECONDS = 5
_SHARE = 0.75  # of the store, for one snapshot. The rest holds what earlier calls destroyed.
TOO_LARGE = "larger than `max_file_mb`"
NO_ROOM = "no room within `max_total_mb`"
TOO_SLOW = "out of time; later calls go on copying"


def latest(root: str) -> Snapshot:
    record = store.read(store.LATEST, places.key_for(root))
    return record["snapshot"] if record else {"repos": {}, "files": {}, "staged": {}, "missing": []}


def _unfiltered(git: Git, versions: dict[str, Version], folder: str) -> str:
    """Check out those of the files that need no filter, which would be the project's code."""
    try:
        filters = git.filters()
        filtered = filters.among(list(versions))
    except GitFailed:
        return folder
    plain = {name: version for name, version in versions.items() if name not in filtered}
    return git.check_out(plain, folder, *filters.off)


class Copier:
    """Makes `snapshot`, reading only the files that have changed since the latest one.

    `skipped` gives the reason for each file that has no copy. No room is made at the cost of
    `spared`, the snapshot from before the call that has just ended.
    """

    def __init__(
        self, survey: Survey, limits: store.Limits, spared: Snapshot | None = None
    ) -> None:
        self.snapshot: Snapshot = {"repos": survey.repos, "files": {}, "staged": {}, "missing": []}
        self.skipped: dict[str, str] = {}
        self._survey, self._limits, self._spared = survey, limits, spared
        self._deadline = Deadline(SECONDS)
        self._known = latest(survey.root)
        new = self._reuse_files()
        new_staged = self._reuse_staged()
        if new and not self._make_room(sum(status.st_size for status in new.values())):
            self.skipped |= dict.fromkeys(new, NO_ROOM)
            new = {}
        for path, status in new.items():
            self.snapshot["files"][path].update(self._keep(path, survey.root, status))
        for top in {survey.staged[path]["repo"] for path in new_staged}:
            self._keep_staged(top, [p for p in new_staged if survey.staged[p]["repo"] == top])

    def save_as_latest(self) -> None:
        if self.snapshot != self._known:
            record = {"keep_days": self._limits.keep_days, "snapshot": self.snapshot}
            store.write(record, store.LATEST, places.key_for(self._survey.root))

    def _reuse_files(self) -> dict[str, os.stat_result]:
        """Returns the files to copy, smallest first: a limit then costs the fewest."""
        files, known = self.snapshot["files"], self._known["files"]
        present, new = [], {}
        for path in self._survey.paths:
            if status := store.status_of(f"{self._survey.root}/{path}"):
                present.append((status.st_size, path, status))
            else:
                self.snapshot["missing"].append(path)
        room = self._limits.total_size * _SHARE
        for size, path, status in sorted(present):
            version = files[path] = store.not_kept(status)
            version["standing"] = self._survey.paths[path]
            old = known.get(path)
            room -= size
            if size > self._limits.file_size or room < 0:
                self.skipped[path] = TOO_LARGE if size > self._limits.file_size else NO_ROOM
            elif old and old["content"] and old["stamp"] == version["stamp"] and "racy" not in old:
                version["content"] = old["content"]
            else:
                new[path] = status
        return new

    def _reuse_staged(self) -> list[str]:
        """Returns the paths whose staged versions are new."""
        for path in self._survey.staged_only:
            old = self._known["staged"].get(path)
            if old and old["blob"] == self._survey.staged[path]["content"]:
                self.snapshot["staged"][path] = old
        return [path for path in self._survey.staged_only if path not in self.snapshot["staged"]]

    def _keep_staged(self, top: str, paths: list[str]) -> None:
        import shutil

        names = {path: os.path.relpath(f"{self._survey.root}/{path}", top) for path in paths}
        git = Git(top, self._survey.repos[top]["git_dir"], Deadline(SECONDS))
        folder = store.place("staged")
        shutil.rmtree(folder, ignore_errors=True)  # of a run that was killed
        try:
            tree = _unfiltered(git, {names[p]: self._survey.staged[p] for p in paths}, folder)
            for path, name in names.items():
                status = store.status_of(f"{tree}/{name}")
                # Failing a copy, the repository has it until git's own `gc` drops it.
                version = self._survey.staged[path]
                size = status.st_size if status else 0
                if status and size <= self._limits.file_size and self._make_room(size):
                    version = store.keep(f"{tree}/{name}", status)
                blob = self._survey.staged[path]["content"]
                self.snapshot["staged"][path] = {**version, "blob": blob, "standing": "changed"}
        finally:
            shutil.rmtree(folder, ignore_errors=True)

    def _make_room(self, needed: int) -> bool:
        from hookfw.copies.pruning import make_room

        in_use = store.contents_of(self.snapshot) | store.contents_of(self._spared or self.snapshot)
        return make_room(needed, self._limits.total_size, in_use)

    def _keep(self, path: str, root: str, status: os.stat_result) -> Version:
        try:
            if not self._deadline.passed:
                return store.keep(f"{root}/{path}", status)
            self.skipped[path] = TOO_SLOW
        except OSError as error:
            if os.path.lexists(f"{root}/{path}"):
                self.skipped[path] = error.strerror or str(error)
        return store.not_kept(status)
