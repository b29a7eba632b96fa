"""Completing a sample event with the fields that a real one would have."""

import os
from typing import cast

from hookfw.base.json_types import JsonObject, Payload
from hookfw.model.events import TOOL_EVENTS

DEFAULT_BRANCH = "main"
_OWN_FIELDS: dict[str, JsonObject] = {
    "PostToolUse": {"tool_response": {}},
    "PostToolUseFailure": {"error": "Exit code 1"},
    "UserPromptSubmit": {"prompt": ""},
    "Stop": {"stop_hook_active": False, "last_assistant_message": ""},
    "SubagentStop": {"stop_hook_active": False, "agent_type": "general-purpose"},
    "SubagentStart": {"agent_type": "general-purpose"},
    "SessionStart": {"source": "startup"},
    "SessionEnd": {"reason": "other"},
    "PreCompact": {"trigger": "manual"},
    "Notification": {"message": "", "notification_type": "idle_prompt"},
}


def sample_payload(given: JsonObject, cwd: str) -> Payload:
    name = given["hook_event_name"]
    payload = {
        "session_id": "example",
        "transcript_path": os.devnull,
        "cwd": cwd,
        "permission_mode": "default",
        **({"tool_use_id": "toolu_example"} if name in TOOL_EVENTS else {}),
        **_OWN_FIELDS.get(name, {}),
        **given,
    }
    if "tool_input" in payload and not payload.get("tool_name", "").startswith("mcp__"):
        fields = payload["tool_input"] = dict(payload["tool_input"])
        for key in ("file_path", "notebook_path"):  # a host resolves these before any hook runs
            if isinstance(fields.get(key), str):
                path = os.path.join(payload["cwd"], os.path.expanduser(fields[key]))
                fields[key] = os.path.normpath(path)
    return cast(Payload, payload)
