"""The one secret detector. Text that holds nothing like a secret never costs an import of `re`."""

from __future__ import annotations

from hookfw.policies.secrets import connections, private_keys, providers
from hookfw.policies.secrets.finding import Finding, fold

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator, Mapping, Sequence
    from typing import Any

    from hookfw.base.json_types import JsonObject

    Patterns = Sequence[Mapping[str, str]]

REDACTED = "[REDACTED"


def recognised(text: str, patterns: Patterns = ()) -> list[Finding]:
    """Provider keys, JWTs, private keys, connection-string passwords, and `patterns`."""
    return _without_overlaps(_recognised(text, fold(text), patterns))


def credentials(text: str, patterns: Patterns = ()) -> list[Finding]:
    """What no file should hold: known secrets but for samples, and random values named as keys."""
    from hookfw.policies.secrets import assignments

    folded = fold(text)
    found = _without_overlaps(
        [*_recognised(text, folded, patterns), *assignments.random_values(text, folded)]
    )
    return [finding for finding in found if not finding.doubtful]


def mask(text: str) -> str:
    """Hide whatever may be a secret, for text that is logged or sent on."""
    from hookfw.policies.secrets import arguments, assignments

    folded = fold(text)
    found = _recognised(text, folded, ())
    found += [*assignments.all_values(text, folded), *arguments.find(text, folded)]
    return replace(text, _without_overlaps(found))


def mask_data(data: Any) -> Any:
    """`mask` for JSON data, where a key such as "password" also gives its value away."""
    from hookfw.policies.secrets.assignments import is_sensitive

    def hide(key: str, text: str) -> str:
        return f"{REDACTED}: secret]" if is_sensitive(key, text) else mask(text)

    return map_text(data, hide)


def map_text(data: Any, change: Callable[[str, str], str], key: str = "") -> Any:
    """JSON data in the same shape, with `change(key, text)` for each string but encoded media."""
    if isinstance(data, str):
        return change(key, data) if data else data
    if isinstance(data, list):
        return [map_text(item, change, key) for item in data]
    if isinstance(data, dict):
        return {
            name: item if _is_media(data, name) else map_text(item, change, name)
            for name, item in data.items()
        }
    return data


def _is_media(holder: JsonObject, key: str) -> bool:
    if key == "data":
        return holder.get("type") in ("image", "audio", "base64")
    if key == "stdout":
        return holder.get("isImage") is True
    return key in ("base64", "blob", "image_data", "image/png", "image/jpeg")


def replace(text: str, findings: list[Finding]) -> str:
    """Put a label in each finding's place. Later lines keep their numbers."""
    pieces = []
    position = 0
    for finding in findings:
        newlines = "\n" * text.count("\n", finding.start, finding.end)
        pieces += [text[position : finding.start], f"{REDACTED}: {finding.label}]{newlines}"]
        position = finding.end
    return "".join(pieces) + text[position:]


def _recognised(text: str, folded: str, patterns: Patterns) -> list[Finding]:
    return [
        *_custom(text, patterns),
        *private_keys.find(text),
        *providers.find(text),
        *connections.find(text, folded),
    ]


def _custom(text: str, patterns: Patterns) -> Iterator[Finding]:
    for pattern in patterns:
        import re

        for match in re.finditer(pattern["regex"], text):
            if match[0]:
                yield Finding(*match.span(), pattern.get("label") or "secret")


def _without_overlaps(findings: list[Finding]) -> list[Finding]:
    """In order. Overlapping findings become one, named by the first scanner to see its start."""
    merged: list[Finding] = []
    for finding in sorted(findings, key=lambda finding: finding.start):
        if merged and finding.start < merged[-1].end:
            merged[-1].end = max(merged[-1].end, finding.end)
        else:
            merged.append(finding)
    return merged
