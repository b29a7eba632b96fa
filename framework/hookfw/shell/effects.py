"""What a tool call runs, reads and writes."""

from __future__ import annotations

import os

from hookfw.shell.command import Command
from hookfw.shell.limits import TooComplex
from hookfw.shell.paths import Disk
from hookfw.shell.programs.starters import reader_for
from hookfw.shell.values import Write

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
    from typing import Any, TypeVar

    from hookfw.base.json_types import JsonObject

    Result = TypeVar("Result")

__all__ = ["Command", "Effects", "TooComplex", "Write", "effects_of"]

# The keys of a tool's input that hold the path, and the text that is added.
_WRITING_TOOLS = {
    "Write": ("file_path", "content"),
    "Edit": ("file_path", "new_string"),
    "MultiEdit": ("file_path", "new_string"),
    "NotebookEdit": ("notebook_path", "new_source"),
}


class Effects:
    """The commands in the order they run. Files are looked up only when a hook asks."""

    __slots__ = ("_indirect", "_reads", "_results", "_writes", "commands", "unread")

    def __init__(
        self,
        commands: Sequence[Command] = (),
        reads: Sequence[str] | None = None,
        writes: Sequence[Write] | None = None,
    ) -> None:
        self.commands = commands
        self._reads = reads
        self._writes = writes
        self._indirect: Sequence[Command] | None = None
        self._results: dict[object, Any] = {}
        self.unread = ""  # why `indirect_commands` is not complete, once it has been asked for

    def once(self, work: Callable[[Effects], Result]) -> Result:
        """What `work` makes of the call. It is worked out once, however many hooks ask."""
        if work not in self._results:
            self._results[work] = work(self)
        result: Result = self._results[work]
        return result

    @property
    def indirect_commands(self) -> Sequence[Command]:
        if self._indirect is None:
            self._indirect = ()
            if any(map(reader_for, self.commands)):
                from hookfw.shell.indirect.follower import indirect_commands

                self._indirect, self.unread = indirect_commands(self.commands)
        return self._indirect

    @property
    def reads(self) -> Sequence[str]:
        if self._reads is None:
            self._reads = list({path: 0 for command in self.commands for path in command.reads})
        return self._reads

    @property
    def writes(self) -> Sequence[Write]:
        if self._writes is None:
            self._writes = [write for command in self.commands for write in command.writes]
        return self._writes


def effects_of(tool_name: str, tool_input: JsonObject, cwd: str, branch: str | None) -> Effects:
    """Raises `TooComplex` for a command past the limits."""
    if tool_name == "Bash":
        from hookfw.shell.evaluate.walker import commands_of

        return Effects(commands_of(_text(tool_input, "command") or "", cwd, branch))
    if tool_name in _WRITING_TOOLS:
        return Effects(writes=_tool_writes(tool_input, cwd, *_WRITING_TOOLS[tool_name]))
    words = _tool_reads(tool_name, tool_input)
    return Effects(reads=[path for word in words for path in _files(cwd, word)])


def _text(fields: object, key: str) -> str | None:
    value = fields.get(key) if isinstance(fields, dict) else None
    return value if isinstance(value, str) else None


def _files(cwd: str, word: str) -> list[str]:
    return Disk().files(cwd, _with_home(word))


def _with_home(word: str) -> str:
    return os.path.expanduser("~") + word[1:] if word.partition("/")[0] == "~" else word


def _tool_writes(tool_input: JsonObject, cwd: str, path_key: str, content_key: str) -> list[Write]:
    edits = tool_input.get("edits") if isinstance(tool_input, dict) else None
    texts = [_text(edit, content_key) for edit in (edits if isinstance(edits, list) else [])]
    content = "\n".join(filter(None, texts)) if texts else _text(tool_input, content_key)
    deleted = isinstance(tool_input, dict) and tool_input.get("deleted") is True  # by a patch
    paths = _files(cwd, _text(tool_input, path_key) or "")
    return [Write(path, (content or None) if deleted else content, deleted) for path in paths]


def _tool_reads(tool_name: str, tool_input: JsonObject) -> list[str]:
    folder = _text(tool_input, "path") or "."
    if tool_name == "Read":
        return [_text(tool_input, "file_path") or ""]
    if tool_name == "Grep":
        glob = _text(tool_input, "glob") or "!"
        return [folder] if glob[0] == "!" else [folder, f"{folder}/{glob}"]
    if tool_name == "Glob":
        pattern = _with_home(_text(tool_input, "pattern") or "")
        for wildcard in "*?[{":
            pattern = pattern.partition(wildcard)[0]
        return [os.path.join(folder, os.path.dirname(pattern))]
    return []
