"""Entries for a project's submodules: an agent started in one loads no file of the project's."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import replace

from hookfw.base.git import ask_git
from hookfw.install.entries import Target
from hookfw.install.excludes import keep_out_of_git
from hookfw.model.plan import Plan
from hookfw.model.project import Project
from hookfw.model.scopes import SCOPES


def copies_for_submodules(project: Project, targets: Sequence[Target], plan: Plan) -> list[Target]:
    """The personal targets again, hidden from git, in each submodule that has no config."""
    personal = [one for one in targets if SCOPES[one.scope].merged and one.hooks is not None]
    copies = []
    for folder in _checked_out(project.worktree.root, plan) if project.worktree else ():
        if Project(folder).submodule != folder:
            continue
        for target in personal:
            name = os.path.relpath(target.path, project.clone_root)
            path = os.path.join(folder, name)
            if os.path.realpath(path) == path and not ask_git(folder, "ls-files", "--", name):
                # The project's rule is for the day when git leaves the file behind.
                for repository in (Project(folder, leaves_submodule=False), project):
                    keep_out_of_git(repository, [path])
                copies.append(replace(target, path=path))
    return copies


def _checked_out(root: str, plan: Plan) -> Iterator[str]:
    """The submodules at any depth. The plan goes stale when another one arrives."""
    listing = os.path.join(root, ".gitmodules")
    plan.watch([listing])
    if not os.path.isfile(listing):
        return
    paths = ask_git(root, "config", "-z", "-f", listing, "--get-regexp", r"^submodule\..*\.path$")
    for item in (paths or "").split("\0"):
        folder = os.path.realpath(os.path.join(root, item.partition("\n")[2]))
        if not folder.startswith(root + os.sep):
            continue
        if os.path.exists(marker := os.path.join(folder, ".git")):
            yield folder
            yield from _checked_out(folder, plan)
        else:
            plan.watch([marker])
