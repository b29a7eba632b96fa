"""A scope: its config and its lock, read together."""

import os
from dataclasses import dataclass

from hookfw.config.load import load_config
from hookfw.config.lock import Pins, load_lock
from hookfw.config.model import Config
from hookfw.model.project import Project
from hookfw.model.scopes import ScopeName


@dataclass(frozen=True)
class Scope:
    name: ScopeName
    config: Config
    pins: Pins

    @property
    def folder(self) -> str:
        """Where the config's relative paths start."""
        return os.path.dirname(self.config.path)


def load_scope(project: Project, name: ScopeName) -> Scope:
    return Scope(name, load_config(project.config_path(name)), load_lock(project.lock_path(name)))


def has_config(project: Project, name: ScopeName) -> bool:
    return project.has_config(name)
