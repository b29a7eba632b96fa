"""Reading a justfile into its variables and recipes."""

from __future__ import annotations

import os
import re
import sys

from hookfw.shell.indirect.scripts import ScriptFiles, continued_lines

MAX_VALUE = 4096
_TOKEN = re.compile(r"""'[^']*'|"(?:\\.|[^"\\])*"|`[^`]*`|[\w-]+|:=|&&|#.*|\S""")
_SYSTEMS = {"linux", "macos", "unix", "windows", "openbsd"}
_THIS_SYSTEM = {"unix", "macos" if sys.platform == "darwin" else "linux"}


class Recipe:
    """`parameters` maps a name to its default's tokens. `needs` has what follows the colon."""

    def __init__(self, path: str, header: list[str], attributes: set[str]) -> None:
        self.path = path
        self.attributes = attributes
        self.body: list[tuple[int, str]] = []
        colon = header.index(":")
        self.name, self.needs = header[0], header[colon + 1 :]
        self.parameters: dict[str, list[str]] = {}
        self.is_variadic = bool({"*", "+"}.intersection(header[:colon]))
        name = ""
        for item in grouped(header[1:colon]):
            if name:
                self.parameters[name], name = item, ""
            elif item == ["="]:
                name = next(reversed(self.parameters), "")
            elif item[0] not in ("*", "+", "$"):
                self.parameters[item[0]] = []


class Justfile:
    def __init__(self, path: str, files: ScriptFiles) -> None:
        self.folder = os.path.dirname(path)
        self.recipes: dict[str, Recipe] = {}
        self.aliases: dict[str, str] = {}
        self.variables: dict[str, list[str]] = {}
        self.overrides: dict[str, str] = {}
        self._known: dict[str, str] = {}
        self._read(path, files, set())

    def _read(self, path: str, files: ScriptFiles, seen: set[str]) -> None:
        seen.add(path)
        recipe, attributes = None, set[str]()
        for number, line in continued_lines(files.read(path) or ""):
            if line[:1] in ("", " ", "\t"):
                if recipe:
                    recipe.body.append((number, line))
                continue
            words = [word for word in tokens(line.lstrip("@")) if word[0] not in "#\\"]
            recipe = None
            if words[:1] == ["["]:
                attributes.update(words)
                continue
            if ":=" in words[1:3]:
                split = words.index(":=")
                if words[0] == "alias":
                    self.aliases[words[1]] = words[-1]
                self.variables[words[split - 1]] = words[split + 1 :]
            elif ":" in words[1:]:
                recipe = Recipe(path, words, attributes)
                if attributes & _THIS_SYSTEM or not attributes & _SYSTEMS:
                    self.recipes[recipe.name] = recipe
            elif words[:1] == ["import"]:
                other = os.path.normpath(os.path.join(os.path.dirname(path), words[-1][1:-1]))
                if other not in seen:
                    self._read(other, files, seen)
            attributes = set() if words else attributes

    def value(self, expression: list[str], arguments: dict[str, str]) -> str:
        """Strings, names, `+` and `/`. Anything else becomes shell whose value is not known."""
        text = ""
        if "if" in expression:
            return "${unknown}"
        items = grouped(expression)
        for item, following in zip(items, [*items[1:], [""]], strict=False):
            word = item[0]
            if word[0] in "'\"":
                text += word[1:-1]
            elif word[0] == "`":
                text += f"$({word[1:-1]} )"
            elif word in ("/", "+"):
                text += word.strip("+")
            elif following[0] == "(":
                return text + self._function(word, items[items.index(item) + 1 :], arguments)
            elif word == "(":
                text += self.value(item[1:-1], arguments)
            else:
                text += arguments[word] if word in arguments else self._variable(word)
        return text if len(text) <= MAX_VALUE else "${unknown}"

    def _function(self, name: str, rest: list[list[str]], arguments: dict[str, str]) -> str:
        """A call, whose brackets come first in `rest`, and all that follows it."""
        given, result = rest[0][1:-1], "${" + name + "}"
        if name in ("justfile_directory", "justfile_dir"):
            result = self.folder
        elif name in ("home_directory", "home_dir"):
            result = "${HOME}"
        elif name in ("env", "env_var", "env_var_or_default") and given:
            default = self.value(given[2:], arguments)
            result = "${" + given[0][1:-1] + (default and ":-" + default) + "}"
        return result + self.value([word for item in rest[1:] for word in item], arguments)

    def _variable(self, name: str) -> str:
        if name not in self._known:
            self._known[name] = "${unknown}"  # also what it is inside its own value
            if name in self.variables:
                self._known[name] = self.value(self.variables[name], {})
        return self.overrides.get(name, self._known[name])


def tokens(text: str) -> list[str]:
    return _TOKEN.findall(text[:MAX_VALUE])


def grouped(words: list[str]) -> list[list[str]]:
    """Each token alone, except that brackets stay together with what they hold."""
    items: list[list[str]] = []
    depth = 0
    for word in words:
        items[-1].append(word) if depth > 0 else items.append([word])
        depth += (word == "(") - (word == ")")
    return items
