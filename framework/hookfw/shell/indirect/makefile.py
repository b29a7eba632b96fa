"""Reading a makefile into its variables and rules."""

from __future__ import annotations

import os

from hookfw.shell.indirect.make_variables import Variables, split_arguments
from hookfw.shell.indirect.scripts import ScriptFiles, continued_lines

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

_CONDITIONS = ("ifeq", "ifneq", "ifdef", "ifndef")
_MODIFIERS = ("export ", "override ", "private ")


class Rule:
    """`recipe` has each line's file, number and text, and whether it is certain to be there."""

    def __init__(self) -> None:
        self.prerequisites: list[str] = []
        self.recipe: list[tuple[str, int, str, bool]] = []
        self.assignments: list[tuple[str, str, str]] = []


class Makefile:
    def __init__(self, variables: Variables, files: ScriptFiles) -> None:
        self.variables = variables
        self.rules: dict[str, Rule] = {}
        self.first_target = ""
        self._files = files
        self._included: set[str] = set()
        self._current: list[Rule] = []  # the rules that a recipe line would belong to
        self._replaces_recipe = False
        # For each open conditional, whether each arm so far holds. None is not known.
        self._conditionals: list[list[bool | None]] = []
        self._applies: bool | None = True

    def read(self, word: str) -> None:
        path = os.path.normpath(os.path.join(self.variables.folder, word))
        if path in self._included:
            return
        self._included.add(path)
        self.variables.assign("MAKEFILE_LIST", "+", word)
        lines = continued_lines(self._files.read(path) or "")
        for number, line in lines:
            if line.startswith("\t") and self._current:
                self._add_to_recipe(path, number, line[1:].replace("\n\t", "\n"))
            elif text := _plain(line):
                self._statement(text, path, number, lines)

    def _statement(
        self, text: str, path: str, number: int, lines: Iterator[tuple[int, str]]
    ) -> None:
        while text.startswith(_MODIFIERS):
            text = text.partition(" ")[2].lstrip()
        keyword, _, rest = text.partition(" ")
        if keyword in (*_CONDITIONS, "else", "endif"):
            self._conditional(keyword, rest.strip())
        elif keyword == "define":
            body = []
            while (line := next(lines, (0, "endef"))[1]).strip() != "endef":
                body.append(line.strip().lstrip("@"))
            self._assign(rest.strip(" :="), "", "\n".join(body))
        elif self._applies is False:
            return
        elif keyword in ("include", "-include", "sinclude"):
            for word in self.variables.expand(rest).split() if self._applies else ():
                self.read(word)
        elif assignment := _assignment(text):
            self._assign(*assignment)
        elif ":" in text and not text.startswith(("$(error", "$(info", "$(warning", "$(eval")):
            self._rule(text, path, number)

    def _assign(self, name: str, operator: str, value: str) -> None:
        self._current = []
        if self._applies is not False:
            self.variables.assign(name, operator, value, certain=bool(self._applies))

    def _rule(self, text: str, path: str, number: int) -> None:
        left, _, right = text.partition(":")
        targets = self.variables.expand(left).split()
        self._current = [self.rules.setdefault(target, Rule()) for target in targets]
        self._replaces_recipe = not right.startswith(":")
        right, _, inline = right.lstrip(":").partition(";")
        if assignment := _assignment(right.strip().removeprefix("export ")):
            for rule in self._current:
                rule.assignments.append(assignment)
            return
        goals = (name for name in targets if name[0] != "." and "%" not in name)
        self.first_target = self.first_target or next(goals, "")
        prerequisites = self.variables.expand(right).split() if self._applies else []
        for rule in self._current:
            rule.prerequisites += prerequisites
        if inline:
            self._add_to_recipe(path, number, inline)

    def _add_to_recipe(self, path: str, number: int, text: str) -> None:
        if self._applies is False:
            return
        for rule in self._current:
            if self._replaces_recipe:
                rule.recipe = []
            rule.recipe.append((path, number, text, bool(self._applies)))
        self._replaces_recipe = False

    def _conditional(self, keyword: str, rest: str) -> None:
        if keyword in _CONDITIONS:
            self._conditionals.append([self._holds(keyword, rest)])
        elif keyword == "endif":
            del self._conditionals[-1:]
        elif self._conditionals:
            keyword, _, rest = rest.partition(" ")
            self._conditionals[-1].append(self._holds(keyword, rest.strip()) if keyword else True)
        needs = [arms[-1] for arms in self._conditionals]
        needs += [
            arm if arm is None else not arm for arms in self._conditionals for arm in arms[:-1]
        ]
        self._applies = False if False in needs else None if None in needs else True

    def _holds(self, keyword: str, text: str) -> bool | None:
        if keyword in ("ifdef", "ifndef"):
            return self.variables.is_defined(text) == (keyword == "ifdef")
        sides = split_arguments(text[1:-1]) if text.startswith("(") else text.split()
        values = [self.variables.expand(side, unset_is_empty=True).strip(" '\"") for side in sides]
        if len(values) != 2 or "$" in values[0] + values[1]:
            return None
        return (values[0] == values[1]) == (keyword == "ifeq")


def _plain(line: str) -> str:
    """A line outside a recipe, without its comment, continuations and tabs."""
    return line.replace("\\\n", " ").partition("#")[0].replace("\t", " ").strip()


def _assignment(text: str) -> tuple[str, str, str] | None:
    """The name, what stands before the `=`, and the value."""
    left, equals, value = text.partition("=")
    name = left.rstrip(":?+!")
    if not equals or ":" in name or len(name.split()) != 1:
        return None
    return name.strip(), left[len(name) :], value.strip()
