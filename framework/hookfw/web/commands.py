"""Commands for the user to copy from the page. The page itself never runs one."""

import os
import shlex

from hookfw.base.text import printable


def command_in(project: str, *arguments: str) -> str:
    """A hookfw command that works from any folder."""
    return f"cd {_quoted(os.path.join('/', project))} && {command(*arguments)}"


def command(*arguments: str) -> str:
    return " ".join(["hookfw", *map(_quoted, arguments)])


def _quoted(word: str) -> str:
    """One word, on one line, that shows all it holds: pasted control characters act as keys."""
    # In fish, a backslash can end single quotes early.
    if printable(word) == word and not set(word) & set("\\\n\t"):
        return shlex.quote(word)
    try:
        raw = os.fsencode(word)
    except UnicodeError:  # no file has such a name
        raw = word.encode(errors="replace")
    kept = raw.rstrip(b"\n")
    spelled = "".join(chr(b) if bytes([b]).isalnum() or b in b"/._" else f"\\{b:03o}" for b in raw)
    # `$(...)` drops newlines at the end. Only a folder's name has them, and it may end in a slash.
    return f"\"$(printf '{spelled}{'' if kept == raw else '/'}')\""
