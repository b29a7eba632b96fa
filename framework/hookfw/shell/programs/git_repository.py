"""The repository that a git command acts on, and read-only questions to it."""

from __future__ import annotations

import os
import time

from hookfw.base import live_state
from hookfw.base.children import Deadline
from hookfw.base.globs import is_within
from hookfw.base.worktree import Worktree, find_worktree
from hookfw.shell.programs.git import git_dir_of, new_checkout

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hookfw.shell.command import Command

_FINDING_COST, _ASKING_COST = 150, 3000  # of the call's budget of work


class Repository:
    """`root` holds the files and `store` the refs. `maker` is the earlier command of the same
    call that creates the checkout, if one does. Raises `CannotTell` if the folder is unknown.
    """

    def __init__(self, command: Command, folder: str = "") -> None:
        command._limits.charge(_FINDING_COST * (1 + len(command._branches.steps) // 8))
        self.command = command
        git_dir, work_tree = ("", "") if folder else (git_dir_of(command), _work_tree(command))
        self.folder = _located(command, folder or ".")
        worktree = find_worktree(self.folder)
        self._options = []
        if git_dir:
            worktree = Worktree(self.folder, _located(command, git_dir))
            self._options += ["--git-dir", worktree.git_dir]
        self.root = worktree.root if worktree else self.folder
        self.store = os.path.realpath(worktree.common_dir) if worktree else self.root + "/.git"
        self._asked_in = self.folder
        self.maker: Command | None = None
        if not git_dir:
            self._find_maker(len(worktree.root) if worktree else 0)
        if work_tree:
            self.root = _located(command, work_tree)
            self._options += ["--work-tree", self.root]

    def _find_maker(self, depth: int) -> None:
        for step in reversed(self.command._branches.steps):
            made = new_checkout(step)
            root = made and step.path(made[0] + "/")
            if root and len(root) >= depth and is_within(self.folder, root):
                self.maker, self.root, self.store = step, root, root + "/.git"
                self._asked_in = "/"
                if step.operands[0] == "worktree":
                    origin = Repository(step)
                    self.store, self._asked_in = origin.store, origin._asked_in
                return

    @property
    def is_new(self) -> bool:
        """Whether the call itself makes the whole repository, with `init` or `clone`."""
        return self._asked_in == "/" and self.maker is not None

    def ask(self, *arguments: str, feed: str = "") -> str | None:
        """What git prints, or None if it fails. All of a call's questions share one deadline."""
        live_state.look()
        answers = self.command._branches.answers
        key = (self._asked_in, *self._options, *arguments, feed)
        if key not in answers:
            seconds_left = live_state.GIT_SECONDS - sum(took for _, took in answers.values())
            if seconds_left <= 0:
                raise live_state.CannotTell(f"git timed out after {live_state.GIT_SECONDS} s")
            self.command._limits.charge(_ASKING_COST)
            started, text = time.monotonic(), None
            folder = self._asked_in if os.path.isdir(self._asked_in) else self.root
            try:
                if os.path.isdir(folder):
                    words = [*self._options, *arguments]
                    text = live_state.git(folder, words, Deadline(seconds_left), feed)
            except live_state.CannotTell:
                answers["late", ""] = (None, time.monotonic() - started)
                raise
            answers[key] = (text, time.monotonic() - started)
        return answers[key][0]

    def read(self, *arguments: str, feed: str = "") -> str:
        """Like `ask`, for a question that must have an answer."""
        if (text := self.ask(*arguments, feed=feed)) is None:
            raise live_state.CannotTell("git could not read the repository")
        return text

    def settings(self) -> str:
        """Every setting, as `git config -z --list` prints them."""
        key = (self._asked_in, self.root, *self._options)
        return live_state.assumed(key, lambda: self.ask("config", "-z", "--list")) or ""

    def commit(self, revision: str) -> str:
        """The commit that a revision names, or "" if there is none."""
        if revision.startswith("-"):
            return ""
        return (self.ask("rev-parse", "-q", "--verify", revision + "^{commit}") or "").strip()


def _work_tree(command: Command) -> str:
    return (command.values("git --work-tree") or [command.env.get("GIT_WORK_TREE", "")])[-1]


def _located(command: Command, word: str) -> str:
    is_known = command.is_known(word) and not getattr(command._cwd, "glob", False)
    if not is_known or not (path := command.path(word + "/")):
        raise live_state.CannotTell("the folder that it runs in is not known")
    return path
