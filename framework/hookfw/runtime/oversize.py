"""Denying a command that is too large to judge, whichever hooks are on."""

from __future__ import annotations

from hookfw.base.text import one_line
from hookfw.model.events import GUARD_EVENTS
from hookfw.model.hook import Hook
from hookfw.runtime.judge import listens_to

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hookfw.api.event import Event

SIZE_LIMIT = Hook(
    {
        "id": "size-limit",
        "source": "hookfw",
        "language": "rule",
        "required": True,
        "events": GUARD_EVENTS,
    }
)


def with_size_limit(hooks: list[Hook], event: Event) -> list[Hook]:
    """The hooks, led by one that denies such a command, or tells of scripts that were not read."""
    if event.tool_name != "Bash" or event.name not in GUARD_EVENTS:
        return hooks
    if all(hook.observer for hook in hooks):  # they stop no call, so no guard is lost
        return hooks
    from hookfw.shell.effects import TooComplex

    try:
        _ = event.effects.indirect_commands
    except TooComplex as error:
        audits = all(hook.mode == "audit" for hook in _guards(hooks, event) or hooks)
        return [_saying("deny", error.advice, "audit" if audits else "enforce"), *hooks]
    except Exception:
        return hooks  # each hook that needs the command fails in its own name
    if not event.effects.unread or not _guards(hooks, event):
        return hooks
    line = f"hookfw: part of what this command starts was not judged: {event.effects.unread}."
    return [_saying("notify", one_line(line), "enforce"), *hooks]


def _guards(hooks: list[Hook], event: Event) -> list[Hook]:
    """Those that could stop the call, or would but for audit mode."""
    listening = (hook for hook in hooks if listens_to(hook, event))
    return [hook for hook in listening if not hook.observer]


def _saying(kind: str, message: str, mode: str) -> Hook:
    return SIZE_LIMIT.changed(mode=mode, rule={"when": {}, "then": kind, "message": message})
