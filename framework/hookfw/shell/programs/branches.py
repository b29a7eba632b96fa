"""Which branch is checked out where, as the commands of one call switch it."""

from __future__ import annotations

from hookfw.base.live_state import may_assume
from hookfw.base.worktree import Worktree, find_worktree
from hookfw.shell.values import is_unknown

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hookfw.shell.command import Command

MAX_WORKTREES = 32
MAX_STEPS = 64

Checkout = tuple[str | None, str | None]  # the branch, and the one before it


class Branches:
    """The branch of each worktree. Immutable, so each command keeps the state it runs in.

    `steps` are the git commands so far that may have changed settings or made a checkout.
    `answers` holds what git has said during this call, and how long each answer took.
    """

    __slots__ = ("_branch", "_cwd", "_on_disk", "_switched", "answers", "steps")

    def __init__(self, cwd: str, branch: str | None) -> None:
        self._cwd = cwd
        self._branch = branch
        self._switched: dict[str, Checkout] = {}
        self._on_disk: dict[str, tuple[str, str | None]] = {}
        self.steps: tuple[Command, ...] = ()
        self.answers: dict[tuple[str, ...], tuple[str | None, float]] = {}

    def at(self, cwd: str) -> str | None:
        if cwd == self._cwd and not self._switched:
            return self._branch
        return self._checkout(cwd)[1][0]

    def before(self, cwd: str) -> str | None:
        """What `git switch -` goes back to."""
        return self._checkout(cwd)[1][1]

    def switched(self, cwd: str, branch: str | None, is_new_worktree: bool = False) -> Branches:
        root, (current, _) = (cwd, (None, None)) if is_new_worktree else self._checkout(cwd)
        after = self.after()
        after._switched[root] = (branch, current)
        return after

    def after(self, *steps: Command) -> Branches:
        after = Branches(self._cwd, self._branch)
        after._on_disk, after.answers = self._on_disk, self.answers
        after._switched = dict(list(self._switched.items())[-MAX_WORKTREES:])
        after.steps = (*self.steps, *steps)[-MAX_STEPS:]
        return after

    def _checkout(self, cwd: str) -> tuple[str, Checkout]:
        root, branch = self._worktree(cwd)
        if root == self._worktree(self._cwd)[0]:
            branch = self._branch  # the caller's word counts: a replayed event is from the past
        elif branch and not may_assume():
            branch = None
        if is_unknown(cwd):
            root, branch = cwd, None
        for other in self._switched:
            if len(other) > len(root) and (cwd + "/").startswith(other + "/"):
                root = other
        return root, self._switched.get(root, (branch, None))

    def _worktree(self, cwd: str) -> tuple[str, str | None]:
        if cwd not in self._on_disk:
            is_bare = not cwd.endswith("/.git") and Worktree(cwd, cwd).branch
            worktree = Worktree(cwd, cwd) if is_bare else find_worktree(cwd)
            self._on_disk[cwd] = (worktree.root, worktree.branch) if worktree else ("", None)
        return self._on_disk[cwd]
