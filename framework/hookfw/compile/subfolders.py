"""The configs above a subfolder that has its own: all of them with `inherit`, else the required."""

import os
from collections.abc import Callable, Iterator
from dataclasses import replace

from hookfw.compile.scopes import Scope
from hookfw.model.project import Project
from hookfw.model.scopes import CLONE_SCOPES, DEFAULT_SCOPE, SCOPES, ScopeName

Loader = Callable[[Project, ScopeName], Scope]


def scopes_above(project: Project, inherit: bool, load: Loader) -> list[Scope]:
    """The scopes of each project from the git root down to this one, without its own."""
    if not (folders := list(_folders_above(project))):
        return []
    parent = Project(folders[0])
    if not parent.counts_on_config(DEFAULT_SCOPE):
        return []
    scopes = [
        replace(load(parent, name), home=parent.root, only_required=not inherit)
        for name in CLONE_SCOPES
    ]
    inherit = inherit and any(scope.config.inherit for scope in scopes)
    return [*scopes_above(parent, inherit, load), *scopes]


def files_above(project: Project) -> list[str]:
    """Every config and lock that could be above the project, there or not."""
    return [
        os.path.join(folder, file)
        for folder in _folders_above(project)
        for name in CLONE_SCOPES
        for file in (SCOPES[name].config_name, SCOPES[name].lock_name)
    ]


def _folders_above(project: Project) -> Iterator[str]:
    """Nearest first. Outside git there are none, since no `install` has trusted them."""
    folder = project.root
    while project.worktree and folder not in (project.worktree.root, os.sep):
        folder = os.path.dirname(folder)
        yield folder
