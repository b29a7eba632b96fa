"""Our entries in Codex's hooks.json, and what makes Codex ignore the file."""

from collections.abc import Collection, Iterator
from typing import Any

from hookfw.base.json_types import JsonObject
from hookfw.hosts.host import ENTRY_TIMEOUT_SECONDS, Entries, Flaw, Host, Need

# Codex allows these three seconds, and warns at each start of an entry that asks for more.
BRIEF_EVENTS = ("SessionEnd", "Interrupt")
HANDLER_TYPES = ("command", "mcp_tool", "prompt", "agent")


def entries_for(host: Host, needs: dict[str, Need]) -> Entries:
    """The same for any hooks: Codex skips an entry that has changed since it was approved."""
    dispatch, fail_closed = host.own_commands
    entries = {
        event: [_group(dispatch, 3 if event in BRIEF_EVENTS else ENTRY_TIMEOUT_SECONDS)]
        for event in host.events
    }
    for event in ("PreToolUse", "PermissionRequest"):
        if event in needs and needs[event].fail_closed_tools:
            entries[event].append(_group(fail_closed, 60, onFailure="block"))
    return entries


def _group(command: str, timeout: int, **more: str) -> JsonObject:
    return {"hooks": [{"type": "command", "command": command, "timeout": timeout, **more}]}


def flaws_in(settings: JsonObject, events: Collection[str]) -> Iterator[Flaw]:
    for key in settings:
        if key not in ("hooks", "description"):
            yield (key,), f"it does not know the key `{key}`"
    for event, groups in settings.get("hooks", {}).items():
        if event in events and not isinstance(groups, list):
            yield ("hooks", event), f"`{event}` must be a list"
        elif event in events:
            for index, group in enumerate(groups):
                for path, problem in _group_flaws(group):
                    yield ("hooks", event, index, *path), problem


def _group_flaws(group: Any) -> Iterator[Flaw]:
    if not isinstance(group, dict) or not isinstance(group.get("hooks", []), list):
        yield (), "this entry has no `hooks` list"
        return
    if not isinstance(group.get("matcher"), str | None):
        yield ("matcher",), "`matcher` must be a string"
    for index, handler in enumerate(group.get("hooks", [])):
        if problem := _handler_flaw(handler):
            yield ("hooks", index), problem


def _handler_flaw(handler: Any) -> str:
    if not isinstance(handler, dict) or handler.get("type") not in HANDLER_TYPES:
        return f"a hook's `type` must be one of {', '.join(HANDLER_TYPES)}"
    if handler["type"] != "command":
        return ""
    if not isinstance(handler.get("command"), str):
        return "this hook has no `command`"
    timeout = handler.get("timeout")
    is_valid = timeout is None or (type(timeout) is int and timeout >= 0)
    return "" if is_valid else "this hook's `timeout` must be a whole number"
