"""Copilot CLI's two forms of payload, and its tools."""

from __future__ import annotations

from hookfw.base import fastjson
from hookfw.hosts.tools import ToolTable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hookfw.api.event import Event
    from hookfw.base.json_types import JsonObject

_ROWS: dict[str, tuple[str, dict[str, str]]] = {
    "bash": ("Bash", {}),
    "view": ("Read", {"path": "file_path"}),
    "create": ("Write", {"path": "file_path", "file_text": "content"}),
    "edit": ("Edit", {"path": "file_path", "old_str": "old_string", "new_str": "new_string"}),
    "grep": ("Grep", {"paths": "path"}),
    "rg": ("Grep", {"paths": "path"}),
    "glob": ("Glob", {"paths": "path"}),
    "web_fetch": ("WebFetch", {}),
    "web_search": ("WebSearch", {}),
    "task": ("Agent", {"agent_type": "subagent_type"}),
    "skill": ("Skill", {}),
    "powershell": ("PowerShell", {}),
}
TOOLS = ToolTable(_ROWS, mcp_joint="-")
# An entry under Claude Code's name for an event gets its names for tools, with Copilot's input.
_OWN_NAMES = {ours: theirs for theirs, (ours, _) in reversed(_ROWS.items())}
_KEYS = {
    "sessionId": "session_id",
    "toolName": "tool_name",
    "toolArgs": "tool_input",
    "toolInput": "tool_input",
    "toolResult": "tool_result",
    "transcriptPath": "transcript_path",
}
# A payload in camel case does not name its event. The first of these keys that it has does.
_TELLING_KEYS = {
    "hookName": "PermissionRequest",
    "toolResult": "PostToolUse",
    "error": "PostToolUseFailure",
    "toolName": "PreToolUse",
    "prompt": "UserPromptSubmit",
    "source": "SessionStart",
    "agentName": "SubagentStart",
    "stopReason": "Stop",
    "reason": "SessionEnd",
}


def normalised(sent: JsonObject) -> JsonObject:
    """Either form, with Claude Code's keys and Copilot's own tools."""
    payload = {_KEYS.get(key, key): value for key, value in sent.items()}
    if name := next((name for key, name in _TELLING_KEYS.items() if key in sent), ""):
        payload.setdefault("hook_event_name", name)
    if isinstance(tool := payload.get("tool_name"), str):
        payload["tool_name"] = _OWN_NAMES.get(tool, tool)
    if isinstance(text := payload.get("tool_input"), str):
        try:
            payload["tool_input"] = fastjson.loads(text)  # as older releases send it
        except ValueError:
            if payload.get("tool_name") in ("edit", "apply_patch"):
                payload.update(tool_name="apply_patch", tool_input={"command": text})
    return payload


def standard_payload(event: Event) -> JsonObject:
    """The payload with the fields that hooks expect in place of Copilot's."""
    payload: JsonObject = dict(event.payload)
    fields = event.tool_input
    if event.tool_name == "Edit" and "old_string" in fields:  # to delete text, it gives no new
        payload["tool_input"] = {**fields, "new_string": fields.get("new_string", "")}
    if payload.get("source") == "new":
        payload["source"] = "startup"
    if event.name == "Stop" and "parent_agent_id" in payload:
        payload["hook_event_name"] = "SubagentTurnEnd"  # no hook's: its SubagentStop follows
    if isinstance(result := payload.pop("tool_result", None), dict):
        from hookfw.hosts.responses import shaped

        shown = result.get("text_result_for_llm", result.get("textResultForLlm", ""))
        payload["tool_response"] = shaped(event.tool_name, fields, shown)
    return payload
