"""The edits in a file tool's input, as the agent sees them."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hookfw.base.json_types import JsonObject


def edits_in(tool_input: JsonObject) -> list[tuple[str, str]]:
    """Return the old and the new text of each edit. Either may be empty."""
    edits = tool_input.get("edits") or [tool_input]
    return [(as_seen(one.get("old_string")), as_seen(one.get("new_string"))) for one in edits]


def as_seen(text: str | None) -> str:
    """Return text without the CRs that end its lines, since an agent may leave them out."""
    return (text or "").replace("\r\n", "\n")
