"""Whether a command succeeds, as far as that can be told without running it."""

from __future__ import annotations

import os

from hookfw.base import globs
from hookfw.base.live_state import may_assume
from hookfw.shell.values import Value, is_unknown

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence

    from hookfw.shell.command import Command

# From the surest success to the surest failure. An ordinary command presumably WORKS. A CHECK looks
# at the machine. A CHOICE compares text that is not known, such as the answer to "Are you sure?".
YES, WORKS, CHECK, CHOICE, NO = range(5)

_FIXED = {
    **dict.fromkeys(("true", ":"), YES),
    **dict.fromkeys(("grep", "egrep", "rg", "which", "type", "hash", "pgrep", "cmp"), CHECK),
    **dict.fromkeys(("diff", "ping", "nc", "lsof", "pg_isready", "getopts", "id"), CHECK),
    "read": CHOICE,
    "false": NO,
}
_FILE_TESTS: dict[str, Callable[[str], bool]] = {
    "-e": os.path.exists,
    "-r": os.path.exists,
    "-f": os.path.isfile,
    "-d": os.path.isdir,
    "-L": os.path.islink,
    "-x": lambda path: os.access(path, os.X_OK),
}
# The signs of `left - right` for which each comparison holds.
_SIGNS = {"-eq": (0,), "-ne": (-1, 1), "-lt": (-1,), "-le": (-1, 0), "-gt": (1,), "-ge": (0, 1)}


def status_of(command: Command) -> int | None:
    """None for a command that is no question."""
    if command.program in ("[", "test"):
        words = command._words[1 : -1 if command.program == "[" else None]
        return status_of_test(words, command._cwd)
    asks = command.program in ("command", "git") and command.has("-v", "--exit-code", "--verify")
    return CHECK if asks or command.matches("git diff*") else _FIXED.get(command.program)


def negated(status: int) -> int:
    return {YES: NO, NO: YES, WORKS: CHECK}.get(status, status)


def status_of_test(words: Sequence[str], cwd: str) -> int:
    """The words are those between `[` and `]`, or `[[` and `]]`."""
    if "(" in words:
        return CHOICE
    for operators, combine in ((("||", "-o"), min), (("&&", "-a"), max)):
        for index, word in enumerate(words):
            if word in operators and index:
                sides = words[:index], words[index + 1 :]
                return combine(status_of_test(side, cwd) for side in sides)
    if len(words) > 1 and words[0] == "!":
        return negated(status_of_test(words[1:], cwd))
    holds = None if any(map(is_unknown, words)) else _holds(words, cwd)
    if holds is None:
        return CHOICE if {"=", "==", "!=", "=~"}.intersection(words) else CHECK
    return YES if holds else NO


def _holds(words: Sequence[str], cwd: str) -> bool | None:
    if len(words) < 2:
        return any(words)
    if len(words) == 2:
        operator, word = words
        if operator in ("-z", "-n"):
            return bool(word) == (operator == "-n")
        if operator not in _FILE_TESTS or is_unknown(cwd) or _is_pattern(word) or not may_assume():
            return None
        return bool(word) and _FILE_TESTS[operator](os.path.join(cwd, word))
    left, operator, right = words[:3]
    if operator in ("=", "==", "!=") and not _is_pattern(left):
        is_same = globs.matches(right, left) if _is_pattern(right) else left == right
        return is_same == (operator != "!=")
    if operator in _SIGNS and all(side.isdecimal() and len(side) < 20 for side in (left, right)):
        return (int(left) > int(right)) - (int(left) < int(right)) in _SIGNS[operator]
    return None


def _is_pattern(word: str) -> bool:
    return isinstance(word, Value) and (word.glob or word.found)
