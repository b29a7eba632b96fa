"""The builtins that change the shell itself: its folder and its variables."""

from __future__ import annotations

from hookfw.shell.paths import moved
from hookfw.shell.syntax.tree import is_name
from hookfw.shell.values import derived, unknown

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from hookfw.shell.command import Command
    from hookfw.shell.evaluate.state import Scope

MAX_STACK = 64


def _cd(command: Command, scope: Scope) -> None:
    folder = (command.operands or scope.get("HOME") or [unknown("$HOME")])[0]
    if folder == "-":
        folder = (scope.get("OLDPWD") or [unknown("$OLDPWD")])[0]
    scope.move(moved(scope.cwd, folder))


def _pushd(command: Command, scope: Scope) -> None:
    stack = scope.get("DIRSTACK") or []
    scope.set("DIRSTACK", [scope.cwd, *stack[:MAX_STACK]])
    scope.move(moved(scope.cwd, (command.operands or stack or ["."])[0]))


def _popd(command: Command, scope: Scope) -> None:
    stack = scope.get("DIRSTACK") or [unknown("$DIRSTACK")]
    scope.set("DIRSTACK", stack[1:MAX_STACK])
    scope.move(moved(scope.cwd, stack[0]))


def _read(command: Command, scope: Scope) -> None:
    stdin = command._stdin
    names = [name for name in (*command.operands, *command.values("-a")) if is_name(name)]
    for name in names or ["REPLY"]:
        scope.set(name, [unknown("$" + name, stdin.sources)])
    if len(names) == 1 and command.program == "read" and len(stdin.names) == 1:
        scope.set(names[0], [stdin.names[0]])
    elif len(names) == 1 and stdin.text and len(stdin.text) < 256 and len(stdin.text.split()) == 1:
        scope.set(names[0], [derived(stdin.text.strip(), stdin.text)])


def _unset(command: Command, scope: Scope) -> None:
    for name in filter(is_name, command.operands):
        scope.set(name, None)


def _set(command: Command, scope: Scope) -> None:
    if command.argv[1:2] == ["--"]:
        scope.set("@", command._words[2:])


def _shift(command: Command, scope: Scope) -> None:
    arguments = scope.get("@")
    count = (command.operands or ["1"])[0][:9]
    known = arguments and count.isdecimal() and len(arguments) <= MAX_STACK
    scope.set("@", arguments[int(count) :] if arguments and known else None)


def _printf(command: Command, scope: Scope) -> None:
    if command.argv[1:2] == ["-v"] and command.argv[2:] and is_name(command.argv[2]):
        scope.set(command.argv[2], None)


BUILTINS: dict[str, Callable[[Command, Scope], None]] = {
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
