"""`trust`: the clones that a user or an administrator accepts without `hookfw install`."""

from contextlib import suppress

from hookfw.base.errors import HookfwError
from hookfw.base.remotes import clone_origin, url_matches
from hookfw.config.load import load_config
from hookfw.model.project import Project
from hookfw.model.scopes import GLOBAL_SCOPES


def trusted_patterns(project: Project) -> list[str]:
    patterns = []
    for name in GLOBAL_SCOPES:
        with suppress(HookfwError, OSError):  # whoever loads the scope reports that
            patterns += load_config(project.config_path(name)).trust
    return patterns


def has_trusted_origin(project: Project) -> bool:
    patterns = trusted_patterns(project)
    return bool(patterns) and url_matches(clone_origin(project.worktree), patterns)
