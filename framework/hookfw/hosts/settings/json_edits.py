"""Adding, replacing and removing one JSON value in the file's own layout.

Each returns the new text. Removing what `append` added gives back the text as it was, except
for the whitespace inside a container that was empty.
"""

import json

from hookfw.hosts.settings.json_spans import Document, Node

_SPACE = " \t\r\n"


def append(document: Document, container: Node, value: object, key: str | None = None) -> str:
    text = document.text
    close = container.end - 1
    point = _end_of_previous(document, close)
    indent = _item_indent(document, container)
    item = _render(document, value, indent)
    if key is not None:
        item = f"{json.dumps(key)}: {item}"
    gap = "" if indent is None else _newline(text) + indent
    if not container.children:
        if indent is not None and "\n" not in text[point:close]:
            item += _newline(text) + _line_indent(text, container.start)
        return text[:point] + gap + item + text[point:]
    last_end = container.children[-1].end
    if "," in document.bare[last_end:close]:
        return text[:point] + (gap or " ") + item + "," + text[point:]
    return text[:last_end] + "," + text[last_end:point] + (gap or " ") + item + text[point:]


def replace(document: Document, container: Node, node: Node, value: object) -> str:
    rendered = _render(document, value, _item_indent(document, container))
    return document.text[: node.start] + rendered + document.text[node.end :]


def remove(document: Document, container: Node, node: Node) -> str:
    text, bare = document.text, document.bare
    before = _end_of_previous(document, node.lead)
    following = len(bare) - len(bare[node.end :].lstrip(_SPACE))
    if bare[following] == ",":
        head, tail = text[:before], text[node.end : following] + text[following + 1 :]
    elif node is container.children[0]:
        head, tail = text[:before], text[node.end :]
    else:
        comma = bare.rindex(",", 0, node.lead)
        head, tail = text[:comma] + text[comma + 1 : before], text[node.end :]
    if before in document.line_comment_ends and not tail.startswith(("\r", "\n")):
        head += text[before : node.lead]  # or the comment would swallow what follows
    return head + tail


def interior(document: Document, container: Node) -> str:
    return document.text[container.start + 1 : container.end - 1]


def with_interior(document: Document, container: Node, inside: str) -> str:
    return document.text[: container.start + 1] + inside + document.text[container.end - 1 :]


def _end_of_previous(document: Document, offset: int) -> int:
    """Where the value, comma or comment before `offset` ends. A `//` comment keeps its spaces."""
    comment_ends = (end for end in document.line_comment_ends if end <= offset)
    return max([len(document.text[:offset].rstrip(_SPACE)), *comment_ends])


def _item_indent(document: Document, container: Node) -> str | None:
    """How far the container's items are indented; None where they share one line."""
    text, root = document.text, document.root
    if container.children and _starts_line(text, container.children[-1].lead):
        return _line_indent(text, container.children[-1].lead)
    one_line = container if container.children else root
    if one_line.children and "\n" not in text[one_line.start : one_line.end]:
        return None
    return _line_indent(text, container.start) + _indent_unit(document)


def _render(document: Document, value: object, indent: str | None) -> str:
    if indent is None:
        return json.dumps(value)
    lines = json.dumps(value, indent=_indent_unit(document))
    return lines.replace("\n", _newline(document.text) + indent)


def _indent_unit(document: Document) -> str:
    members = document.root.children
    if members and _starts_line(document.text, members[0].lead):
        return _line_indent(document.text, members[0].lead)
    return "  "


def _newline(text: str) -> str:
    return "\r\n" if "\r\n" in text else "\n"


def _starts_line(text: str, offset: int) -> bool:
    return not text[:offset].rpartition("\n")[2].strip(" \t")


def _line_indent(text: str, offset: int) -> str:
    line = text[:offset].rpartition("\n")[2]
    return line[: len(line) - len(line.lstrip(" \t"))]
