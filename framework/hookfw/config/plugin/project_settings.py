"""A repository's own `.claude/settings.json` as a source.

Its commands look for their scripts in the project, which for a source is somebody else's.
"""

import os
import re

from hookfw.base.json_types import JsonObject
from hookfw.config.plugin.files import read_object
from hookfw.config.plugin.handlers import handlers_in
from hookfw.config.plugin.ids import SCRIPT_SUFFIXES

SETTINGS_FILE = ".claude/settings.json"
_ROOT = "${CLAUDE_PLUGIN_ROOT}"
_PATH = re.compile(
    r"""(?:(?:\$\{?(?:CLAUDE_PROJECT_DIR|PWD|HOME)(?::-[^}]*)?\}?|~"""
    r"""|\$\((?:pwd|git\ rev-parse\ --show-toplevel[^)]*)\))(?P<quotes>"*)/"""
    r"""|(?<![^\s"'=;&|(<]))(?P<name>[\w.][\w./+@-]*)"""
)


def settings_events(root: str) -> JsonObject:
    """The file's `hooks`, with the repository's own scripts named by the source's folder."""
    events = read_object(root, SETTINGS_FILE).get("hooks")
    if not isinstance(events, dict):
        return {}
    for found in list(handlers_in(events)):
        if not found.problem and found.fields["type"] == "command":
            group, index = found.position
            handler = events[found.event][group]["hooks"][index]
            handler["command"] = _rooted(handler["command"], root, in_shell="args" not in handler)
            if "args" in handler:
                handler["args"] = [_rooted(word, root, in_shell=False) for word in handler["args"]]
    return events


def _rooted(text: str, root: str, *, in_shell: bool) -> str:
    def spell(path: re.Match[str]) -> str:
        name, before = os.path.normpath(path["name"]), text[: path.start()]
        if before.rstrip("\"' ").endswith(">") or not _is_own(root, name, path[0]):
            return path[0]
        spelt = {"": f'"{_ROOT}"', '"': _ROOT, "'": f"'\"{_ROOT}\"'"}[_open_quote(before)]
        return f"{spelt if in_shell else _ROOT}{path['quotes'] or ''}/{name}"

    return _PATH.sub(spell, text)


def _is_own(root: str, name: str, written: str) -> bool:
    """Scripts and what is in `.claude`. Any other file, such as README.md, means the project's."""
    path = os.path.join(root, name)
    if name.startswith(".claude/"):
        return os.path.exists(path)
    is_script = os.path.splitext(name)[1] in SCRIPT_SUFFIXES
    runs = is_script or ("/" in written and os.access(path, os.X_OK))
    return runs and os.path.isfile(path) and not name.startswith("..")


def _open_quote(text: str) -> str:
    return re.sub(r"""\\.|'[^']*'|"(?:\\.|[^"\\])*"|(["']).*|.""", r"\1", text, flags=re.DOTALL)
