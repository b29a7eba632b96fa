"""An answer in the keys that Codex allows for each event, and no others."""

from __future__ import annotations

from hookfw.hosts import fallbacks
from hookfw.hosts.host import Answer, Reply, common_fields
from hookfw.model.events import GUARD_EVENTS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hookfw.api.event import Event
    from hookfw.base.json_types import JsonObject, ReplyBody

CONTEXT_EVENTS = ("PreToolUse", "PostToolUse", "UserPromptSubmit", "SessionStart", "SubagentStart")
UNSTOPPABLE_EVENTS = (*GUARD_EVENTS, "Interrupt", "SessionEnd")


def reply_to(event: Event, answer: Answer, title: str) -> Reply:
    if event.name == "PreCompact" and answer.decision in fallbacks.REFUSALS:
        return Reply({"continue": False, "stopReason": answer.reason})
    notices = fallbacks.notices(event, answer)
    reason = fallbacks.refusal(event, answer, title) or _inexpressible(event, answer)
    if reason and not (answer.halt is not None and event.name in ("Stop", "SubagentStop")):
        # Exit 2 holds even if the user's shell prints something. Then only stderr is read,
        # and the model reads it too.
        shared = [notice for notice in notices if notice not in answer.user_only]
        body = _refusal(event, reason) | common_fields(event.name, {}, answer.user_only, None)
        return Reply(body, "\n".join([reason, *shared]), 2)
    specific = _permission(event, answer)
    if event.name not in CONTEXT_EVENTS:
        notices += answer.instructions
    elif answer.instructions:
        specific["additionalContext"] = "\n\n".join(answer.instructions)
    halt = None if event.name in UNSTOPPABLE_EVENTS else answer.halt
    return Reply(common_fields(event.name, specific, notices, halt))


def _inexpressible(event: Event, answer: Answer) -> str:
    """Codex would drop these, and run the call as it is."""
    if reason := fallbacks.halted(event, answer):
        return reason
    if answer.tool_input is None:
        return ""
    is_fixed = event.name == "PermissionRequest" or event.tool_name in ("Read", "Agent")
    is_broken = event.tool_name == "Bash" and not isinstance(answer.tool_input.get("command"), str)
    return fallbacks.unapplied(answer.tool_input) if is_fixed or is_broken else ""


def _refusal(event: Event, reason: str) -> ReplyBody:
    specific: JsonObject = {"hookEventName": event.name}
    if event.name == "PreToolUse":
        specific.update(permissionDecision="deny", permissionDecisionReason=reason)
    elif event.name == "PermissionRequest":
        specific["decision"] = {"behavior": "deny", "message": reason}
    else:
        return {"decision": "block", "reason": reason}
    return {"hookSpecificOutput": specific}


def _permission(event: Event, answer: Answer) -> JsonObject:
    if event.name == "PreToolUse" and answer.tool_input is not None:
        # Codex wants this word with a changed call. It still asks the user as it would have.
        return {"permissionDecision": "allow", "updatedInput": answer.tool_input}
    if event.name == "PermissionRequest" and answer.decision == "approve":
        return {"decision": {"behavior": "allow"}}
    return {}
