"""Gemini CLI's tool calls as the Claude Code calls that would do the same, and back."""

from __future__ import annotations

import os

from hookfw.hosts.tools import ToolTable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hookfw.api.event import Event
    from hookfw.base.json_types import JsonObject

_ROWS: dict[str, tuple[str, dict[str, str]]] = {
    "run_shell_command": ("Bash", {"is_background": "run_in_background"}),
    "write_file": ("Write", {}),
    "replace": ("Edit", {"allow_multiple": "replace_all"}),
    "read_file": ("Read", {}),
    "grep_search": ("Grep", {"dir_path": "path", "include_pattern": "glob"}),
    "search_file_content": ("Grep", {"dir_path": "path", "include": "glob"}),
    "glob": ("Glob", {"dir_path": "path"}),
    "list_directory": ("Glob", {"dir_path": "path"}),
    "web_fetch": ("WebFetch", {}),
    "google_web_search": ("WebSearch", {}),
    "invoke_agent": ("Agent", {"agent_name": "subagent_type"}),
    "activate_skill": ("Skill", {"name": "skill"}),
    "write_todos": ("TodoWrite", {}),
}
FOLDERS_SEARCHED = 1000  # Gemini looks in 50, but passes over those that git ignores


def as_standard_call(event: Event) -> Event:
    server = event.payload.get("mcp_context")
    if isinstance(server, dict):
        name = f"mcp__{server.get('server_name')}__{server.get('tool_name')}"
        return event.as_call(name, event.tool_input)
    if event.tool_name.startswith("mcp_"):  # with no context, a guess at where the server ends
        return event.as_call(event.tool_name.replace("_", "__", 2), event.tool_input)
    call = TOOLS.standard_call(event)
    if event.tool_name == "list_directory":
        return call.changed(tool_input={**call.tool_input, "pattern": "*"})
    if event.tool_name == "web_fetch":
        url = next(iter(_urls(call.tool_input)), "")
        return call.changed(tool_input={**call.tool_input, "url": url})
    return call


def parts(event: Event, native: Event) -> list[Event]:
    """One call for each file that this call may read or edit, or each page that it fetches."""
    fields = event.tool_input
    if native.tool_name == "read_many_files":
        reads = [{"file_path": path} for path in _included(fields.get("include"), event.cwd)]
        return [event.as_call("Read", read) for read in reads] or [event]
    others: list[dict[str, str]] = []
    if native.tool_name == "web_fetch":
        others = [{"url": url} for url in _urls(fields)[1:]]
    elif native.tool_name == "replace" and fields.get("old_string"):
        named = native.tool_input.get("file_path", "")
        if named and not os.path.isabs(named) and not os.path.exists(fields["file_path"]):
            others = [{"file_path": path} for path in _files_ending_with(named, event.cwd)]
    return [event, *(event.changed(tool_input={**fields, **other}) for other in others)]


def _resolved(word: object, cwd: str) -> str:
    """Gemini drops the `@` of a mention, and decodes a path as if it were a URL's."""
    path = str(word or "").replace("\0", "")
    if path.startswith("@") and not os.path.exists(os.path.join(cwd, path.partition("/")[0])):
        path = path[1:].lstrip("/")
    if "%" in path:
        from urllib.parse import unquote

        path = unquote(path).replace("\0", "")
    return os.path.normpath(os.path.join(cwd, path))


TOOLS = ToolTable(_ROWS, folder_key="dir_path", resolve=_resolved)


def _files_ending_with(named: str, cwd: str) -> list[str]:
    """Where no file has the path that `replace` names, it edits one whose path ends that way."""
    ending = os.path.relpath(_resolved(named, cwd), cwd)
    folders, found = [cwd], []
    for folder in folders:  # which grows, so the nearest come first
        _, subfolders, _ = next(os.walk(folder), (folder, [], []))
        room = FOLDERS_SEARCHED - len(folders)
        folders += [f"{folder}/{name}" for name in subfolders if name != "node_modules"][:room]
        path = os.path.join(folder, os.path.basename(ending))
        if path.endswith(ending) and os.path.isfile(path):
            found.append(path)
    return found


def _included(patterns: object, cwd: str) -> list[str]:
    import glob

    paths = []
    for pattern in patterns if isinstance(patterns, list) else ():
        found = glob.glob(str(pattern), root_dir=cwd, recursive=True, include_hidden=True)
        paths += [os.path.normpath(os.path.join(cwd, path)) for path in found or [str(pattern)]]
    return list(dict.fromkeys(paths))


def _urls(fields: JsonObject) -> list[str]:
    words = f"{fields.get('url') or ''} {fields.get('prompt') or ''}".split()
    return list(dict.fromkeys(word for word in words if "://" in word))
