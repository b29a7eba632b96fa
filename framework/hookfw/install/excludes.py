"""Keeping personal files out of `git status`, without touching the project's .gitignore."""

import os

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
