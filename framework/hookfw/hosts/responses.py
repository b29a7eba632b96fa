"""Converting between a tool's output as a host reports it and the `tool_response` of hooks."""

from __future__ import annotations

from hookfw.base import fastjson

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from hookfw.base.json_types import JsonObject


def shaped(tool_name: str, tool_input: JsonObject, shown: Any) -> Any:
    """Claude Code's shape for Bash, Read and MCP tools. The text of any other is its `output`."""
    if tool_name.startswith("mcp__"):
        blocks = [{"text": shown}] if isinstance(shown, str) else shown
        return list(map(_typed, blocks)) if isinstance(blocks, list) else blocks
    if tool_name == "Bash":
        return {"stdout": text_of(shown), "stderr": "", "interrupted": False, "isImage": False}
    if tool_name == "Read" and isinstance(shown, str):
        return {"type": "text", "file": {"filePath": tool_input.get("file_path"), "content": shown}}
    return {"output": shown}


def _typed(block: Any) -> Any:
    return {"type": "text", **block} if isinstance(block, dict) and "text" in block else block


def text_of(response: Any) -> str:
    if response is None or isinstance(response, str):
        return response or ""
    if isinstance(response, list):
        return "\n".join(map(text_of, response))
    if isinstance(response, dict):
        if "stdout" in response:
            return text_of([text for key in ("stdout", "stderr") if (text := response.get(key))])
        if "inlineData" in response or response.get("type") in ("image", "audio"):
            return "(Media left out.)"
        if "structuredContent" not in response:
            for key in ("output", "text", "file", "content"):
                if key in response:
                    return text_of(response[key])
    return fastjson.dumps(response)
