"""Telling the user's own changes from what git brought.

Anyone can write any name into a commit. Only the reflog knows which commits were made here.
"""

import re
from functools import cached_property

from hookfw.base.git import ask_git
from hookfw.compile.accepted.trees import Tree, contents_at
from hookfw.compile.review import Content, Copy

DEFAULT_BRANCHES = [f"refs/remotes/origin/{name}" for name in ("HEAD", "main", "master")]
REFLOG_LIMIT = 1000
# The commit that an unfinished command is bringing in.
_INCOMING = ("MERGE_HEAD", "CHERRY_PICK_HEAD", "REBASE_HEAD")

# The versions that a change started from, and the version that it made.
Step = tuple[set[Content], Content]


class History:
    def __init__(self, root: str) -> None:
        self._root = root

    @cached_property
    def tip(self) -> Tree | None:
        """The remote's default branch, as last fetched."""
        found = self._git("for-each-ref", "--format=%(objectname)", *DEFAULT_BRANCHES).split()
        return Tree(self._root, found[0]) if found else None

    def vouches_for(self, path: str, now: Content, accepted: Copy) -> bool:
        """Whether a file got from an accepted version to this one by the user's hand alone."""
        if now == accepted.text:
            return True
        known = {accepted.text, self.tip.read(path)} if self.tip else {accepted.text}
        if now in known:
            return True
        commits = self._own_commits
        theirs = [commit for commit in self._unmerged_commits(path) if commit not in commits]
        starts = [rev for revs in commits.values() for rev in revs]
        revs = [*commits, *starts, *theirs, *_INCOMING, "HEAD", "refs/stash"]
        at = contents_at(self._root, list(dict.fromkeys(revs)), path)
        foreign = {at[commit] for commit in theirs} - {None}
        steps = [({at[rev] for rev in revs}, at[commit]) for commit, revs in commits.items()]
        steps = [step for step in steps if step[1] not in foreign]
        links = [(start, made) for starts, made in steps for start in starts]
        newer = _made_from({accepted.text}, [({start}, made) for start, made in links])
        older = _made_from({accepted.text}, [({made}, start) for start, made in links]) - newer
        if at["refs/stash"] == accepted.text:
            older.add(accepted.committed)
        own = _made_from({*known, accepted.committed}, steps) - older | known
        if now == at["HEAD"]:
            return now in own
        edited_from = {at["HEAD"], *filter(None, map(at.get, _INCOMING))}
        return edited_from <= own and now not in foreign

    @cached_property
    def _own_commits(self) -> dict[str, list[str]]:
        """Each commit made in this clone, with the commits that it was made from."""
        options = ("--walk-reflogs", f"-{REFLOG_LIMIT}", "--format=%H%x00%P%x00%gD%x00%gs")
        commits: dict[str, list[str]] = {}
        for line in self._log(*options, "HEAD", "--branches").split("\n")[:-1]:
            commit, parents, entry, action = line.split("\0")
            ref, _, position = entry.removesuffix("}").rpartition("@{")
            before = f"{ref}@{{{int(position) + 1}}}" if position.isdigit() else "no such entry"
            if action.startswith("commit (amend)"):
                commits[commit] = [before]
            elif rebase := re.match(r"(?:rebase|pull).*finish.*: \S+ onto (\w+)$", action):
                commits[commit] = [before, rebase[1]]
            elif re.match(r"commit|revert|(merge|pull).*: Merge made by", action):
                commits[commit] = parents.split() or [f"{commit}^"]
        return commits

    def _unmerged_commits(self, path: str) -> list[str]:
        """Commits elsewhere that change the file: `git checkout BRANCH FILE` is no edit."""
        elsewhere = ("--branches", "--remotes", "--tags", "FETCH_HEAD")
        merged = ("HEAD", self.tip.rev) if self.tip else ("HEAD",)
        options = ("--ignore-missing", "--full-history", "--format=%H", f"-{REFLOG_LIMIT}")
        return self._log(*options, *elsewhere, "--not", *merged, "--", f":(literal){path}").split()

    def _log(self, *arguments: str) -> str:
        return self._git("log", "--no-show-signature", *arguments)

    def _git(self, *arguments: str) -> str:
        return ask_git(self._root, *arguments) or ""


def _made_from(versions: set[Content], steps: list[Step]) -> set[Content]:
    while new := {made for starts, made in steps if starts <= versions} - versions:
        versions = versions | new
    return versions
