"""The table of scopes. A scope is one level of configuration: a config file and its lock.

No other module names a scope. They ask this table for a trait, so a new scope is a new row.
"""

from __future__ import annotations

from hookfw.base import places

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Literal

    # The empty name is for hooks that no scope enables, as under `try-repo` and `run --hook`.
    ScopeName = Literal["managed", "project", "local", "user", ""]
    # A host's settings files: in git, personal in the clone, in HOME, and the administrator's.
    SettingsKind = Literal["committed", "clone", "home", "system"]
else:  # dispatch does not import `typing`
    ScopeName = SettingsKind = str


def lock_beside(config: str) -> str:
    return config.removesuffix(".yaml") + ".lock"


class ScopeTraits:
    """Where a scope's files are, and what follows from that.

    `config_name` is in `folder` or, without one, in the project. A config in the project may come
    from anyone, so it is trusted only after `hookfw install`, and it shares the clone's receipt.
    Any other is trusted as it stands, and has a receipt of its own, named after the scope.

    `settings` is the host's file that holds the scope's entries.
    """

    def __init__(
        self,
        summary: str,
        config_name: str,
        settings: SettingsKind,
        folder: Callable[[], str] | None = None,
    ) -> None:
        self.summary = summary  # for `--help`
        self.config_name = config_name
        self.lock_name = lock_beside(config_name)
        self.settings = settings
        self.folder = folder
        self.in_clone = folder is None
        self.committed = settings == "committed"
        # Kept out of git, so its entries can cover the hooks of every scope.
        self.merged = settings == "clone"
        # An administrator's: users cannot write its files, and its hooks are required by default.
        self.administered = settings == "system"


# In order of precedence.
SCOPES: dict[ScopeName, ScopeTraits] = {
    "managed": ScopeTraits(
        "for every user", "config.yaml", settings="system", folder=places.managed_dir
    ),
    "project": ScopeTraits("committed", ".hookfw.yaml", settings="committed"),
    "local": ScopeTraits("yours in this clone", ".hookfw.local.yaml", settings="clone"),
    "user": ScopeTraits(
        "yours everywhere", "config.yaml", settings="home", folder=places.config_dir
    ),
}
DEFAULT_SCOPE: ScopeName = "project"

CLONE_SCOPES = [name for name, scope in SCOPES.items() if scope.in_clone]
GLOBAL_SCOPES = [name for name in SCOPES if name not in CLONE_SCOPES]
PERSONAL_SCOPES = [name for name in GLOBAL_SCOPES if not SCOPES[name].administered]
[MERGED_SCOPE] = [name for name, scope in SCOPES.items() if scope.merged]
[ADMINISTERED_SCOPE] = [name for name, scope in SCOPES.items() if scope.administered]
CLONE_CONFIGS = [SCOPES[name].config_name for name in CLONE_SCOPES]
PROJECT_CONFIG = SCOPES[DEFAULT_SCOPE].config_name


def trusted_scopes(clone_is_installed: bool) -> list[ScopeName]:
    """Return the scopes whose hooks may run."""
    return list(SCOPES) if clone_is_installed else GLOBAL_SCOPES
