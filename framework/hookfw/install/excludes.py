"""Keeping personal files out of `git status`, and shared ones in, without touching .gitignore."""

import os
from collections.abc import Iterable, Iterator

from hookfw.base.errors import HookfwError, Place
from hookfw.base.git import ask_git
from hookfw.model.project import Project
from hookfw.model.scopes import MERGED_SCOPE, SCOPES


def keep_out_of_git(project: Project, settings_paths: list[str]) -> None:
    if project.worktree is None:
        return
    path = os.path.join(project.worktree.common_dir, "info", "exclude")
    patterns = [SCOPES[MERGED_SCOPE].config_name, SCOPES[MERGED_SCOPE].lock_name]
    patterns += ["/" + os.path.relpath(file, project.clone_root) for file in settings_paths]
    os.makedirs(os.path.dirname(path), exist_ok=True)
    with open(path, "a+b") as file:
        file.seek(0)
        listed = file.read()
        missing = [line for line in map(os.fsencode, patterns) if line not in listed.splitlines()]
        if missing:
            file.write(b"" if listed[-1:] in (b"", b"\n") else b"\n")
            file.write(b"\n".join(missing) + b"\n")


def ignored_by_git(project: Project, paths: Iterable[str]) -> Iterator[HookfwError]:
    """A warning for each of these files that is meant to be committed, but that git ignores."""
    for path in paths if project.worktree else ():
        if ask_git(project.root, "check-ignore", "--", path):
            name = os.path.relpath(path, project.root)
            message = "git ignores this file, so other clones get no hooks and no word of them."
            yield HookfwError(message, Place(path), f"Run `git add -f {name}`, and commit it.")
