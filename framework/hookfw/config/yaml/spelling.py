"""Writing values as YAML that reads back as the same value."""

import json
import re
from typing import Any

_PLAIN = re.compile(r"[\w./~][\w./~@+=-]*((:| (?!-))[\w./~@+=-]+)*", re.ASCII)
# What YAML 1.1 or 1.2 would take for something else. Editors and linters read these files too.
_NOT_TEXT = re.compile(
    r"[\d_:]*\.?[\d_]*(e[-+]?\d+)?|0x[\da-f_]+|0[ob][\d_]+|\d{4}-\d\d?-\d\d?([t ].*)?"
    r"|\.\.\..*|true|false|yes|no|on|off|y|n|null|~|\.inf|\.nan",
    re.IGNORECASE,
)


def spell(value: Any, quote: str = "", flow: bool = False) -> str:
    """A value on one line. Text takes the given quote, or none where it needs none."""
    if isinstance(value, dict):
        pairs = (f"{spell(k, quote)}: {spell(v, quote, True)}" for k, v in value.items())
        return "{" + ", ".join(pairs) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(spell(item, quote, True) for item in value) + "]"
    if not isinstance(value, str):
        return json.dumps(value)
    if quote == "'" and value.isprintable():
        return "'" + value.replace("'", "''") + "'"
    is_plain = _PLAIN.fullmatch(value) and not _NOT_TEXT.fullmatch(value)
    if is_plain and quote != '"' and not (flow and ":" in value):
        return value
    return '"' + "".join(_escaped(character) for character in value) + '"'


def block_lines(value: Any, list_indent: int) -> list[str]:
    """A mapping or a list in block style, its lists `list_indent` to the right of their key."""
    lines = []
    if isinstance(value, list):
        for item in value:
            first, *rest = block_lines(item, list_indent)
            lines += [f"- {first}", *(f"  {line}" for line in rest)]
    elif isinstance(value, dict):
        for key, item in value.items():
            if isinstance(item, list) and item:
                nested = block_lines(item, list_indent)
                lines += [f"{key}:", *(" " * list_indent + line for line in nested)]
            else:
                lines.append(f"{key}: {spell(item)}")
    return lines or [spell(value)]


def _escaped(character: str) -> str:
    if character in '"\\':
        return "\\" + character
    return character if character.isprintable() else character.encode("unicode_escape").decode()
