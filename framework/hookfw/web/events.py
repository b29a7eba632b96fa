"""Reading a posted event: its secrets are masked, and it is summed up for display."""

import json
import time
from dataclasses import dataclass

from hookfw.base.json_types import JsonObject
from hookfw.base.text import one_line, printable, shorten
from hookfw.policies.secrets.detector import mask_data

EVENTS_KEPT = 200  # for the page
LONGEST_PAYLOAD_SHOWN = 8_000
_INPUT_SUBJECTS = ("command", "file_path", "notebook_path", "url", "pattern", "query", "prompt")
_EVENT_SUBJECTS = ("message", "prompt", "last_assistant_message", "error", "source", "reason")


@dataclass(frozen=True)
class Summary:
    """What is shown of an event. Every field is short and printable."""

    time: float
    event: str
    tool: str
    subject: str
    cwd: str
    payload: str
    cut: bool  # whether the payload has lost its end


@dataclass(frozen=True)
class Received:
    """An event with its secrets masked: whole as one `line` of ASCII JSON, and in short."""

    line: str
    summary: Summary


def read_event(body: bytes) -> Received:
    """Raises ValueError for anything but one JSON object."""
    try:
        payload = json.loads(body)
        if not isinstance(payload, dict):
            raise ValueError("an event is a JSON object")
        payload = mask_data(payload)
        return Received(json.dumps(payload, allow_nan=False), _summarise(payload))
    except RecursionError:
        raise ValueError("nested too deeply") from None


def _summarise(payload: JsonObject) -> Summary:
    subject = _first_text(payload.get("tool_input"), *_INPUT_SUBJECTS)
    indented = _indented(payload)
    return Summary(
        time=time.time(),
        event=_first_text(payload, "hook_event_name") or "(unnamed)",
        tool=_first_text(payload, "tool_name"),
        subject=subject or _first_text(payload, *_EVENT_SUBJECTS),
        cwd=_first_text(payload, "cwd"),
        payload=printable(shorten(indented, LONGEST_PAYLOAD_SHOWN)),
        cut=len(indented) > LONGEST_PAYLOAD_SHOWN,
    )


def _first_text(fields: object, *names: str) -> str:
    values = (fields.get(name) for name in names) if isinstance(fields, dict) else ()
    return next((one_line(value) for value in values if value and isinstance(value, str)), "")


def _indented(payload: JsonObject) -> str:
    text = ""
    for piece in json.JSONEncoder(indent=2, ensure_ascii=False).iterencode(payload):
        text += piece
        if len(text) > LONGEST_PAYLOAD_SHOWN:
            break
    return text
