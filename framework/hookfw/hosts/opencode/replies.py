"""An answer as the changes that `plugin.js` makes. With a `reason`, it throws."""

from __future__ import annotations

from hookfw.hosts import fallbacks, held, responses
from hookfw.hosts.host import Answer, Reply

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hookfw.base.json_types import JsonObject
    from hookfw.hosts.tools import ToolTable, TranslatedEvent


def reply_to(event: TranslatedEvent, answer: Answer, title: str, tools: ToolTable) -> Reply:
    notices = fallbacks.notices(event, answer)
    body: JsonObject = {}
    if event.name == "PostToolUse":
        body = _new_output(event, answer)
    elif reason := fallbacks.refusal(event, answer, title) or fallbacks.halted(event, answer):
        body = {"decision": "deny", "reason": reason}
        notices += [reason] if event.name == "UserPromptSubmit" else []  # or it shows no reason
    elif event.name == "PreToolUse":
        notices += [] if held.hold(event, answer.instructions) else answer.instructions
        if answer.tool_input is not None:
            body = {"args": tools.native_input(event.native, answer.tool_input)}
    elif answer.instructions:
        body = {"additionalContext": "\n\n".join(answer.instructions)}
    body |= {"systemMessage": "\n".join(notices)} if notices else {}
    return Reply(body, body["reason"], 2) if "reason" in body else Reply(body)


def _new_output(event: TranslatedEvent, answer: Answer) -> JsonObject:
    """A hook can tell the model something only by adding to a tool's output."""
    sent: JsonObject = dict(event.native.payload)
    added = [answer.reason] * (answer.decision in fallbacks.REFUSALS) + answer.instructions
    is_redacted = answer.tool_response is not None
    if not added and not is_redacted:
        return {}
    shown = answer.tool_response if is_redacted else event.payload["tool_response"]
    if isinstance(sent["tool_response"], list):  # an MCP server's own result
        return {"output": {"content": [*shown, *({"type": "text", "text": t} for t in added)]}}
    text = responses.text_of(shown)
    output: JsonObject = {"output": "\n\n".join([text, *added])}
    if is_redacted and isinstance(metadata := sent.get("metadata"), dict):
        # It holds further copies of the text, which are shown and stored with the session.
        output["metadata"] = {key: one for key, one in metadata.items() if isinstance(one, int)}
        output["metadata"] |= {"output": text} if "output" in metadata else {}
    return {"output": output}
