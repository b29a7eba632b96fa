"""The shell commands in an awk program: `system(...)`, `... | getline` and `print ... | "sh"`."""

from __future__ import annotations

import re

from hookfw.base.limits import PIECE
from hookfw.programs.effects import Launch, aside_launch

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hookfw.programs.command import Command

_TOKEN = re.compile(
    r""" "(?:\\.|[^"\\\n])*"? | \#.* | (?:^|(?<=[~(!{};&|,\n]))\ ?/(?:\\.|[^/\\\n]){1,200}/
    | \$?\w+ | \|\| | [=!<>]= | \n | \S""",
    re.VERBOSE,
)
_ENDS = ("", ";", "\n", "{", "}", "|", ",", ")", "&", "||", "==", "!=", ">", "<", "=")
_FROM_INPUT = "$(cat)"  # stands for a value that is not known, as for `xargs`
_LONGEST = 64  # tokens in one expression
_LONGEST_VALUE = 4096


def launches_in(program: str, command: Command) -> list[Launch]:
    tokens = [token.strip(" ") for token in _TOKEN.findall(program)]
    command.site.limits.charge(3 * PIECE * len(tokens))
    names = dict(value.partition("=")[::2] for value in command.values("-v", "--assign"))
    scripts, printed, start = [], "", 0
    for index, token in enumerate(tokens):
        after = tokens[index + 1 : index + _LONGEST]
        if token == "system" and after[:1] == ["("]:
            scripts.append(_text(after[1:], names))
        elif token == "=":
            names[tokens[index - 1]] = _text(after, names)
        elif token in ("print", "printf"):
            printed = _text(after, names)
        elif token == "|" and after[:1] == ["getline"]:
            scripts.append(_text(tokens[start:index][:_LONGEST], names))
        elif token == "|":
            taker = _text(after, names)
            scripts.append(printed if taker.rpartition("/")[2] in ("sh", "bash") else taker)
        if token in _ENDS or token == "(":
            start = index + 1
    return [aside_launch(text, program) for text in scripts if text[:1] not in "$"]


def _text(tokens: list[str], names: dict[str, str]) -> str:
    """Return the string that the first expression makes."""
    if tokens[:2] == ["sprintf", "("]:
        return re.sub(r"%[sd]", _FROM_INPUT, _text(tokens[2:3], names))
    text = ""
    for token in tokens:
        if token in _ENDS or len(text) > _LONGEST_VALUE:
            break
        if token.startswith('"'):
            text += re.sub(r'\\(["\\])', r"\1", token[1:-1])
        elif token != "(":
            text += names.get(token, _FROM_INPUT)
    return text
