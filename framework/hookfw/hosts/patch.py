"""The `apply_patch` tool of OpenAI's models, as the Write and Edit calls that would do the same."""

from __future__ import annotations

import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import TypeAlias

    from hookfw.api.event import Event
    from hookfw.base.json_types import JsonObject

    Call: TypeAlias = tuple[str, JsonObject]

PROGRAMS = ("apply_patch", "applypatch")
_ADD, _UPDATE, _DELETE = "*** Add File: ", "*** Update File: ", "*** Delete File: "
_MOVE = "*** Move to: "


def parts(event: Event, patch: str) -> list[Event]:
    """A patch in which no file can be found is an Edit with no path, which the user is told of."""
    calls = list(calls_in(patch, event.cwd)) or [("Edit", {})]
    return [event.as_call(tool, tool_input, "apply_patch") for tool, tool_input in calls]


def calls_in(patch: str, cwd: str) -> Iterator[Call]:
    """A call for each file of the patch. Whether the patch is valid is for the host to say."""
    for header, lines in _sections(patch):
        path = _path(header, cwd)
        if header.startswith(_ADD):
            yield "Write", {"file_path": path, "content": _marked(lines, "+")}
            continue
        moves = [_path(line, cwd) for line in map(str.rstrip, lines) if line.startswith(_MOVE)]
        if moves or header.startswith(_DELETE):
            yield "Edit", {"file_path": path, "old_string": "", "new_string": "", "deleted": True}
        if header.startswith(_UPDATE):
            change = {"old_string": _marked(lines, "-"), "new_string": _marked(lines, "+")}
            yield "Edit", {"file_path": moves[0] if moves else path, **change}


def calls_in_command(event: Event) -> Iterator[Call]:
    """The calls for each patch that a shell command gives to the `apply_patch` program."""
    from hookfw.shell.limits import TooComplex

    try:
        commands = [command for command in event.effects.commands if command.program in PROGRAMS]
    except TooComplex:
        yield from calls_in(event.tool_input["command"], event.cwd)
        return
    unread = set()
    for command in commands:
        patch = command.argv[1] if command.argv[1:] else command.stdin
        if patch is None:
            unread.add(command.cwd)
        yield from calls_in(patch or "", command.cwd)
    for cwd in sorted(unread)[:10]:  # a variable hides the text, but the headers may still show
        yield from calls_in(event.tool_input["command"], cwd)


def _sections(patch: str) -> list[tuple[str, list[str]]]:
    sections: list[tuple[str, list[str]]] = [("", [])]
    for line in patch.replace("\r\n", "\n").split("\n"):
        # Codex allows space before a header, except in an update, where it marks a kept line.
        header = line.rstrip() if sections[-1][0].startswith(_UPDATE) else line.strip()
        if header.startswith((_ADD, _UPDATE, _DELETE)):
            sections.append((header, []))
        else:
            sections[-1][1].append(line)
    return sections[1:]


def _path(header: str, cwd: str) -> str:
    name = header.partition(": ")[2].replace("\t", "").replace("\r", "")  # as Codex drops them
    return os.path.normpath(os.path.join(cwd, name))


def _marked(lines: list[str], mark: str) -> str:
    return "".join(f"{line[1:]}\n" for line in lines if line.startswith(mark))
