"""How to start a `language: script` file, however it was saved."""

from __future__ import annotations

import os

BOM = b"\xef\xbb\xbf"
SHELLS = ("sh", "bash", "dash", "zsh", "ksh")
BY_SUFFIX = {".py": "python3", ".js": "node", ".mjs": "node", ".cjs": "node", ".bash": "bash"}


def argv(path: str) -> list[str]:
    """The shebang is read here, so the file need not be executable."""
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
