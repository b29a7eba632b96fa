"""Mask what is written down about a call. The log, denials and the timeline all go through here."""

from __future__ import annotations

from hookfw.policies.secrets import detector
from hookfw.policies.secrets.by_value import KnownValues, places_of
from hookfw.policies.secrets.finding import fold

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

    from hookfw import Context
    from hookfw.api.event import Event

_LONGEST_COMMAND = 16_000
_MOST_SECRETS = 50
_SHORTEST = 4
_IN_A_NAME = "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"
_BETWEEN_WORDS = str.maketrans(dict.fromkeys("\"'`;&|()*#\\", " "))


def mask_data_about(call: Event | Context | None, data: Any) -> Any:
    """Mask JSON data about a call, such as a reply to it."""
    data = detector.mask_data(data)
    return detector.map_text(data, lambda _, text: mask_about(call, text)) if call else data


def mask_about(call: Event | Context, text: str) -> str:
    """Mask a text about a call, such as its command or a hook's message.

    A message may quote a secret without the option that gave it away. So the secrets in the
    command are also hidden by value, as are those of the variables around it and in it.
    """
    if not text:
        return text
    text = detector.with_data_masked(text)
    found = detector.possible(text, call.packs)
    command = call.tool_input.get("command")
    command = command[:_LONGEST_COMMAND] if isinstance(command, str) else ""
    known = KnownValues(call.project_dir, call.cwd, command)
    for name, value in _variables_set_by(command):
        known.add(name, value)
    found += known.find(text, fold(text))
    if command and not command.startswith(text):
        for one in detector.possible(command, call.packs)[:_MOST_SECRETS]:
            if one.end - one.start >= _SHORTEST:
                found += places_of(command[one.start : one.end], text, one.label)
    return detector.replace(text, detector.without_overlaps(found))


def _variables_set_by(command: str) -> Iterator[tuple[str, str]]:
    """Yield each `NAME=value`, also one that the command only writes to a file."""
    unquoted = command.replace('="', "=").replace("='", "=")
    words = [word for word in unquoted.translate(_BETWEEN_WORDS).split() if "=" in word]
    for word in words[:_MOST_SECRETS]:
        before, _, value = word.partition("=")
        if name := before[len(before.rstrip(_IN_A_NAME)) :]:
            yield name, value.removesuffix("/g").removesuffix("/")  # the end of sed's `s`
