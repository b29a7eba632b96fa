"""Read a scope's config and lock. The table of scopes is in model/scopes.py."""

import os
from dataclasses import dataclass

from hookfw.config.load import load_config
from hookfw.config.lock import Pins, load_lock
from hookfw.config.model import Config
from hookfw.config.urls import public_url
from hookfw.model.project import Project
from hookfw.model.scopes import ScopeName


@dataclass(frozen=True)
class Scope:
    """One scope as it is on disk: its config, and the commits that its lock pins."""

    name: ScopeName
    config: Config
    pins: Pins

    @property
    def folder(self) -> str:
        """Where the config's relative paths start."""
        return os.path.dirname(self.config.path)

    @property
    def git_sources(self) -> set[tuple[str, str]]:
        """The URL and rev of each git source, which are the keys that the lock should have."""
        return {(public_url(one.repo), one.rev) for one in self.config.sources if one.is_git}


def load_scope(project: Project, name: ScopeName) -> Scope:
    return Scope(name, load_config(project.config_path(name)), load_lock(project.lock_path(name)))
