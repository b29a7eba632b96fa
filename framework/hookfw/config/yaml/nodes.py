"""A YAML document as a tree that remembers where each value is and how it was typed."""

import math
import re
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from hookfw.base.errors import HookfwError, Place
from hookfw.base.text import one_line
from hookfw.config.urls import public_url

BOM = "\ufeff"

# YAML 1.2's core schema, less what JSON cannot hold. Dates are text.
_CONSTANTS = {
    **dict.fromkeys(("", "~", "null", "Null", "NULL")),
    **dict.fromkeys(("true", "True", "TRUE"), True),
    **dict.fromkeys(("false", "False", "FALSE"), False),
}
_ODD_SPACE = re.compile("[\xa0\u2000-\u200b\u202f\u3000]")
_INTEGER = re.compile(r"[-+]?[0-9]{1,100}")
_PREFIXED_INTEGER = re.compile(r"0o[0-7]{1,100}|0x[0-9a-fA-F]{1,100}")
_FLOAT = re.compile(r"[-+]?(\.[0-9]+|[0-9]+(\.[0-9]*)?)([eE][-+]?[0-9]+)?")


class TypedNumber:
    """A number that keeps its spelling, in case it was meant as text: `1.10`, `0123`."""

    text: str


class _TypedInt(TypedNumber, int):
    pass


class _TypedFloat(TypedNumber, float):
    pass


@dataclass
class File:
    path: str
    text: str

    @cached_property
    def _lines(self) -> list[str]:
        return re.split(r"\r\n|\r|\n", public_url(self.text.removeprefix(BOM)))

    def place(self, line: int) -> Place:
        line = min(line, len(self._lines))
        return Place(self.path, line, self._lines[line - 1])


@dataclass(kw_only=True)
class Node:
    """`start` and `end` count characters. An alias has its own span, and its anchor's children."""

    file: File = field(repr=False)
    line: int
    start: int
    end: int
    is_alias: bool = False

    @property
    def place(self) -> Place:
        return self.file.place(self.line)

    @property
    def is_null(self) -> bool:
        return isinstance(self, Scalar) and self.data() is None

    def error(self, message: str, hint: str = "") -> HookfwError:
        return HookfwError(message, self.place, hint)

    def data(self, keep_spelling: bool = False) -> Any:
        """The value as JSON data. With `keep_spelling`, numbers are `TypedNumber`s."""
        raise NotImplementedError


@dataclass(kw_only=True)
class Scalar(Node):
    text: str
    style: str = ""  # a quote, `|` or `>`; empty when plain
    is_text: bool = False

    def data(self, keep_spelling: bool = False) -> Any:
        if self.is_text:
            return self.text
        if self.text in _CONSTANTS:
            return _CONSTANTS[self.text]
        number = _number(self.text)
        if number is None:
            return self.text
        if not keep_spelling:
            return number
        typed = _TypedInt(number) if isinstance(number, int) else _TypedFloat(number)
        typed.text = self.text
        return typed


@dataclass(kw_only=True)
class Sequence(Node):
    flow: bool
    items: list[Node] = field(default_factory=list)

    def data(self, keep_spelling: bool = False) -> Any:
        return [item.data(keep_spelling) for item in self.items]


@dataclass(kw_only=True)
class Mapping(Node):
    """`written` has the pairs as they stand in the file, `pairs` has `<<` merges applied."""

    flow: bool
    written: dict[str, tuple[Scalar, Node]] = field(default_factory=dict)
    pairs: dict[str, tuple[Scalar, Node]] = field(default_factory=dict)

    def get(self, name: str) -> Node | None:
        return self.pairs[name][1] if name in self.pairs else None

    def data(self, keep_spelling: bool = False) -> Any:
        return {name: value.data(keep_spelling) for name, (_, value) in self.pairs.items()}


def quoted(text: str) -> str:
    """A user's value as a message shows it."""
    return f"`{one_line(public_url(text), 80)}`"


def odd_space_hint(text: str) -> str:
    """Advice for what looks like a space, and is not one to YAML. Web pages are full of them."""
    found = _ODD_SPACE.search(text)
    if not found:
        return ""
    return f"There is a special space (U+{ord(found[0]):04X}) here or just above. Type a plain one."


def _number(text: str) -> int | float | None:
    if _INTEGER.fullmatch(text):
        return int(text)
    if _PREFIXED_INTEGER.fullmatch(text):
        return int(text, 0)
    if _FLOAT.fullmatch(text) and math.isfinite(float(text)):
        return float(text)
    return None
