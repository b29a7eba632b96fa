"""Where a Claude Code plugin keeps its hooks: `hooks/hooks.json`, and what `plugin.json` adds."""

import json
import os
from collections.abc import Iterator
from pathlib import Path

from hookfw.base.errors import HookfwError, Place
from hookfw.base.json_types import JsonObject
from hookfw.config.yaml import document
from hookfw.config.yaml.nodes import BOM, File, quoted

PLUGIN_HOOKS = "hooks/hooks.json"
PLUGIN_FILE = ".claude-plugin/plugin.json"


def events_in(text: str, path: str) -> JsonObject:
    events = _parse(text, path).get("hooks")
    if not isinstance(events, dict):
        raise HookfwError('A plugin\'s hooks go in {"hooks": {"EVENT": [...]}}.', Place(path))
    return events


def read_object(root: str, name: str) -> JsonObject:
    """A JSON file of the source's. One that is not there is empty."""
    path = os.path.join(root, name)
    return _parse(_read_inside(root, name, path), path) if os.path.lexists(path) else {}


def read_plugin(root: str, listing: JsonObject) -> Iterator[tuple[JsonObject, str]]:
    """Each block of events, with its file. `listing` is what a marketplace says of the plugin."""
    path = os.path.join(root, PLUGIN_HOOKS)
    described = os.path.join(root, PLUGIN_FILE)
    if os.path.lexists(path):
        yield events_in(_read_inside(root, PLUGIN_HOOKS, path), path), path
    more = read_object(root, PLUGIN_FILE).get("hooks") or listing.get("hooks") or []
    for item in more if isinstance(more, list) else [more]:
        if isinstance(item, dict):
            yield item["hooks"] if isinstance(item.get("hooks"), dict) else item, described
        else:
            file = os.path.normpath(os.path.join(root, str(item)))
            yield events_in(_read_inside(root, str(item), described), file), file


def _read_inside(root: str, name: str, named_in: str) -> str:
    file = os.path.join(root, name)
    if not (os.path.isfile(file) and Path(file).resolve().is_relative_to(os.path.realpath(root))):
        raise HookfwError(f"The plugin has no file {quoted(name)}.", Place(named_in))
    return document.read_file(file)


def _parse(text: str, path: str) -> JsonObject:
    try:
        value = json.loads(text.removeprefix(BOM))
    except json.JSONDecodeError as error:
        place = File(path, text).place(error.lineno)
        raise HookfwError(f"This is not valid JSON: {error.msg}.", place) from None
    except (RecursionError, ValueError):
        raise HookfwError("A value is too deep or too long to read.", Place(path)) from None
    return value if isinstance(value, dict) else {}
