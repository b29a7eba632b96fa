"""The shapes of what is stored. Only type checkers import this; docs/undo.md has the format.

Paths are relative to the call's `root`. A file's `content` is the id that git gives such a blob.
"""

from typing import Literal, NotRequired, TypeAlias, TypedDict

# How a file came to be kept. A `found` file is one that git cannot say anything about.
Standing: TypeAlias = Literal["changed", "untracked", "ignored", "found"]


class Version(TypedDict):
    """One state of a file or symlink. It is in the repository `repo`, or else it is a copy."""

    content: str  # empty if no copy could be made
    mode: int
    stamp: NotRequired[str]  # size, times and inode
    racy: NotRequired[bool]  # read so soon after a write that the stamp may hide another
    standing: NotRequired[Standing]
    repo: NotRequired[str]
    blob: NotRequired[str]  # for a staged version, its id in the index


class Repository(TypedDict):
    git_dir: str
    head: str  # empty before the first commit
    index: str  # the index's stamp
    submodules: list[str]
    unwatched: list[str]  # files that `git status` was told to pass over


class Snapshot(TypedDict):
    """All that sets a project apart from its commits."""

    repos: dict[str, Repository]  # by their top folders
    files: dict[str, Version]
    staged: dict[str, Version]  # those that are neither HEAD's nor the one on disk
    missing: list[str]  # tracked, but not on disk


class Change(TypedDict):
    path: str
    before: Version
    after: Version | None
    staged: NotRequired[Version]  # a staged version that the call dropped


class Call(TypedDict):
    """It has `snapshot` until its end is seen, and `changes` from then on."""

    version: int
    id: str
    time: float
    keep_days: float
    project: str
    root: str  # the project's folder in the worktree that the call ran in
    session: str
    command: str
    named: NotRequired[list[str]]  # what to keep where there is no git to ask
    written: NotRequired[list[str]]  # the paths that the command is known to write
    snapshot: NotRequired[Snapshot]
    changes: NotRequired[list[Change]]
    git_dirs: NotRequired[dict[str, str]]
