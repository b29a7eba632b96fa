"""Reading one package.json."""

from __future__ import annotations

import os

from hookfw.base import fastjson
from hookfw.shell.indirect.scripts import Script, ScriptFiles, shell_quoted
from hookfw.shell.values import is_unknown

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from hookfw.base.json_types import JsonObject


class Package:
    """One package.json. A file that is no JSON object has no fields."""

    def __init__(self, path: str, files: ScriptFiles) -> None:
        self.path, self.folder = path, os.path.dirname(path)
        self.text = files.read(path) or "{}"
        try:
            fields = fastjson.loads(self.text)
        except (ValueError, RecursionError):
            fields = None
        self.fields: JsonObject = fields if isinstance(fields, dict) else {}
        scripts = self.fields.get("scripts")
        listed = scripts.items() if isinstance(scripts, dict) else ()
        self.scripts = {name: code for name, code in listed if isinstance(code, str)}

    def script(self, name: str, arguments: Sequence[str] = ()) -> Script:
        words = ['"${argument}"' if is_unknown(word) else shell_quoted(word) for word in arguments]
        code = " ".join([self.scripts[name].replace("\0", ""), *words])
        start = max(self.text.find('"scripts"'), 0)
        offset = max(self.text.find(f'"{name}"{gap}:', start) for gap in ("", " "))
        line = self.text.count("\n", 0, max(offset, start)) + 1
        return Script(code, self.folder, self.path, line, f"script {name}")
