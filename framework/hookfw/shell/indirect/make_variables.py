"""Make's variables. What cannot be worked out becomes shell that the shell model cannot know."""

from __future__ import annotations

import os

from hookfw.shell.limits import TooComplex

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

MAX_WORK = 2_000_000  # characters that one makefile's expansions may yield
ERROR = "\nexit 2\n"  # what `$(error ...)` comes to
_UNKNOWN = "${unknown}"
_TEXT_FUNCTIONS: dict[str, Callable[..., str]] = {
    "strip": lambda text: " ".join(text.split()),
    "firstword": lambda text: "".join(text.split()[:1]),
    "lastword": lambda text: "".join(text.split()[-1:]),
    "dir": lambda text: " ".join((os.path.dirname(w) or ".") + "/" for w in text.split()),
    "notdir": lambda text: " ".join(map(os.path.basename, text.split())),
    "addprefix": lambda prefix, text: " ".join(prefix + word for word in text.split()),
    "addsuffix": lambda suffix, text: " ".join(word + suffix for word in text.split()),
    "if": lambda condition, then, otherwise="": then if condition.strip() else otherwise,
}


class Variables:
    """Values are kept unexpanded. Those from the command line win over the makefile's."""

    def __init__(self, folder: str, env: dict[str, str], overrides: dict[str, str]) -> None:
        self.folder = folder
        self.overrides = overrides
        self.values = {"HOME": os.path.expanduser("~"), "RM": "rm -f", **env, "MAKE": "make"}
        self.values |= {"CURDIR": folder, "PWD": folder, **overrides}
        self._expanding: list[str] = []
        self._work = 0

    def is_defined(self, name: str) -> bool:
        return name in self.values or name in os.environ

    def assign(self, name: str, operator: str, value: str, certain: bool = True) -> None:
        if name in self.overrides or (operator == "?" and self.is_defined(name)):
            return
        if not certain or operator == "!":
            value = "$${" + name + "}"
        elif operator == "+":
            value = f"{self.values.get(name, '')} {value}".lstrip()
        elif operator.startswith(":"):
            value = self.expand(value).replace("$", "$$")
        self.values[name] = value

    def expand(self, text: str, unset_is_empty: bool = False) -> str:
        """The environment may supply a variable that is not set, so that stays as `${name}`."""
        pieces, position = [], 0
        while (start := text.find("$", position)) >= 0:
            pieces.append(text[position:start])
            opener = text[start + 1 : start + 2]
            if opener in ("(", "{"):
                position = _closing(text, start + 1) + 1
                pieces.append(self._reference(text[start + 2 : position - 1], unset_is_empty))
            else:
                position = start + 2
                pieces.append("$" if opener == "$" else self._reference(opener, unset_is_empty))
        result = "".join(pieces) + text[position:]
        self._work += len(result) + len(text) + 20
        if self._work > MAX_WORK:
            raise TooComplex("the makefile expands to many times its size")
        return result

    def _reference(self, text: str, unset_is_empty: bool) -> str:
        function, space, rest = text.partition(" ")
        if space:
            arguments = [rest] if function == "shell" else split_arguments(rest)
            expanded = [self.expand(argument, unset_is_empty) for argument in arguments]
            return self._call(function, expanded)
        name = self.expand(text, unset_is_empty) if "$" in text else text
        if name not in self.values or name in self._expanding:
            is_empty = unset_is_empty and name.isidentifier() and not self.is_defined(name)
            return "" if is_empty else "${" + name + "}" if name.isidentifier() else _UNKNOWN
        self._expanding.append(name)
        value = self.expand(self.values[name], unset_is_empty)
        self._expanding.pop()
        return value

    def _call(self, function: str, arguments: list[str]) -> str:
        first = arguments[0]
        if function == "shell":
            return f"$({first} )"
        if function in ("error", "info", "warning"):
            return ERROR if function == "error" else ""
        if function == "call":
            outer = self.values
            numbered = {str(n): word.replace("$", "$$") for n, word in enumerate(arguments)}
            self.values = outer | numbered
            result = self._reference(first.strip(), False)
            self.values = outer
            return result
        if "$" in first:
            return _UNKNOWN
        if function in ("abspath", "realpath", "wildcard"):
            paths = [os.path.normpath(os.path.join(self.folder, word)) for word in first.split()]
            if function == "wildcard" and "*" in first:
                return _UNKNOWN
            return " ".join(p for p in paths if function == "abspath" or os.path.exists(p))
        try:
            return _TEXT_FUNCTIONS[function](*arguments)
        except (KeyError, TypeError):
            return _UNKNOWN


def _closing(text: str, start: int) -> int:
    """The offset of the bracket that closes the one at `start`, or else the text's length."""
    opener = text[start]
    closer, depth, position = ")" if opener == "(" else "}", 0, start
    while (end := text.find(closer, position)) >= 0:
        depth += text.count(opener, position, end) - 1
        if not depth:
            return end
        position = end + 1
    return len(text)


def split_arguments(text: str) -> list[str]:
    """Split at the commas that are outside brackets."""
    arguments: list[list[str]] = []
    depth = 0
    for piece in text.split(","):
        arguments[-1].append(piece) if depth > 0 else arguments.append([piece])
        depth += piece.count("(") + piece.count("{") - piece.count(")") - piece.count("}")
    return [",".join(pieces) for pieces in arguments]
