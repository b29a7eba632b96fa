"""What git knows of a project's files. Nothing here writes to a repository, or locks one."""

from __future__ import annotations

import os

from hookfw.base.children import Deadline, run
from hookfw.base.git import clean_environment, run_git
from hookfw.base.git_status import Filters
from hookfw.base.live_state import CannotTell
from hookfw.base.text import one_line

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from hookfw.copies.records import Version

SUBMODULE = 0o160000
_STATUS = (
    *("--branch", "--no-ahead-behind"),
    *("--untracked-files=all", "--ignored=matching", "--ignore-submodules=dirty"),
)
_EMPTY_TREES = {
    40: "4b825dc642cb6eb9a060e54bf8d69288fbee4904",
    64: "6ef19b41225c5369f1c104d45d8d85efa9b057b53b14b4b9b939dd74decc5321",
}
# With these, an index of our own leaves no shared part in the repository, and starts no hook.
_OWN_INDEX = (
    *("-c", "core.splitIndex=false", "-c", "core.hooksPath=/dev/null"),
    *("-c", "core.fsmonitor=", "-c", "core.sparseCheckout=false"),
)


class GitFailed(Exception):
    pass


class Git:
    """One repository, whose worktree is at `top`. That folder may have been deleted since."""

    def __init__(self, top: str, git_dir: str, deadline: Deadline) -> None:
        self.top = top
        self._git_dir = git_dir
        self._deadline = deadline

    def status(self, folder: str) -> list[str]:
        below = [] if folder == self.top else ["--", f":(literal){folder}"]
        return self.filters().status(*_STATUS, *below)

    def filters(self) -> Filters:
        def ask(*arguments: str, feed: str = "") -> str:
            return os.fsdecode(self._ask(self.top, *arguments, feed=os.fsencode(feed)))

        try:
            return Filters(ask, self.top, ask("config", "-z", "--list"))
        except CannotTell as why:
            raise GitFailed(str(why)) from None

    def special_entries(self) -> tuple[list[str], list[str]]:
        """The submodules, and the files on disk that are assumed unchanged or skipped."""
        entries = self._ask(self.top, "ls-files", "-v", "--stage", "-z").split(b"\0")
        submodules: list[str] = []
        unwatched: list[str] = []
        for entry in entries:
            if entry and not entry.startswith((b"H 10", b"H 12", b"M 10")):
                path = os.fsdecode(entry.partition(b"\t")[2])
                if os.path.lexists(os.path.join(self.top, path)):
                    (submodules if entry[2:4] == b"16" else unwatched).append(path)
        return submodules, unwatched

    def differences(
        self, old: str, new: str
    ) -> Iterator[tuple[str, Version | None, Version | None]]:
        """Each file that differs between two commits. An empty name stands for no commit."""
        empty = _EMPTY_TREES[len(old or new)]
        words = self._ask_history("diff-tree", "-r", "-z", old or empty, new or empty)
        for fields, path in zip(words[::2], words[1::2], strict=False):
            old_mode, new_mode, old_blob, new_blob, _ = fields[1:].split()
            yield path, self.version(old_mode, old_blob), self.version(new_mode, new_blob)

    def saved_since(self, moment: float, head: str) -> list[tuple[str, str]]:
        """Each path and content in the commits and stashes that were made since."""
        recent = ("--all", *([f"^{head}"] if head else ()), f"--max-age={int(moment)}")
        shown = ("-m", "--root", "--raw", "--no-abbrev", "--no-renames", "--diff-filter=d", "-z")
        words = self._ask_history("log", *recent, *shown, "--no-show-signature", "--format=", "--")
        pairs = zip(words[::2], words[1::2], strict=False)
        return [(path, fields.split()[3]) for fields, path in pairs]

    def version(self, mode: str, blob: str) -> Version | None:
        if int(mode, 8) in (0, SUBMODULE):
            return None
        return {"content": blob, "mode": int(mode, 8), "repo": self.top}

    def check_out(self, versions: dict[str, Version], folder: str, *settings: str) -> str:
        """Write files as a checkout would, filters and all, below a new folder. Returns where.

        A file whose content git no longer has is left out.
        """
        tree = os.path.join(folder, "tree")
        os.makedirs(tree)
        top = self.top if os.path.isdir(self.top) else tree
        env = {**clean_environment(), "GIT_INDEX_FILE": f"{folder}/index", "GIT_NO_LAZY_FETCH": "1"}
        argv = ["git", *_OWN_INDEX, *settings, f"--git-dir={self._git_dir}", f"--work-tree={top}"]
        entries = (f"{v['mode']:o} {v['content']}\t{path}\0" for path, v in versions.items())
        steps = {
            ("update-index", "-z", "--index-info"): os.fsencode("".join(entries)),
            ("checkout-index", "--all", f"--prefix={tree}/"): b"",
        }
        for step, feed in steps.items():
            run([*argv, *step], cwd=top, env=env, feed=feed, seconds=self._deadline)
        return tree

    def _ask_history(self, *arguments: str) -> list[str]:
        printed = self._ask("/", f"--git-dir={self._git_dir}", "--work-tree=/", *arguments)
        return os.fsdecode(printed).split("\0")

    def _ask(self, folder: str, *arguments: str, feed: bytes = b"") -> bytes:
        try:
            git = run_git(folder, arguments, self._deadline, feed)
        except OSError as error:
            raise GitFailed(f"git: {error.strerror}") from None
        if git.exit_code:
            raise GitFailed(one_line(f"git: {git.failure or os.fsdecode(bytes(git.stderr))}", 150))
        return bytes(git.stdout)
