"""Reading a Claude Code plugin's `hooks/hooks.json` as a manifest."""

import json
from collections.abc import Iterator
from typing import Any

from hookfw.base.errors import HookfwError, Place
from hookfw.base.text import one_line
from hookfw.config import keys
from hookfw.config.model import Definition, Manifest, Settings
from hookfw.config.nodes import BOM, File, quoted
from hookfw.config.plugin_ids import name_handlers
from hookfw.config.urls import public_url
from hookfw.hosts.events import EVENTS

_TARGET_KEYS = {"command": "command", "http": "url"}


def parse_plugin(text: str, path: str) -> Manifest:
    skipped: list[str] = []
    found: dict[str, tuple[str, dict[str, Any]]] = {}
    for event, groups in _events(text, path).items():
        if event not in EVENTS:
            reason = keys.EVENT.explain.get(event, "hookfw does not know that event.")
            skipped.append(f"The {quoted(event)} hooks cannot run: {reason[0].lower()}{reason[1:]}")
            continue
        for handler in _handlers(groups):
            if problem := _problem(handler):
                skipped.append(f"A {event} hook cannot run: {problem}.")
            else:  # the host, too, runs equal entries once
                found[event + json.dumps(handler, sort_keys=True)] = (event, handler)
    named = name_handlers(list(found.values()))
    hooks = {name: _definition(name, *entry, path) for name, entry in named.items()}
    return Manifest(hooks, skipped)


def _events(text: str, path: str) -> dict[str, Any]:
    try:
        plugin = json.loads(text.removeprefix(BOM))
    except json.JSONDecodeError as error:
        place = File(path, text).place(error.lineno)
        raise HookfwError(f"This is not valid JSON: {error.msg}.", place) from None
    except (RecursionError, ValueError):
        raise HookfwError("A value is too deep or too long to read.", Place(path)) from None
    events = plugin.get("hooks") if isinstance(plugin, dict) else None
    if not isinstance(events, dict):
        raise HookfwError('A plugin\'s hooks go in {"hooks": {"EVENT": [...]}}.', Place(path))
    return events


def _handlers(groups: Any) -> Iterator[Any]:
    """Each handler with its group's matcher, and None for what is not laid out as one."""
    for group in groups if isinstance(groups, list) else [None]:
        fields = group if isinstance(group, dict) else {}
        handlers, matcher = fields.get("hooks"), fields.get("matcher")
        for handler in handlers if isinstance(handlers, list) else [None]:
            if isinstance(handler, dict):
                yield {**handler, "matcher": matcher or ""}
            else:
                yield None


def _problem(handler: dict[str, Any] | None) -> str:
    if handler is None:
        return 'it is not laid out as [{"hooks": [{"type": ...}]}]'
    kind = str(handler.get("type", "none"))
    if kind not in _TARGET_KEYS:
        return f"its type is {quoted(kind)}, and hookfw runs only `command` and `http`"
    target, args = handler.get(_TARGET_KEYS[kind]), handler.get("args", [])
    timeout = handler.get("timeout", 1)
    sound = {
        _TARGET_KEYS[kind]: isinstance(target, str) and target.strip(),
        "args": isinstance(args, list) and all(isinstance(word, str) for word in args),
        "matcher": isinstance(handler["matcher"], str),
        "timeout": type(timeout) in (int, float) and 0 < timeout < float("inf"),
    }
    return next((f"its `{key}` is missing or malformed" for key in sound if not sound[key]), "")


def _definition(name: str, event: str, handler: dict[str, Any], path: str) -> Definition:
    target = handler[_TARGET_KEYS[handler["type"]]]
    timeout = min(handler["timeout"], keys.TIMEOUT.most) if "timeout" in handler else None
    return Definition(
        id=name,
        language="plugin",
        place=Place(path),
        description=one_line(public_url(" ".join([target, *handler.get("args", [])])), 120),
        entry=target,
        settings=Settings(events=[event], timeout=timeout),
        handler=handler,
    )
