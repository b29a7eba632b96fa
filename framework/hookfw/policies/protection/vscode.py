"""Whether a call changes the settings by which VS Code finds and runs hooks.

Their files hold all of the editor's other settings too, and changing those is ordinary work.
"""

import re

from hookfw import Context, Write
from hookfw.base.edits import as_seen, edits_in

_NAMES = ("useHooks", "useClaudeHooks", "hookFilesLocations")
_COPIERS = ("cp", "mv", "install", "rsync")
_SETTING = re.compile(rf'"chat\.({"|".join(_NAMES)})"\s*:\s*(\{{[^{{}}]*\}}|\w+)')
_COMMENT_LINE = re.compile(r"^[ \t]*//.*", re.MULTILINE)


def changes_hook_settings(ctx: Context, write: Write) -> bool:
    """Whether a write to one of VS Code's settings files changes a setting for hooks."""
    before = as_seen(ctx.world.read_text(write.path))
    if write.content is not None or write.deleted:
        return _hook_settings(before) != _hook_settings(_text_after(ctx, write, before))
    if write.command and write.command.program in _COPIERS:
        reads = [one for one in ctx.effects if one.kind == "reads" and one.command is write.command]
        copied = ctx.world.read_text(reads[-1].target) if reads else None
        if copied is not None and _hook_settings(before) != _hook_settings(copied):
            return True
    return any(name in str(ctx.tool_input.get("command")) for name in _NAMES)  # as by sed or jq


def _text_after(ctx: Context, write: Write, text: str) -> str:
    if write.deleted:
        return ""
    if ctx.tool_name not in ("Edit", "MultiEdit"):
        return (text if write.how == "appends" else "") + (write.content or "")
    for old, new in edits_in(ctx.tool_input):
        # Not every agent says what it replaces. Then the new text counts as added.
        text = text.replace(old, new) if old and old in text else f"{text}\n{new}"
    return text


def _hook_settings(text: str) -> dict[str, str]:
    found = _SETTING.findall(_COMMENT_LINE.sub("", text))
    return {name: "".join(value.split()) for name, value in found}
