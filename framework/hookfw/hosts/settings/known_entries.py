"""The entries that each settings file should have, which tells our edits from anyone else's."""

from __future__ import annotations

import json
import os
from typing import TYPE_CHECKING

from hookfw.base import files, places

if TYPE_CHECKING:
    from hookfw.hosts.host import Entries


def remember(settings_path: str, entries: Entries) -> None:
    if entries == recall(settings_path):
        return
    if entries:
        files.write_text(_record(settings_path), json.dumps(entries), 0o600)
    else:
        os.unlink(_record(settings_path))


def recall(settings_path: str) -> Entries:
    try:
        with open(_record(settings_path), "rb") as file:
            entries: Entries = json.load(file)
    except (OSError, ValueError):
        return {}
    return entries


def _record(settings_path: str) -> str:
    folder, name = os.path.split(settings_path)  # the file may be a link that is gone by now
    key = places.key_for(os.path.join(os.path.realpath(folder), name))
    return os.path.join(places.state_dir(), "entries", key + ".json")
