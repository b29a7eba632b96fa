"""One shell's variables and working directory."""

from __future__ import annotations

import os

from hookfw.shell.values import joined

MAX_EXPORTS = 64  # each command keeps a copy of them


class Scope:
    """A variable is a list of its elements, or missing if unknown. `$PWD` is kept as `.`, so
    that an assignment cannot move the shell, and the positional parameters as `$0` and `@`.

    Changes are journalled, so leaving a subshell costs only what it changed.
    """

    __slots__ = ("_journal", "_variables", "env")

    def __init__(self, cwd: str, env: dict[str, str]) -> None:
        self.env = env
        self._variables = {"HOME": [os.path.expanduser("~")]}
        for name, value in env.items():
            self._variables[name] = [value]
        self._variables["."] = self._variables["PWD"] = [cwd]
        self._journal: list[tuple[str, list[str] | None]] = []

    @property
    def cwd(self) -> str:
        return self._variables["."][0]

    def move(self, cwd: str) -> None:
        self.set("OLDPWD", [self.cwd])
        self.set(".", [cwd])
        self.set("PWD", [cwd])

    def get(self, name: str) -> list[str] | None:
        return self._variables.get(name)

    def set(self, name: str, elements: list[str] | None) -> None:
        self._journal.append((name, self._variables.get(name)))
        self._store(name, elements)

    def assign(self, name: str, elements: list[str], export: bool = False) -> None:
        """Set a variable as the user's command does, for child processes too if they see it."""
        self.set(name, elements)
        if export or name in self.env or (name.isupper() and name in os.environ):
            self.env = with_variable(self.env, name, joined(elements, " "))

    def mark(self) -> tuple[int, dict[str, str]]:
        return len(self._journal), self.env

    def undo(self, mark: tuple[int, dict[str, str]]) -> None:
        length, self.env = mark
        while len(self._journal) > length:
            self._store(*self._journal.pop())

    def _store(self, name: str, elements: list[str] | None) -> None:
        if elements is None:
            self._variables.pop(name, None)
        else:
            self._variables[name] = elements


def with_variable(env: dict[str, str], name: str, value: str) -> dict[str, str]:
    return {**env, name: value} if len(env) < MAX_EXPORTS or name in env else env
