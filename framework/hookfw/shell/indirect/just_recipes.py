"""The recipes that `just` would run, with their dependencies."""

from __future__ import annotations

from hookfw.shell.indirect.justfile import Justfile, Recipe, grouped, tokens
from hookfw.shell.indirect.scripts import Script, ScriptFiles, is_shell_script
from hookfw.shell.limits import TooComplex
from hookfw.shell.values import is_unknown

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from hookfw.shell.command import Command

MAX_RECIPES = 500
_NAMES = ("justfile", "Justfile", ".justfile", "JUSTFILE")
# With any other option, such as --list or --dry-run, it is taken to run nothing.
_RUNNING_OPTIONS = "-f --justfile -d --working-directory -q --quiet -v --verbose --yes --unstable"


def scripts_of(command: Command, files: ScriptFiles) -> Iterator[Script]:
    folder = command.path(".")
    if not folder or not command._arguments.names <= set(_RUNNING_OPTIONS.split()):
        return
    named = command.values("-f", "--justfile")
    if not (path := command.path(named[-1]) if named else files.nearest(folder, _NAMES)):
        return
    justfile = Justfile(path, files)
    words = ["${argument}" if is_unknown(word) else word for word in command.operands]
    while words and "=" in words[0]:
        name, _, justfile.overrides[name] = words.pop(0).partition("=")
    run = _Run(command, justfile)
    words = words or list(justfile.recipes)[:1]
    while words and (recipe := justfile.recipes.get(justfile.aliases.get(words[0], words[0]))):
        end = len(words) if recipe.is_variadic else 1 + len(recipe.parameters)
        yield from run.recipe(recipe, words[1:end])
        words = words[end:]


class _Run:
    def __init__(self, command: Command, justfile: Justfile) -> None:
        self._command = command
        self._justfile = justfile
        self._done: set[tuple[str, ...]] = set()
        self._is_confirmed = True

    def recipe(self, recipe: Recipe, words: list[str]) -> Iterator[Script]:
        if (recipe.name, *words) in self._done:
            return
        if len(self._done) > MAX_RECIPES:
            raise TooComplex(f"there are more than {MAX_RECIPES} recipes")
        self._done.add((recipe.name, *words))
        self._is_confirmed &= "confirm" not in recipe.attributes or self._command.has("--yes")
        arguments: dict[str, str] = {}
        for index, (name, default) in enumerate(recipe.parameters.items()):
            given = words[index : None if index == len(recipe.parameters) - 1 else index + 1]
            if not (given or default or recipe.is_variadic):
                return  # just refuses to start
            arguments[name] = " ".join(given) or self._justfile.value(default, arguments)
        needs = grouped(recipe.needs)
        for need in needs if ["&&"] in needs else [*needs, ["&&"]]:
            name, *given = need[1:-1] or need
            if name == "&&":  # its own lines stand between the two kinds of dependency
                yield from self._lines(recipe, arguments)
            elif name in self._justfile.recipes:
                values = [self._justfile.value(item, arguments) for item in grouped(given)]
                yield from self.recipe(self._justfile.recipes[name], values)

    def _lines(self, recipe: Recipe, arguments: dict[str, str]) -> Iterator[Script]:
        lines = [(number, self._filled(line.strip(), arguments)) for number, line in recipe.body]
        if lines and (lines[0][1].startswith("#!") or "script" in recipe.attributes):
            text = "\n".join(line for _, line in lines)
            lines = [(lines[0][0], text)] if is_shell_script(text) else []
        given = self._command.values("-d", "--working-directory")
        folder = self._command.path(given[-1]) if given else self._justfile.folder
        if "no-cd" in recipe.attributes:
            folder = self._command.path(".")
        is_moved = "working-directory" in (*recipe.attributes, *self._justfile.variables)
        for number, line in lines if folder else ():
            code = line.lstrip("@-")
            script = Script(code, folder or "", recipe.path, number, f"recipe {recipe.name}")
            script.certain = self._is_confirmed and not is_moved
            script.may_fail = "-" in line.removesuffix(code)
            yield script

    def _filled(self, line: str, arguments: dict[str, str]) -> str:
        text, *rest = line.split("{{")
        for piece in rest:
            expression, _, after = piece.partition("}}")
            text += self._justfile.value(tokens(expression), arguments) + after
        return text
