"""An answer in Copilot CLI's keys. With `hookSpecificOutput` in it, a refusal loses its reason."""

from __future__ import annotations

from hookfw.hosts import fallbacks, held, responses
from hookfw.hosts.copilot.payloads import TOOLS
from hookfw.hosts.host import Answer, Reply

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hookfw.base.json_types import JsonObject
    from hookfw.hosts.tools import TranslatedEvent

CONTEXT_EVENTS = ("PreToolUse", *fallbacks.AFTER_CALL, "UserPromptSubmit", "SessionStart")
# Copilot shows the user no `systemMessage`. At these, exit 2 shows stderr and stops nothing.
WARNING_EVENTS = ("SessionStart", "PostToolUse", "Stop", "SessionEnd")


def reply_to(event: TranslatedEvent, answer: Answer, title: str) -> Reply:
    body = _decision(event, answer, title)
    notices = fallbacks.notices(event, answer)
    if answer.halt is not None and not body:
        notices.append(answer.halt)
    # Among Claude Code's entries, there may be none for a later event that could show these.
    relayed = fallbacks.relayed(notices, answer) if event.name == "PreToolUse" else []
    if (answer.instructions or relayed) and body.get("decision") != "block":  # its reason has them
        if event.name in CONTEXT_EVENTS:
            texts = [body.get("additionalContext"), *answer.instructions, *relayed]
            body["additionalContext"] = "\n\n".join(filter(None, texts))
        else:
            notices += answer.instructions
    message = {"systemMessage": "\n".join(notices)} if notices else {}
    if notices and not body and event.name in WARNING_EVENTS:
        return Reply(message, message["systemMessage"], 2)
    held.hold(event, [text for text in notices if text not in answer.user_only], "notices")
    held.hold(event, answer.user_only, "denials")
    if body.get("permissionDecision") == "deny":  # exit 2 holds even if the JSON is not read
        reason = "\n\n".join([body["permissionDecisionReason"], *answer.instructions])
        refusal = {"permissionDecision": "deny", "permissionDecisionReason": reason}
        return Reply(refusal | message, reason, 2)
    return Reply(body | message)


def _decision(event: TranslatedEvent, answer: Answer, title: str) -> JsonObject:
    if event.name == "PreToolUse":
        return _permission(event, answer)
    if event.name == "PermissionRequest":
        reason = answer.reason if answer.decision == "deny" else fallbacks.halted(event, answer)
        if not reason and answer.tool_input is not None:
            reason = fallbacks.unapplied(answer.tool_input)
        if reason:
            return {"behavior": "deny", "message": reason}
        return {"behavior": "allow"} if answer.decision == "approve" else {}
    is_refused = answer.decision in fallbacks.REFUSALS
    if event.name == "PostToolUseFailure":
        return {"additionalContext": answer.reason} if is_refused else {}
    body: JsonObject = {}
    if answer.tool_response is not None:
        text = responses.text_of(answer.tool_response)
        body["modifiedResult"] = {"resultType": "success", "textResultForLlm": text}
    if (is_refused or not body) and (reason := fallbacks.refusal(event, answer, title)):
        body.update(decision="block", reason=reason)
    return body


def _permission(event: TranslatedEvent, answer: Answer) -> JsonObject:
    decision = {"approve": "allow", "defer": "ask"}.get(answer.decision, answer.decision)
    reason = answer.reason
    if decision != "deny" and (halted := fallbacks.halted(event, answer)):
        decision, reason = "deny", halted
    body: JsonObject = {}
    if decision:
        body.update(permissionDecision=decision, permissionDecisionReason=reason)
    if answer.tool_input is not None and decision != "deny":
        body["modifiedArgs"] = TOOLS.native_input(event.native, answer.tool_input)
    return body
