"""The builtins that change the shell itself: its folder and its variables."""

from __future__ import annotations

from hookfw.shell.paths import moved
from hookfw.shell.syntax.tree import is_name
from hookfw.shell.values import derived, unknown

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from hookfw.shell.command import Command
    from hookfw.shell.evaluate.state import ShellState

MAX_STACK = 64


def _cd(command: Command, state: ShellState) -> None:
    folder = (command.operands or state.get("HOME") or [unknown("$HOME")])[0]
    if folder == "-":
        folder = (state.get("OLDPWD") or [unknown("$OLDPWD")])[0]
    state.move(moved(state.cwd, folder))


def _pushd(command: Command, state: ShellState) -> None:
    stack = state.get("DIRSTACK") or []
    state.set("DIRSTACK", [state.cwd, *stack[:MAX_STACK]])
    state.move(moved(state.cwd, (command.operands or stack or ["."])[0]))


def _popd(command: Command, state: ShellState) -> None:
    stack = state.get("DIRSTACK") or [unknown("$DIRSTACK")]
    state.set("DIRSTACK", stack[1:MAX_STACK])
    state.move(moved(state.cwd, stack[0]))


def _read(command: Command, state: ShellState) -> None:
    stdin = command._stdin
    names = [name for name in (*command.operands, *command.values("-a")) if is_name(name)]
    for name in names or ["REPLY"]:
        state.set(name, [unknown("$" + name, stdin.sources)])
    if len(names) == 1 and command.program == "read" and len(stdin.names) == 1:
        state.set(names[0], [stdin.names[0]])
    elif len(names) == 1 and stdin.text and len(stdin.text) < 256 and len(stdin.text.split()) == 1:
        state.set(names[0], [derived(stdin.text.strip(), stdin.text)])


def _unset(command: Command, state: ShellState) -> None:
    for name in filter(is_name, command.operands):
        state.set(name, None)


def _set(command: Command, state: ShellState) -> None:
    if command.argv[1:2] == ["--"]:
        state.set("@", command._words[2:])


def _shift(command: Command, state: ShellState) -> None:
    arguments = state.get("@")
    count = (command.operands or ["1"])[0][:9]
    known = arguments and count.isdecimal() and len(arguments) <= MAX_STACK
    state.set("@", arguments[int(count) :] if arguments and known else None)


def _printf(command: Command, state: ShellState) -> None:
    if command.argv[1:2] == ["-v"] and command.argv[2:] and is_name(command.argv[2]):
        state.set(command.argv[2], None)


BUILTINS: dict[str, Callable[[Command, ShellState], None]] = {
    "cd": _cd,
    "pushd": _pushd,
    "popd": _popd,
    "read": _read,
    "mapfile": _read,
    "readarray": _read,
    "unset": _unset,
    "set": _set,
    "shift": _shift,
    "printf": _printf,
}
