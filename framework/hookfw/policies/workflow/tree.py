"""A fingerprint of a worktree's files, staged or not. Taking it writes nothing in the repo."""

from __future__ import annotations

import hashlib
import os
import shutil
import tempfile

from hookfw.base.children import FOREVER, run
from hookfw.base.errors import HookfwError
from hookfw.base.git import clean_environment
from hookfw.base.text import one_line
from hookfw.base.worktree import find_worktree

# A split index would be written into the repository even for a copy, and hooks told of the change.
_SETTINGS = (
    "-c",
    "core.splitIndex=false",
    "-c",
    "core.hooksPath=/dev/null",
    "-c",
    "core.fsmonitor=",
)
_STATUS = ("status", "--porcelain=v2", "-z", "-uall", "--no-renames", "--ignore-submodules=none")
_FIELDS_BEFORE_PATH = {b"1": 8, b"u": 10, b"?": 1}
_MOVES_READ = 500


class Tree:
    """The tracked and the untracked, non-ignored files, by mode and content; and HEAD.

    `stale` names the files whose staged version is neither HEAD's nor the one on disk.
    """

    def __init__(self, root: str) -> None:
        self.root = root
        self.head = self._git("rev-parse", "-q", "--verify", "HEAD", fine=(0, 1)).decode().strip()
        self.stale: list[str] = []
        self._submodules: list[bytes] = []
        with tempfile.TemporaryDirectory(prefix="hookfw-") as folder:
            index = os.path.join(folder, "index")
            self._copy_index(index)
            self._stage_everything(index)
            listing = self._git("ls-files", "--stage", "-z", index=index)
        self._listing = listing + b"".join(self._submodules)
        self.content = hashlib.sha256(self._listing).hexdigest()

    def differences(self, other: Tree) -> list[str]:
        entries = set(self._listing.split(b"\0")) ^ set(other._listing.split(b"\0"))
        paths = sorted({os.fsdecode(entry.partition(b"\t")[2]) for entry in entries})
        return paths + ["HEAD"] * (self.head != other.head)

    def only_committed_since(self, head: str) -> bool:
        """Whether HEAD came from `head` by commits alone, with no rebase, reset or checkout."""
        if self.head == head or not self.head:
            return self.head == head
        form = ("--no-show-signature", "--format=%H %gs", f"-{_MOVES_READ}")
        log = self._git("log", "--walk-reflogs", *form, "HEAD", "--").decode(errors="replace")
        if not log:  # reflogs are off, and ancestry is all there is to go by
            return not head or not self._git("rev-list", "-1", head, "^HEAD", "--")
        moves = [line.partition(" ")[::2] for line in log.split("\n")]  # ends on no commit: unborn
        for (commit, action), (before, _) in zip(moves, moves[1:], strict=False):  # noqa: RUF007
            if commit != before and not action.startswith("commit"):
                return False
            if before == head:
                return True
        return False

    def ignores(self, paths: list[str]) -> bool:
        feed = _joined([os.fsencode(path) for path in paths])
        ignored = self._git("check-ignore", "-z", "--stdin", feed=feed, fine=(0, 1, 128))
        return ignored.count(b"\0") == len(paths)

    def _copy_index(self, copy: str) -> None:
        """With its time, by which git knows which entries' own times it cannot trust."""
        worktree = find_worktree(self.root)
        if worktree and os.path.exists(index := os.path.join(worktree.git_dir, "index")):
            shutil.copy2(index, copy)

    def _stage_everything(self, index: str) -> None:
        """As `git add -A` would, but storing no object."""
        self._distrust_assumptions(index)
        deleted: list[bytes] = []
        changed: list[bytes] = []
        for entry in self._git(*_STATUS, index=index).split(b"\0"):
            if entry[:1] not in _FIELDS_BEFORE_PATH:
                continue
            *fields, path = entry.split(b" ", _FIELDS_BEFORE_PATH[entry[:1]])
            if fields[0] == b"?":
                changed += [] if path.endswith(b"/") else [path]  # a repository of its own
            elif fields[0] == b"u" or fields[1][1:] != b".":
                (deleted if fields[0] == b"1" and fields[1][1:] == b"D" else changed).append(path)
                self._note(path, *fields[1:3])
        self._update(index, deleted, "--force-remove")
        self._update(index, changed, "--add", "--remove", "--replace", "--info-only")

    def _distrust_assumptions(self, index: str) -> None:
        entries = self._git("ls-files", "-v", "-z", index=index).split(b"\0")
        assumed = [entry[2:] for entry in entries if entry.startswith(b"h")]
        self._update(index, assumed, "--no-assume-unchanged")

    def _note(self, path: bytes, state: bytes, submodule: bytes) -> None:
        if submodule.startswith(b"S") and submodule[2:] != b"..":
            inner = Tree(os.path.join(self.root, os.fsdecode(path)))
            self._submodules.append(inner.content.encode() + b"\t" + path + b"\0")
        elif state[:1] in b"MA" and state[1:] in b"MD":
            self.stale.append(os.fsdecode(path))

    def _update(self, index: str, paths: list[bytes], *options: str) -> None:
        if paths:
            self._git("update-index", *options, "-z", "--stdin", index=index, feed=_joined(paths))

    def _git(
        self, *args: str, index: str = "", feed: bytes = b"", fine: tuple[int, ...] = (0,)
    ) -> bytes:
        env = {**clean_environment(), "GIT_OPTIONAL_LOCKS": "0"}
        if index:
            env["GIT_INDEX_FILE"] = index
        git = run(["git", *_SETTINGS, *args], cwd=self.root, env=env, feed=feed, seconds=FOREVER)
        if git.exit_code not in fine:
            reason = git.failure or os.fsdecode(bytes(git.stderr))
            raise HookfwError(f"git cannot read the tree: {one_line(reason)}")
        return bytes(git.stdout)


def _joined(paths: list[bytes]) -> bytes:
    return b"".join(path + b"\0" for path in paths)
