"""JSON read with the position of every value, so that an edit can leave all other bytes alone."""

import json
import re
from dataclasses import dataclass, field
from typing import Any

from hookfw.base.errors import HookfwError, Place

MAX_DEPTH = 100

# An unclosed string or comment matches to its end, so no text is scanned twice.
_STRING = r'"[^"\\\n]*+(?:\\.[^"\\\n]*+)*"?'
_COMMENT = r"//[^\r\n]*|/\*(?s:.*?)(?:\*/|\Z)"
_STRING_OR_COMMENT = re.compile(f"{_STRING}|{_COMMENT}")
_STRING_OR_TRAILING_COMMA = re.compile(rf"{_STRING}|[\[{{]\s*+,|,(?=\s*+[\]}}])")
_TOKEN = re.compile(rf"{_STRING}|[\[\]{{}}]|[^\s,:\[\]{{}}\"]+")


@dataclass
class Node:
    """A value at `start:end`. As a member of an object it begins at `lead`, with its key."""

    start: int
    end: int
    lead: int
    key: str | None = None
    children: list["Node"] = field(default_factory=list)


class Document:
    """`bare` is the text with comments and the BOM turned to spaces: the offsets are the same."""

    def __init__(self, text: str, path: str) -> None:
        self.text = text
        self.path = path
        self.extensions: list[tuple[int, str]] = []  # what strict JSON does not allow
        self.line_comment_ends: list[int] = []
        self.bare = _STRING_OR_COMMENT.sub(self._blank_comment, re.sub("^\ufeff", " ", text))
        strict = _STRING_OR_TRAILING_COMMA.sub(self._blank_comma, self.bare)
        self.root = self._tree(strict)
        try:
            self.value: Any = json.loads(strict, parse_constant=self._refuse_constant)
        except json.JSONDecodeError as error:
            raise self.error(f"This is not valid JSON: {error.msg.lower()}.", error.pos) from None
        except ValueError as error:
            raise self.error(f"This is not valid JSON: {error}.", 0) from None

    def find(self, *path: str | int) -> Node:
        node = self.root
        for step in path:
            if isinstance(step, int):
                node = node.children[step]
            else:  # of two equal keys, the last counts
                node = next(c for c in reversed(node.children) if json.loads(c.key or "") == step)
        return node

    def place(self, offset: int) -> Place:
        line = self.text.count("\n", 0, offset)
        return Place(self.path, line + 1, self.text.split("\n")[line].strip("\ufeff\r"))

    def error(self, message: str, offset: int) -> HookfwError:
        return HookfwError(message, self.place(offset), "Fix it and try again; it was not changed.")

    def _blank_comment(self, match: re.Match[str]) -> str:
        if match[0].startswith('"'):
            return match[0]
        if match[0].startswith("/*") and not match[0][2:].endswith("*/"):
            raise self.error("This comment is never closed.", match.start())
        if match[0].startswith("//"):
            self.line_comment_ends.append(match.end())
        self.extensions.append((match.start(), "a comment"))
        return " " * len(match[0])

    def _blank_comma(self, match: re.Match[str]) -> str:
        if match[0] != ",":
            return match[0]
        self.extensions.append((match.start(), "a trailing comma"))
        return " "

    def _refuse_constant(self, name: str) -> None:
        raise self.error(f"This is not valid JSON: {name}.", self.bare.find(name))

    def _tree(self, strict: str) -> Node:
        """Spans only. Whether the text is JSON at all is for `json.loads` to say."""
        top = Node(0, 0, 0)
        open_nodes = [top]
        key = None
        for token in _TOKEN.finditer(strict):
            parent = open_nodes[-1]
            if token[0] in "]}":
                parent.end = token.end()
                open_nodes = open_nodes[:-1] or [top]
            elif key is None and parent is not top and strict[parent.start] == "{":
                key = token
            else:
                node = Node(token.start(), token.end(), (key or token).start(), key and key[0])
                parent.children.append(node)
                key = None
                if token[0] in "[{":
                    open_nodes.append(node)
            if len(open_nodes) > MAX_DEPTH:
                raise self.error(f"This is nested over {MAX_DEPTH} levels deep.", token.start())
        return top.children[0] if top.children else top
