"""What has become of the files that a project had before a call."""

from __future__ import annotations

import os

from hookfw.base.children import Deadline
from hookfw.copies import store
from hookfw.copies.repository import Git, GitFailed
from hookfw.copies.survey import SECONDS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hookfw.copies.records import Change, Snapshot, Version
    from hookfw.copies.survey import Survey


class Comparison:
    """Compares a snapshot with a later survey. `known` has the versions already read since."""

    def __init__(self, before: Snapshot, survey: Survey, known: dict[str, Version]) -> None:
        self.before, self.survey, self.known = before, survey, known
        self.recommitted: dict[str, Version] = {}  # the new version, where HEAD has moved
        self._deadline = Deadline(SECONDS)
        old = {**self._committed_before(), **before["files"]}
        for path in before["missing"]:
            old.pop(path, None)
        changes = (self._change(path, old.get(path)) for path in sorted({*old, *before["staged"]}))
        self.changes = [change for change in changes if change]

    def git(self, top: str) -> Git:
        return Git(top, self.before["repos"][top]["git_dir"], self._deadline)

    def _committed_before(self) -> dict[str, Version]:
        """The old HEAD's version of each file that may differ from it now."""
        repos = self.before["repos"]
        versions = {p: v for p, v in self.survey.committed.items() if v["repo"] in repos}
        for top, repo in repos.items():
            now = self.survey.repos.get(top)
            head = now["head"] if now else ""
            try:
                moved = head != repo["head"]
                differences = list(self.git(top).differences(repo["head"], head)) if moved else []
            except GitFailed:
                continue  # the call destroyed the repository itself
            for name, old, new in differences:
                path = self.survey.relative(top, name)
                versions.pop(path, None)
                if new:
                    self.recommitted[path] = new
                # Without a status, all that shows is what is gone. With one, a file that is absent
                # yet not listed is outside a sparse checkout.
                exists = os.path.lexists(os.path.join(top, name))
                counts = (exists or not new or path in self.survey.paths) if now else not exists
                if path and old and counts:
                    versions[path] = old
        return versions

    def _change(self, path: str, old: Version | None) -> Change | None:
        staged = self.before["staged"].get(path)
        if staged and (path in self.survey.staged or path in self.recommitted):
            is_untouched = not old or is_same(old, self._now(path, old))
            still = self.survey.staged.get(path) or self.recommitted[path]
            if is_untouched or still["content"] == staged["blob"]:
                staged = None  # it is still in git, or the file on disk was staged over it
        if not old:
            return staged and {"path": path, "before": staged, "after": self._now(path, staged)}
        change: Change = {"path": path, "before": old, "after": self._now(path, old)}
        if staged:
            change["staged"] = staged
        return None if is_same(old, change["after"]) and not staged else change

    def _now(self, path: str, old: Version) -> Version | None:
        if path in self.known:
            return self.known[path]
        whole = f"{self.survey.root}/{path}"
        status = store.status_of(whole)
        if not status:
            return None
        version = store.not_kept(status)
        if version["stamp"] == old.get("stamp") and "racy" not in old:
            return old
        try:
            if not self._deadline.passed:
                version["content"] = store.content_id(whole, status)
        except OSError:
            pass  # then its stamp stands for it
        return version


def is_same(old: Version, new: Version | None) -> bool:
    if new is None:
        return False
    if not (old["content"] and new["content"]):
        return old.get("stamp") == new.get("stamp")
    compared = 0o170100 if "repo" in old else 0o177777  # git knows a type, and "executable"
    return old["content"] == new["content"] and not (old["mode"] ^ new["mode"]) & compared


def is_wiped(change: Change) -> bool:
    """Whether the file was deleted or emptied."""
    after = change["after"]
    return after is None or after["content"] == store.EMPTY != change["before"]["content"]
