"""A secret's place in a text, and what the scanners share."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    import re
    from collections.abc import Callable, Iterator

_LOOKS_BEFORE_GIVING_UP = 200


class Finding:
    """Where a secret is. A `doubtful` one is likely a sample: it is hidden, but never blocks."""

    __slots__ = ("doubtful", "end", "label", "start")

    def __init__(self, start: int, end: int, label: str, doubtful: bool = False) -> None:
        self.start = start
        self.end = end
        self.label = label
        self.doubtful = doubtful


def fold(text: str) -> str:
    """Lower case with every offset kept, which `str.lower` alone does not promise."""
    return text.encode("ascii", "replace").decode().lower()


def occurs(marker: str, text: str, promising: Callable[[int], bool]) -> bool:
    """Whether `marker` is at some promising offset: the check that spares importing `re`."""
    offset = -1
    for _ in range(_LOOKS_BEFORE_GIVING_UP):
        offset = text.find(marker, offset + 1)
        if offset < 0:
            return False
        if promising(offset):
            return True
    return True  # from here on, a regex is the quicker way to look


def scan(pattern: str, text: str) -> Iterator[re.Match[str]]:
    import re

    return re.finditer(pattern, text, re.ASCII)
