"""What inline code is found to do, as the shell commands that would do the same."""

from __future__ import annotations

from hookfw.shell.indirect.scripts import Script
from hookfw.shell.values import is_unknown

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hookfw.shell.command import Command

MAX_VALUE = 4096
_PRINTING = ("print", "stdout", "console.", "puts", "echo", "dump", "p ", "say")


class Findings:
    """Collects what a piece of code does. Readers keep `line`, `cwd` and `certain` up to date."""

    def __init__(self, command: Command, code: str, language: str) -> None:
        self.scripts: list[Script] = []
        self.line, self.cwd, self.certain = 1, command._cwd, True
        self.arguments = command.operands
        self._disk = command._disk
        self._title = f"the {language} code"
        self._has_gaps = is_unknown(code)
        self._prints = command.has("-p", "--print") or any(word in code for word in _PRINTING)

    def literal(self, text: str) -> str | None:
        """None for a string into which the shell puts something unknown."""
        return None if "\0" in text or (self._has_gaps and ("$" in text or "`" in text)) else text

    def files(self, path: str) -> list[str]:
        """The files that a path or a pattern names. Empty if that is not known."""
        return [] if is_unknown(path) or is_unknown(self.cwd) else self._disk.files(self.cwd, path)

    def on_path(self, action: str, path: object) -> None:
        """`action` is the shell's way to do it, such as `rm -r`."""
        if isinstance(path, str) and path and not path.startswith("-"):
            self.run([*action.split(), path])

    def run(self, code: object, cwd: str | None = None) -> None:
        """Takes shell text or a list of words. Anything else is not known, and is left out."""
        if code and isinstance(code, (str, list)) and all(isinstance(part, str) for part in code):
            script = Script(code, cwd or self.cwd, "", self.line, self._title)
            script.certain, script.may_fail = self.certain, True
            script.shows_output = self._prints or isinstance(code, str)
            self.scripts.append(script)
