"""Which project an agent or a command is in, and where that project's files are."""

from __future__ import annotations

import os
import time

from hookfw.base import places
from hookfw.base.letter_case import stored_path
from hookfw.base.worktree import Worktree, find_worktree
from hookfw.model.plan import signature
from hookfw.model.scopes import MERGED_SCOPE, PROJECT_CONFIG, SCOPES, ScopeName, lock_beside

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

    from hookfw.base.files import Lock

_PERSONAL_CONFIG = SCOPES[MERGED_SCOPE].config_name

_BUSY_SECONDS = 60  # an older lock was left by a git that died


class Project:
    """The nearest folder with a config, from `start` up to the git root.

    With no config it is the git root, and only the user scope applies. Outside git, the search
    goes on for as long as the folders are the user's own, and falls back to `start`.
    A local config alone counts only with no project config above, which it must not turn off.
    A submodule with no config belongs to the project around it.
    """

    def __init__(self, start: str, *, leaves_submodule: bool = True) -> None:
        start = stored_path(os.path.realpath(start))
        self.worktree: Worktree | None = find_worktree(start)
        self.submodule = ""  # the one that `start` is in, if it belongs to this project
        self.root: str
        self.root, passed = self._nearest_with_config(start)
        if self.worktree and leaves_submodule and not self._is_configured():
            around = _project_around(self.worktree)
            if around and around._is_configured():
                self.submodule = self.worktree.root
                self.worktree, self.root = around.worktree, around.root
        self.stray_config = passed and os.path.join(passed, _PERSONAL_CONFIG)
        self.git_activity = GitActivity(self.worktree)

    def _nearest_with_config(self, start: str) -> tuple[str, str]:
        """Return the project's root, and any folder below it whose local config is ignored."""
        folder, local = start, ""
        while not self._holds(folder, PROJECT_CONFIG):
            if not local and self._holds(folder, _PERSONAL_CONFIG):
                local = folder
            parent = os.path.dirname(folder)
            if self.worktree and folder == self.worktree.root:
                return local or folder, ""
            if not self.worktree and (parent == folder or not _is_private(parent)):
                return local or start, ""
            folder = parent
        return folder, local

    def _holds(self, folder: str, name: str) -> bool:
        """Whether a folder has this config. One that was accepted counts while it is missing."""
        paths = {os.path.join(place, name) for place in (folder, self.in_main_worktree(folder))}
        return any(map(os.path.lexists, paths)) or bool(
            self.worktree and os.path.exists(self.accepted_path(os.path.join(folder, name)))
        )

    def _is_configured(self) -> bool:
        return self._holds(self.root, PROJECT_CONFIG) or self._holds(self.root, _PERSONAL_CONFIG)

    @property
    def stray_notice(self) -> str:
        return f"{self.stray_config} is not read. Move it to {self.root}, beside .hookfw.yaml."

    def in_main_worktree(self, path: str) -> str:
        if self.worktree is None:
            return path
        return self.worktree.main_root + path.removeprefix(self.worktree.root)

    @property
    def clone_root(self) -> str:
        """The folder that stands for this clone and all its linked worktrees."""
        return self.worktree.main_root if self.worktree else self.root

    def config_candidates(self, scope: ScopeName) -> list[str]:
        """Return where a scope's config may be. A linked worktree may use the main one's."""
        traits = SCOPES[scope]
        if traits.folder:
            return [os.path.join(traits.folder(), traits.config_name)]
        own = os.path.join(self.root, traits.config_name)
        return list(dict.fromkeys([own, self.in_main_worktree(own)]))

    def config_path(self, scope: ScopeName) -> str:
        candidates = self.config_candidates(scope)
        return next((path for path in candidates if os.path.lexists(path)), candidates[0])

    def has_config(self, *scopes: ScopeName) -> bool:
        """Whether any of these scopes has a config."""
        return any(os.path.lexists(self.config_path(scope)) for scope in scopes)

    def counts_on_config(self, scope: ScopeName) -> bool:
        """Whether a scope has a config, or an accepted one that stands in for it."""
        return self.has_config(scope) or os.path.exists(self.accepted_path(self.config_path(scope)))

    def sources_base(self, config_path: str) -> str:
        """Return where a relative `repo` starts. A linked worktree's starts in the main one."""
        folder = os.path.dirname(config_path)
        return self.in_main_worktree(folder) if folder == self.root else folder

    def lock_path(self, scope: ScopeName) -> str:
        return lock_beside(self.config_path(scope))

    def inputs(self) -> list[str]:
        """Return every config and lock that a plan of this project depends on, there or not."""
        return [
            path
            for scope in SCOPES
            for path in (*self.config_candidates(scope), self.lock_path(scope))
        ]

    @property
    def plans_dir(self) -> str:
        """The folder with the plans of all this clone's worktrees."""
        return os.path.join(places.state_dir(), "plans", places.key_for(self.clone_root))

    @property
    def plan_path(self) -> str:
        return os.path.join(self.plans_dir, places.key_for(self.root) + ".json")

    @property
    def after_calls_marker(self) -> str:
        """The file that says that a subfolder has hooks for calls that have already run."""
        return os.path.join(self.plans_dir, "after-calls")

    @property
    def held_code_dir(self) -> str:
        """Where hooks run from while their code in the worktree waits for `install`."""
        return self.plan_path + ".held"

    @property
    def install_marker(self) -> str:
        """The file that says this clone is installed. Another clone at this path lacks it."""
        return f"{self.worktree.common_dir}/hookfw-installed" if self.worktree else ""

    @property
    def accepted_dir(self) -> str:
        """The accepted policy's folder. In the git folder, it outlasts the state folder."""
        return f"{self.worktree.common_dir if self.worktree else self.plans_dir}/hookfw-accepted"

    def accepted_path(self, config_path: str) -> str:
        return os.path.join(self.accepted_dir, places.key_for(config_path) + ".json")

    def remove_leftovers(self) -> None:
        from hookfw.base.files import remove_leftovers

        for path in self.inputs():
            remove_leftovers(path)

    def lock(self) -> Lock:
        """Return the lock to hold while this clone's plans, receipt or entries change."""
        from hookfw.base.files import Lock

        return Lock(os.path.join(self.plans_dir, "lock"))


def _project_around(inner: Worktree) -> Project | None:
    """Return the project of which a worktree is a submodule, if it is one."""
    parent = os.path.dirname(inner.root)
    outer = find_worktree(parent) if parent != inner.root else None
    return Project(parent) if outer and _is_submodule(inner, outer) else None


def _is_submodule(inner: Worktree, outer: Worktree) -> bool:
    if inner.git_dir.startswith(f"{outer.git_dir}/modules/"):
        return True
    try:  # one that was cloned before it was added keeps its own git folder
        with open(os.path.join(outer.root, ".gitmodules"), "rb") as file:
            lines = [os.fsdecode(line).strip() for line in file]
    except OSError:
        return False
    return f"path = {os.path.relpath(inner.root, outer.root)}" in lines


def _is_private(folder: str) -> bool:
    """Whether nobody else could have put a config there, as they could in /tmp."""
    try:
        status = os.stat(folder)
    except OSError:
        return False
    return status.st_uid == os.geteuid() and not status.st_mode & 0o002


class GitActivity:
    """Notices that git changes a worktree's files after this object is made."""

    def __init__(self, worktree: Worktree | None) -> None:
        # A linked worktree may use the main one's config.
        self._folders = {worktree.git_dir, worktree.common_dir} if worktree else set()
        self._head = self._signatures("HEAD", "logs/HEAD")
        self._index = self._signatures("index", "index.lock")

    def has_changed(self, watched: Mapping[str, str]) -> bool:
        """Whether git may have changed any of these files since then, or is changing them now."""
        if self._signatures("HEAD", "logs/HEAD") != self._head:
            return True
        has_worked = self._signatures("index", "index.lock") != self._index
        if has_worked and any(signature(path) != seen for path, seen in watched.items()):
            return True
        # git writes the files first, while it holds this lock, and moves HEAD last.
        locked_at = max((_changed_at(f"{one}/index.lock") for one in self._folders), default=0)
        is_busy = time.time() - locked_at < _BUSY_SECONDS
        return is_busy and any(_changed_at(path) >= locked_at for path in watched)

    def _signatures(self, *names: str) -> list[str]:
        return [signature(f"{folder}/{name}") for folder in self._folders for name in names]


def _changed_at(path: str) -> float:
    try:
        return os.stat(path).st_ctime
    except OSError:
        return 0
