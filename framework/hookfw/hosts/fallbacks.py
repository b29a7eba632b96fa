"""Replies for hosts that can only refuse: they cannot ask, defer or edit a tool's output."""

from hookfw.api.event import Event
from hookfw.base import fastjson
from hookfw.base.text import shorten
from hookfw.hosts import responses
from hookfw.hosts.host import Answer
from hookfw.model.events import GUARD_EVENTS, STOP_EVENTS

REFUSALS = ("deny", "ask", "defer")
AFTER_CALL = ("PostToolUse", "PostToolUseFailure")
BLOCKING_EVENTS = (*GUARD_EVENTS, *AFTER_CALL, *STOP_EVENTS, "UserPromptSubmit")


def refusal(event: Event, answer: Answer, title: str) -> str:
    """All that the model should read if the host must refuse this event; otherwise empty."""
    if event.name not in BLOCKING_EVENTS:
        return ""
    reason = _reason(event, answer, title)
    output = ""
    if event.name in AFTER_CALL and (reason or answer.tool_response is not None):
        # A refusal takes the place of the output, which is how a redaction is done here.
        shown = answer.tool_response
        if shown is None:
            shown = event.payload.get("tool_response", event.payload.get("error", ""))
        output = responses.text_of(shown)
        output = output if output.strip() or reason else "(No output.)"
    if reason or output or event.name in STOP_EVENTS:  # to instruct a Stop is to keep working
        return "\n\n".join(filter(None, (reason, output, *answer.instructions)))
    return ""


def notices(event: Event, answer: Answer) -> list[str]:
    if answer.decision in REFUSALS and event.name not in BLOCKING_EVENTS:
        return [*answer.notices, f"{answer.reason} (A {event.name} event cannot be blocked.)"]
    return list(answer.notices)


def relayed(notices: list[str], answer: Answer) -> list[str]:
    """hookfw's own warnings as instructions, where the host would not show them to the user."""
    left_out = (*answer.instructions, *answer.user_only)
    ours = [text for text in notices if text.startswith("hookfw: ") and text not in left_out]
    return [f"Tell the user this: {text}" for text in ours]


def _reason(event: Event, answer: Answer, title: str) -> str:
    if answer.decision not in REFUSALS:
        return ""
    if answer.decision == "deny" or event.name not in GUARD_EVENTS:
        return answer.reason
    if event.name == "PermissionRequest":
        return ""  # silence opens the dialog
    return (
        f"Blocked by {answer.reason} This needs the user's approval, and a hook cannot ask for it "
        f"in {title}. Ask the user to do it themselves."
    )


def halted(event: Event, answer: Answer) -> str:
    """The refusal of a call, on a host where a hook cannot end the turn before one."""
    is_halted = event.name in GUARD_EVENTS and answer.halt is not None
    return f"Blocked by hookfw: a hook ended the turn. {answer.halt}" if is_halted else ""


def unapplied(tool_input: object) -> str:
    """The refusal of a call that must not run as it is, and that the host cannot change."""
    changed = shorten(fastjson.dumps(tool_input), 4000)
    return (
        "Blocked by hookfw: a hook changes this call, and the change cannot be applied here. "
        f"Make the call again, to the effect of: {changed}"
    )
