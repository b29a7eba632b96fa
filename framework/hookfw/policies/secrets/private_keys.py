"""The body of a PEM private key: whole or cut short, quoted, escaped or with line numbers."""

from __future__ import annotations

from hookfw.policies.secrets import placeholders
from hookfw.policies.secrets.finding import Finding, scan

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

_ARMOUR = r"-{4} ?(BEGIN|END) [A-Z0-9 ]{0,30}?(PRIVATE KEY)?(?: BLOCK)? ?-{4,5}"
_BASE64_LINE = r"(?<!\\)[A-Za-z0-9+/=]{16,}"
_SHORT_LAST_LINE = r"\A(?:\r?\n|(?:\\r)?\\n)[ \t]*[A-Za-z0-9+/=]{1,15}(?=[\r\n\\\"']|\Z)"
# What may lie between two lines of a key: headers, quotes, the file name that grep puts first.
_LONGEST_GAP = 200
_FULL_LINE = 60


def find(text: str) -> Iterator[Finding]:
    if "PRIVATE KEY-" not in text and "PRIVATE KEY BLOCK" not in text and "KEY ----" not in text:
        return
    start, opened = 0, False
    for armour in scan(_ARMOUR, text):
        closed = armour[1] == "END" and bool(armour[2])
        if opened or closed:
            yield from _body(text[start : armour.start()], start, opened, closed)
        start, opened = armour.end(), armour[1] == "BEGIN" and bool(armour[2])
    if opened:
        yield from _body(text[start:], start, opened=True, closed=False)


def _body(between: str, offset: int, opened: bool, closed: bool) -> Iterator[Finding]:
    """The key in the text between two armour lines, at least one of which is a private key's."""
    blocks = _blocks(between)
    if not blocks:
        return
    for start, end in dict.fromkeys([blocks[0], blocks[-1]]):
        follows_header = opened and start <= _LONGEST_GAP
        meets_footer = closed and len(between) - end <= _LONGEST_GAP
        if not (follows_header or meets_footer):
            continue
        key = between[start:end]
        if meets_footer:
            end = max(end, len(between.rstrip().removesuffix("\\n").removesuffix("\\r")))
        elif last := next(scan(_SHORT_LAST_LINE, between[end : end + _LONGEST_GAP]), None):
            end += last.end()
        doubtful = len(key) < 40 or len(set(key)) < 8 or "EXAMPLE" in key
        yield Finding(offset + start, offset + end, "private key", doubtful)


def _blocks(text: str) -> list[tuple[int, int]]:
    """Where lines of base64 follow one another."""
    blocks: list[tuple[int, int]] = []
    for line in scan(_BASE64_LINE, text):
        if len(line[0]) < _FULL_LINE and (
            placeholders.is_wordy(line[0]) or placeholders.is_fill_in(line[0])
        ):
            continue
        gap = text[blocks[-1][1] : line.start()] if blocks else None
        if gap is not None and len(gap) <= _LONGEST_GAP and gap.count("\n") <= 2:
            blocks[-1] = (blocks[-1][0], line.end())
        else:
            blocks.append(line.span())
    return blocks
