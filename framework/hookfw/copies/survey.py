"""Finding the files of a project that git could not give back. It reads none of them."""

from __future__ import annotations

import os

from hookfw.base import places
from hookfw.base.children import Deadline
from hookfw.base.globs import is_within, path_matches
from hookfw.base.worktree import Worktree, find_worktree
from hookfw.copies import store
from hookfw.copies.repository import Git, GitFailed

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from hookfw.copies.records import Repository, Standing, Version

SECONDS = 15
# Where no .gitignore says so, these are left out of a folder that a command names.
_INSTALLED = ("node_modules", ".venv", "__pycache__")


class Survey:
    """Asks each repository under `root` for its status. Without one, it takes the `named` paths."""

    def __init__(
        self,
        root: str,
        named: Sequence[str],
        ignored_folders: Sequence[str],
        known: dict[str, Repository],
    ) -> None:
        self.root = root
        self.repos: dict[str, Repository] = {}
        self.paths: dict[str, Standing] = {}
        self.committed: dict[str, Version] = {}  # HEAD's version of those that have one
        self.staged: dict[str, Version] = {}  # the index's version, where that is not HEAD's
        self.staged_only: list[str] = []  # those among them that are not the one on disk
        self.problems: list[str] = []
        self._named, self._ignored_folders, self._known = named, ignored_folders, known
        self._deadline = Deadline(SECONDS)
        self._inside = os.path.join(root, "")
        self._state = os.path.realpath(places.state_dir())
        if worktree := find_worktree(root):
            self._ask(worktree, root)
        else:
            self._take_named(root)
        for folder in ignored_folders:
            self._walk(os.path.realpath(os.path.join(root, folder)), "ignored")
        if is_within(self._state, root):  # or the store would keep copies of itself
            own = self._state.removeprefix(self._inside)
            self.paths = {p: s for p, s in self.paths.items() if not is_within(p, own)}

    def relative(self, top: str, path: str) -> str:
        """A repository's path as seen from the root; empty if it is not below the root."""
        if top == self.root:
            return path
        whole = os.path.join(top, path)
        return whole[len(self._inside) :] if whole.startswith(self._inside) else ""

    def _ask(self, worktree: Worktree, folder: str) -> None:
        top = worktree.root
        git = Git(top, worktree.git_dir, self._deadline)
        try:
            lines = git.status(folder)
            repo = self.repos[top] = self._repository(git, worktree, lines)
        except GitFailed as error:
            self.problems.append(f"files in {folder} that a command does not name ({error})")
            self._take_named(folder)
            return
        for line in lines:
            if line[:1] in ("?", "!"):
                self._add_unknown(top, line[2:], "untracked" if line[0] == "?" else "ignored")
            elif line[:1] in ("1", "u"):
                self._add_tracked(git, line)
        for path in repo["unwatched"]:
            self.paths[self.relative(top, path)] = "changed"
        for path in repo["submodules"]:
            self._enter(self.relative(top, path))
        self.paths.pop("", None)

    def _repository(self, git: Git, worktree: Worktree, lines: list[str]) -> Repository:
        head = next(line for line in lines if line.startswith("# branch.oid ")).split()[2]
        status = store.status_of(os.path.join(worktree.git_dir, "index"))
        index = store.stamp(status) if status else ""
        known = self._known.get(git.top)
        if known and known["index"] == index:
            submodules, unwatched = known["submodules"], known["unwatched"]
        else:
            submodules, unwatched = git.special_entries()
        return {
            "git_dir": worktree.git_dir,
            "head": "" if head == "(initial)" else head,
            "index": index,
            "submodules": submodules,
            "unwatched": unwatched,
        }

    def _add_tracked(self, git: Git, line: str) -> None:
        in_conflict = line[0] == "u"
        *fields, name = line.split(" ", 10 if in_conflict else 8)
        path = self.relative(git.top, name)
        self.paths[path] = "changed"
        mode, blob = (fields[4], fields[8]) if in_conflict else (fields[3], fields[6])
        if version := git.version(mode, blob):
            self.committed[path] = version
        in_index, on_disk = tuple(fields[1])
        if not in_conflict and in_index != "." and (version := git.version(fields[4], fields[7])):
            self.staged[path] = version
            if on_disk != ".":
                self.staged_only.append(path)

    def _add_unknown(self, top: str, name: str, standing: Standing) -> None:
        if not name.endswith("/"):
            self.paths.setdefault(self.relative(top, name), standing)
            return
        folder = os.path.join(top, name[:-1])
        if is_within(self.root, folder):  # the repository ignores the whole project
            self._take_named(self.root)
        elif standing == "untracked":  # a repository of its own
            self._enter(self.relative(top, name[:-1]))
        elif any(path_matches(pattern, folder, self.root) for pattern in self._ignored_folders):
            self._walk(folder, "ignored")

    def _enter(self, path: str) -> None:
        folder = self._inside + path
        worktree = find_worktree(folder)
        if path and worktree and worktree.root == folder and not os.path.islink(folder):
            self.paths[f"{path}/.git"] = (
                "found"  # in a submodule, a file that points to its history
            )
            self._ask(worktree, folder)

    def _take_named(self, folder: str) -> None:
        for path in self._named:
            if is_within(path, folder):
                self._walk(path, "found", _INSTALLED)

    def _walk(self, start: str, standing: Standing, left_out: Sequence[str] = ()) -> None:
        if not is_within(start, self.root):
            return
        if store.status_of(start):
            self.paths.setdefault(start.removeprefix(self._inside), standing)
            return
        for folder, subfolders, names in os.walk(start):
            if self._deadline.passed:
                self.problems.append(f"all of {start} (listing it takes too long)")
                return
            links = [name for name in subfolders if os.path.islink(os.path.join(folder, name))]
            subfolders[:] = [name for name in subfolders if name not in (".git", *left_out)]
            for name in (*names, *links):
                path = os.path.join(folder, name).removeprefix(self._inside)
                self.paths.setdefault(path, standing)
