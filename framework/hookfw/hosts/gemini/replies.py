"""An answer in Gemini CLI's keys."""

from __future__ import annotations

from hookfw.hosts import fallbacks, held
from hookfw.hosts.gemini import tools
from hookfw.hosts.host import Answer, Reply, common_fields

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hookfw.api.event import Event
    from hookfw.base.json_types import JsonObject, ReplyBody

CONTEXT_EVENTS = (*fallbacks.AFTER_CALL, "UserPromptSubmit", "SessionStart")


def reply_to(event: Event, native: Event, answer: Answer, title: str) -> Reply:
    body: ReplyBody = {}
    notices = fallbacks.notices(event, answer)
    reason = fallbacks.refusal(event, answer, title)
    if not reason and answer.tool_input is not None and event.tool_name == "WebFetch":
        reason = fallbacks.unapplied(answer.tool_input)  # its URL is somewhere in the prompt
    specific: JsonObject = {}
    if reason:
        body = {"decision": "deny", "reason": reason}
    elif answer.instructions and event.name in CONTEXT_EVENTS:
        specific["additionalContext"] = "\n\n".join(answer.instructions)
    elif event.name != "PreToolUse" or not held.hold(event, answer.instructions):
        notices += answer.instructions
    if not reason and answer.tool_input is not None:
        specific["tool_input"] = tools.TOOLS.native_input(native, answer.tool_input)
    body |= common_fields(native.name, specific, notices, answer.halt)
    # Gemini's bash reads ~/.bashrc. If that prints a line, only exit 2 still refuses.
    return Reply(body, reason, 2) if reason else Reply(body)
