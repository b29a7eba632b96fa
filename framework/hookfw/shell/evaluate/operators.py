"""The operators of parameter expansion, as in `${a:-b}` and `${a%.c}`."""

from hookfw.base import globs
from hookfw.shell.limits import Limits
from hookfw.shell.values import derived, is_unknown

MAX_LENGTH = 256  # matching takes more than linear time


def apply_operator(value: str, suffix: str, limits: Limits) -> str | None:
    """`${name<suffix>}` of a variable that is set; None for the operators that are not modelled."""
    operator = suffix.removeprefix(":")[:1]
    if operator in ("-", "=", "?", "+"):
        operand = derived(suffix.partition(operator)[2], suffix)
        is_set = bool(value) or suffix[0] != ":"
        if operator == "+":
            return operand if is_set else ""
        return value if is_set or operator == "?" else operand
    if is_unknown(value) or is_unknown(suffix) or len(value) + len(suffix) > MAX_LENGTH:
        return None
    if suffix[0] in "#%":
        has_set = "[" in suffix or "?" in suffix  # then it is matched letter by letter
        limits.charge(len(value) * (len(value) // 2 if has_set else 1))
        return _trimmed(value, suffix)
    if suffix in (",,", "^^"):
        return derived(value.lower() if suffix == ",," else value.upper(), value)
    return _replaced(value, suffix) if suffix[0] == "/" else None


def _replaced(value: str, suffix: str) -> str | None:
    """Only where both sides are plain text."""
    everywhere = suffix.startswith("//")
    old, _, new = suffix[1 + everywhere :].partition("/")
    if not old or "/" in new or not set(old + new).isdisjoint("*?[#%&"):
        return None
    return derived(value.replace(old, new, -1 if everywhere else 1), value)


def _trimmed(value: str, suffix: str) -> str:
    longest = suffix[:2] in ("##", "%%")
    pattern = suffix[1 + longest :]
    lengths = range(len(value) + 1)
    for length in reversed(lengths) if longest else lengths:
        cut = length if suffix[0] == "#" else len(value) - length
        removed, kept = (
            (value[:cut], value[cut:]) if suffix[0] == "#" else (value[cut:], value[:cut])
        )
        if globs.matches(pattern, removed):
            return derived(kept, value)
    return value
