"""`language: script`: a file that is run by its shebang, however it was saved."""

import os

from hookfw.languages.programs import Program
from hookfw.model.hook import Hook

BOM = b"\xef\xbb\xbf"
SHELLS = ("sh", "bash", "dash", "zsh", "ksh")
BY_SUFFIX = {".py": "python3", ".js": "node", ".mjs": "node", ".cjs": "node", ".bash": "bash"}


class Script(Program):
    def needed_program(self, hook: Hook) -> str:
        import re

        first, second, *_ = [*self.argv(hook, {}), ""]
        is_searched = os.path.basename(first) == "env" and re.fullmatch(r"[\w./+-]+", second)
        return second if is_searched else first

    def argv(self, hook: Hook, variables: dict[str, str]) -> list[str]:
        """The shebang is read here, so the file need not be executable."""
        path = os.path.join(hook.root, hook.entry)
        with open(path, "rb") as script:
            saved = script.readline(512)
            first_line = saved.removeprefix(BOM)
            if first_line.startswith(b"#!"):
                interpreter = os.fsdecode(first_line[2:].strip()).split(None, 1)
            elif b"\0" in first_line:
                return [path]
            else:
                interpreter = [BY_SUFFIX.get(os.path.splitext(path)[1], "/bin/sh")]
            is_shell = any(os.path.basename(word) in SHELLS for word in interpreter)
            if is_shell and (saved.endswith(b"\r\n") or saved.startswith(BOM)):
                # A shell takes those for part of a word. Its syntax error is exit code 2: a deny.
                text = (first_line + script.read()).replace(b"\r\n", b"\n")
                return [*interpreter, "-c", os.fsdecode(text), path]
        return [*interpreter, path]


LANGUAGE = Script()
