"""What a config asks for that a host cannot do, so that no hook is off without a word."""

from collections.abc import Iterator, Sequence

from hookfw.hosts.host import Host
from hookfw.model.hook import Hook
from hookfw.model.weakening import Weakening

# A host that lacks the first event reports the same calls as the second.
STAND_INS = {"PostToolUseFailure": "PostToolUse", "PreSkillShellCommand": "PreToolUse"}
_CANNOT_ASK = "denies where it would ask"


def unsupported_hooks(host: Host, hooks: Sequence[Hook]) -> Iterator[Weakening]:
    """One for each hook that does less on this host than it says."""
    for hook in hooks:
        if hook.is_unavailable or not (lacks := list(_lacks(host, hook))):
            continue
        remedy = "Use another agent where that matters."
        found = Weakening(hook.name, "unsupported", " and ".join(lacks), remedy, hook.scope)
        found.host, found.host_title = host.name, host.title
        # A built-in that works does all that the host allows, and a deny is no weaker.
        found.minor = can_run(host, hook) and (hook.source == "builtin" or lacks == [_CANNOT_ASK])
        yield found


def unread_commands(hooks: Sequence[Hook]) -> Iterator[Weakening]:
    """One for each `command` rule that names PowerShell, whose commands hookfw cannot read."""
    for hook in hooks:
        if "PowerShell" in hook.tools and "command" in hook.rule.get("when", {}):
            cause = "never matches on PowerShell: hookfw reads only POSIX shell commands"
            remedy = "Take PowerShell out of `tools`, and stop it with a rule that has no `when`."
            yield Weakening(hook.name, "ignored", cause, remedy, hook.scope)


def unwatched_files(hooks: Sequence[Hook]) -> Iterator[Weakening]:
    """One for each FileChanged hook that needs a watch which no entry can ask for."""
    for hook in hooks:
        if "FileChanged" not in hook.events or hook.handler or hook.is_unavailable:
            continue
        patterns = [path for path in hook.paths if set(path) & set("*?[|")]
        if patterns or (not hook.paths and len(hook.events) == 1):
            what = f"watches no file for {', '.join(patterns)}" if hook.paths else "watches no file"
            cause = f"{what}: it hears only of those that other hooks watch"
            remedy = "List each file by name under `paths`."
            yield Weakening(hook.name, "ignored", cause, remedy, hook.scope)


def can_run(host: Host, hook: Hook) -> bool:
    return not _why_never(host, hook)


def _lacks(host: Host, hook: Hook) -> Iterator[str]:
    if why := _why_never(host, hook):
        yield f"cannot work: {why}"
        return
    missing = [event for event in hook.events if event not in host.events]
    if missed := [event for event in missing if STAND_INS.get(event) not in hook.events]:
        yield f"gets no {' or '.join(missed)} event"
    if not host.can_ask and "PreToolUse" in hook.events and _asks(hook):
        yield _CANNOT_ASK
    if not host.can_redact and "redacts" in hook.traits:
        yield "hides nothing but the output of MCP tools"
    tools = [*hook.tools, *hook.rule.get("unless", {}).get("tool", ())]
    servers = [tool for tool in tools if tool.startswith("mcp__") and tool[5:6] != "*"]
    if servers and not host.names_mcp_servers:
        yield f"never matches {', '.join(servers)}: there, write `mcp__*__` before a tool's name"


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
