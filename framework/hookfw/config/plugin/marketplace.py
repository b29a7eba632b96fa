"""A marketplace: a repository that lists plugins, in its own folders or elsewhere."""

import os
import posixpath
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from hookfw.base.errors import HookfwError
from hookfw.base.json_types import JsonObject
from hookfw.config.plugin.files import read_object

MARKETPLACE_FILE = ".claude-plugin/marketplace.json"
_DEPTH = 4  # how far above a plugin its marketplace may be


@dataclass(frozen=True)
class Listed:
    """One plugin. With no `url` it is in this repository, and with no `subdir` it is not in git."""

    name: str
    fields: JsonObject
    subdir: str | None
    url: str = ""
    rev: str = ""


def plugins_in(root: str) -> dict[str, Listed]:
    market = read_object(root, MARKETPLACE_FILE)
    items, base = market.get("plugins"), _text(market.get("metadata"), "pluginRoot")
    named = [item for item in items if _text(item, "name")] if isinstance(items, list) else []
    return {item["name"]: _listed(item, root, base) for item in named}


def listing_of(folder: str) -> JsonObject:
    """What a marketplace says of the plugin in this folder, if it has just one there."""
    folder = os.path.abspath(folder)
    for root in map(str, [folder, *Path(folder).parents[:_DEPTH]]):
        with suppress(HookfwError):  # the plugin does not depend on it
            here = os.path.relpath(folder, root)
            found = [
                one for one in plugins_in(root).values() if (one.url, one.subdir) == ("", here)
            ]
            if found:
                return {} if found[1:] else found[0].fields
    return {}


def _listed(item: JsonObject, root: str, base: str) -> Listed:
    source = item.get("source")
    if isinstance(source, str):
        below = posixpath.join(base, source)
        subdir = below if os.path.isdir(os.path.join(root, below)) else source
        return Listed(item["name"], item, posixpath.normpath(subdir))
    url = _text(source, "url") or _text(source, "repo")
    if url and ":" not in url:
        url = f"https://github.com/{url}"
    rev = _text(source, "sha") or _text(source, "ref")
    return Listed(item["name"], item, _text(source, "path") if url else None, url, rev)


def _text(fields: Any, key: str) -> str:
    value = fields.get(key) if isinstance(fields, dict) else None
    return value if isinstance(value, str) else ""
