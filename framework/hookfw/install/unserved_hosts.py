"""Hosts that a config names, but that no settings file would start hookfw on."""

from collections.abc import Iterator, Sequence

from hookfw.base.errors import HookfwError
from hookfw.compile.scopes import Scope
from hookfw.hosts import get_host
from hookfw.hosts.host import Host
from hookfw.install.entries import hosts_named
from hookfw.model.project import Project
from hookfw.model.scopes import ADMINISTERED_SCOPE, MERGED_SCOPE


def hosts_left_out(project: Project, scopes: Sequence[Scope]) -> Iterator[HookfwError]:
    """Named hosts that have no personal settings file, and no entries in any other."""
    for host in map(get_host, hosts_named(project, MERGED_SCOPE, scopes)):
        paths = host.settings_files(project.root, project.clone_root)
        if "clone" not in paths and not any(_has_entries(host, path) for path in paths.values()):
            yield HookfwError(
                f"The hooks are off on {host.title}: it has no personal settings file.",
                hint=f"Add {host.name} to `hosts` in .hookfw.yaml and run `hookfw install`; or, "
                "for you alone, in the user config and run `hookfw install --scope user`.",
            )


def hosts_not_managed(project: Project, scopes: Sequence[Scope]) -> Iterator[HookfwError]:
    for host in map(get_host, hosts_named(project, ADMINISTERED_SCOPE, scopes)):
        if not host.managed_files():
            yield HookfwError(
                f"{host.title} has no managed entry, so the managed hooks run there only through "
                "a project's or a user's entries."
            )


def _has_entries(host: Host, path: str) -> bool:
    try:
        return bool(host.open_settings(path).entries())
    except (HookfwError, OSError):
        return False
