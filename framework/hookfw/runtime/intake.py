"""Reading one event from standard input."""

from __future__ import annotations

import os
import time

from hookfw.base import fastjson

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from typing import Any

    from hookfw.api.event import Event
    from hookfw.base.json_types import JsonObject, Payload

SIZE_LIMIT = 64 << 20
_BEFORE_CALL = ("PreToolUse", "PreSkillShellCommand")
# What guards read of each tool's input.
_NEEDED = {
    "Bash": ("command",),
    "Read": ("file_path",),
    "Write": ("file_path", "content"),
    "Edit": ("file_path", "new_string"),
    "MultiEdit": ("file_path",),
    "NotebookEdit": ("notebook_path",),
    "WebFetch": ("url",),
}


class BadEvent(Exception):
    """An event that no hook can judge. `name` is the event's name, where that could be seen."""

    def __init__(self, problem: str, data: bytes | bytearray, *, too_large: bool = False) -> None:
        super().__init__(problem)
        self.too_large = too_large
        _, found, rest = bytes(data[: 1 << 16]).partition(b'"hook_event_name"')
        words = rest.split(b'"', 2)
        self.name = words[1].decode(errors="replace") if found and len(words) > 2 else ""


def read_payload() -> JsonObject:
    """What the host sent, not yet checked."""
    data = bytearray()
    while chunk := os.read(0, 1 << 16):
        data += chunk
        if len(data) > SIZE_LIMIT:
            # A host that cannot finish writing counts the hook as failed, and lets the tool run.
            deadline = time.monotonic() + 1
            while os.read(0, 1 << 20) and time.monotonic() < deadline:
                pass
            raise BadEvent(f"is over {SIZE_LIMIT >> 20} MB", data, too_large=True)
    return parse_object(data)


def parse_payload(data: bytes | bytearray) -> Payload:
    return checked(parse_object(data))


def parse_object(data: bytes | bytearray) -> JsonObject:
    try:
        payload = fastjson.loads(data.decode(errors="replace").removeprefix("\ufeff"))
    except ValueError as error:
        problem = f"is not valid JSON ({error})" if data.strip() else "is empty"
        raise BadEvent(problem, data) from None
    except MemoryError:
        raise BadEvent("does not fit in memory", data, too_large=True) from None
    return payload if isinstance(payload, dict) else {}


def checked(payload: JsonObject) -> Payload:
    if not isinstance(name := payload.get("hook_event_name"), str):
        raise BadEvent("has no `hook_event_name`", b"")
    if wrong := wrong_field(payload):
        named = fastjson.dump_line({"hook_event_name": name})
        raise BadEvent(f"has the wrong type in `{wrong}`", named)
    for key in ("cwd", "session_id"):  # a call can be judged without these
        if not isinstance(payload.get(key, ""), str) or "\0" in payload.get(key, ""):
            del payload[key]
    return payload  # type: ignore[return-value]


def missing_field(call: Event) -> str:
    """A field without which guards would find nothing wrong with any call of this tool."""
    needed = _NEEDED.get(call.tool_name, ()) if call.name in _BEFORE_CALL else ()
    return next((key for key in needed if not isinstance(call.tool_input.get(key), str)), "")


def wrong_field(payload: Mapping[str, Any]) -> str | None:
    tool, tool_input = payload.get("tool_name", ""), payload.get("tool_input", {})
    if not isinstance(tool, str):
        return "tool_name"
    if not isinstance(tool_input, dict):
        return "tool_input"
    if tool.startswith("mcp_"):
        return None  # a server's tool gives these names what types it likes
    for key in ("command", "file_path", "notebook_path"):
        if not isinstance(tool_input.get(key, ""), str):
            return key
    return None
