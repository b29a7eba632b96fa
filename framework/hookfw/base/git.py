"""Asking git about the user's repository, cheaply enough to do it before a tool call."""

import os

from hookfw.base.children import run

# Set inside git's own hooks and by some tools. Each would point git at another repository or index.
REPOSITORY_VARIABLES = (
    *("GIT_DIR", "GIT_WORK_TREE", "GIT_IMPLICIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE"),
    *("GIT_OBJECT_DIRECTORY", "GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_QUARANTINE_PATH"),
    *("GIT_CONFIG", "GIT_ATTR_SOURCE", "GIT_GRAFT_FILE", "GIT_SHALLOW_FILE", "GIT_NAMESPACE"),
    *("GIT_PREFIX", "GIT_INTERNAL_SUPER_PREFIX", "GIT_REPLACE_REF_BASE", "GIT_LITERAL_PATHSPECS"),
)


def clean_environment() -> dict[str, str]:
    """This process's variables, without those that choose a repository for git."""
    return {name: value for name, value in os.environ.items() if name not in REPOSITORY_VARIABLES}


def ask_git(folder: str, *arguments: str, seconds: float = 5) -> str | None:
    """What git prints in `folder`, or None if it fails or is late. OSError if it cannot start.

    It takes no lock from the user's own git, and starts no file monitor that the config names.
    """
    argv = ["git", "--no-optional-locks", "-c", "core.fsmonitor=false", *arguments]
    git = run(argv, cwd=folder, env=clean_environment(), seconds=seconds)
    return None if git.exit_code else os.fsdecode(bytes(git.stdout))
