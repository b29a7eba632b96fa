"""What a config asks for that a host cannot do, so that no hook is off without a word."""

from collections.abc import Iterator, Sequence

from hookfw.base.errors import HookfwError
from hookfw.compile.scopes import Scope
from hookfw.hosts import get_host
from hookfw.hosts.host import Host
from hookfw.install.entries import hosts_named
from hookfw.model.hook import Hook
from hookfw.model.project import Project
from hookfw.model.scopes import MERGED_SCOPE

# A host that lacks the first event reports the same calls as the second.
STAND_INS = {"PostToolUseFailure": "PostToolUse", "PreSkillShellCommand": "PreToolUse"}


def shortfalls(host: Host, hooks: Sequence[Hook]) -> list[str]:
    """A line for each hook that does less on this host than it says."""
    return [
        f"On {host.title}, {hook.name} {' and '.join(lacks)}."
        for hook in hooks
        if not hook.is_unavailable and (lacks := list(_lacks(host, hook)))
    ]


def can_run(host: Host, hook: Hook) -> bool:
    return not _why_never(host, hook)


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


def _has_entries(host: Host, path: str) -> bool:
    try:
        return bool(host.open_settings(path).entries())
    except (HookfwError, OSError):
        return False


def _lacks(host: Host, hook: Hook) -> Iterator[str]:
    if why := _why_never(host, hook):
        yield f"cannot work: {why}"
        return
    missing = [event for event in hook.events if event not in host.events]
    if missed := [event for event in missing if STAND_INS.get(event) not in hook.events]:
        yield f"gets no {' or '.join(missed)} event"
    if not host.can_ask and "PreToolUse" in hook.events and _asks(hook):
        yield "denies where it would ask"


def _why_never(host: Host, hook: Hook) -> str:
    if not set(hook.events) & set(host.events):
        return f"there is no {' or '.join(hook.events)} event"
    if hook.tools and set(hook.tools) <= set(host.missing_tools):
        return f"hooks see no {' or '.join(hook.tools)} tool"
    if not host.can_ask and "approves" in hook.traits:
        return "a hook cannot skip the permission prompt"
    return ""


def _asks(hook: Hook) -> bool:
    asks = hook.rule.get("then") == "ask" or "asks" in hook.traits
    return hook.mode == "ask" or (asks and hook.mode != "audit")
