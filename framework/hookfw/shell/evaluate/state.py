"""One shell's variables and working directory."""

from __future__ import annotations

import os

from hookfw.shell.values import joined

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence

    Mark = tuple[int, dict[str, str]]

MAX_EXPORTS = 64  # each command keeps a copy of them
MAX_OTHER_VALUES = 4


class ShellState:
    """A variable is a list of its elements, or missing if unknown. `$PWD` is kept as `.`, so
    that an assignment cannot move the shell, and the positional parameters as `$0` and `@`.
    `a|` lists the values that `a` would have after another branch of a condition.

    Changes are journalled, so leaving a subshell costs only what it changed.
    """

    __slots__ = ("_journal", "_variables", "env")

    def __init__(self, cwd: str, env: dict[str, str]) -> None:
        self.env = env
        self._variables = {"HOME": [os.path.expanduser("~")]}
        if temp := os.environ.get("TMPDIR"):
            self._variables["TMPDIR"] = [temp]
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
        if name + "|" in self._variables:
            self.set(name + "|", None)

    def other_values(self, name: str) -> Sequence[str]:
        return self._variables.get(name + "|", ())

    def add_other_values(self, values: Iterable[tuple[str, list[str] | None]]) -> None:
        """Takes what `changes_since` or `replaced_since` gave."""
        for key, elements in values:
            name = key.removesuffix("|")
            if not elements or not name.isidentifier() or (name == key and len(elements) > 1):
                continue
            others = dict.fromkeys([*self.other_values(name), *elements])
            kept = [value for value in others if [value] != self.get(name)]
            self.set(name + "|", kept[:MAX_OTHER_VALUES])

    def changes_since(self, mark: Mark) -> list[tuple[str, list[str] | None]]:
        return [(name, self.get(name)) for name in dict(self._journal[mark[0] :])]

    def replaced_since(self, mark: Mark) -> list[tuple[str, list[str] | None]]:
        return list(dict(reversed(self._journal[mark[0] :])).items())

    def assign(self, name: str, elements: list[str], export: bool = False) -> None:
        """Set a variable as the user's command does, for child processes too if they see it."""
        self.set(name, elements)
        if export or name in self.env or (name.isupper() and name in os.environ):
            self.env = with_variable(self.env, name, joined(elements, " "))

    def mark(self) -> Mark:
        return len(self._journal), self.env

    def undo(self, mark: Mark) -> None:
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
