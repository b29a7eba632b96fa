"""As much of a check's output as is worth the model's attention."""

import re

from hookfw.base.text import printable, shorten
from hookfw.policies.secrets import detector

_FIRST_LINES = 30
_LAST_LINES = 5
_LONGEST_LINE = 240
_COLOUR = re.compile(r"\x1b\[[0-9;]*[A-Za-z]")
_TROUBLE = re.compile(r"(?i:\b(?:error|warning)\b)|\bFAIL|Traceback|panicked|:\d+:\d+|[✗✕✖]")


def excerpt(output: str) -> str:
    """The first errors and the closing summary, with secrets replaced."""
    text = _COLOUR.sub("", output)
    text = detector.replace(text, detector.recognised(text))
    lines = [line.rstrip() for line in text.splitlines() if line.strip()]
    if len(lines) > _FIRST_LINES + _LAST_LINES:
        lines = _trimmed(lines)
    return printable("\n".join(shorten(line, _LONGEST_LINE) for line in lines)) or "(no output)"


def _trimmed(lines: list[str]) -> list[str]:
    first_error = next((index for index, line in enumerate(lines) if _TROUBLE.search(line)), 0)
    start = max(0, min(first_error - 2, len(lines) - _FIRST_LINES - _LAST_LINES))
    head, rest = lines[start : start + _FIRST_LINES], lines[start + _FIRST_LINES :]
    return [*_gap(start), *head, *_gap(len(rest) - _LAST_LINES), *rest[-_LAST_LINES:]]


def _gap(count: int) -> list[str]:
    return [f"[{count:,} lines left out]"] if count > 0 else []
