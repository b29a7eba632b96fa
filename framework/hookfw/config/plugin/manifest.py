"""Reading a Claude Code plugin's hooks as a manifest."""

import json
import re
from collections.abc import Iterable, Iterator
from typing import Any

from hookfw.base.errors import HookfwError, Place
from hookfw.base.json_types import JsonObject
from hookfw.base.text import one_line
from hookfw.config import keys
from hookfw.config.model import Definition, Manifest, Settings
from hookfw.config.params import check_regex
from hookfw.config.plugin.ids import Entry, Handler, name_handlers
from hookfw.config.urls import public_url
from hookfw.config.yaml.nodes import quoted
from hookfw.languages.plugin import MATCHER_FIELDS, exact_names
from hookfw.model.events import EVENTS, TOOL_EVENTS

_TARGET_KEYS = {"command": "command", "http": "url"}
# Handlers that agree on these are one hook, which the host too would run once.
_WHAT_RUNS = ("type", "command", "args", "url", "headers", "allowedEnvVars", "async", "asyncRewake")
# What the host allows a handler that sets no timeout.
_SECONDS = {"UserPromptSubmit": 30, "SessionEnd": 1.5}
_DEFAULT_SECONDS = 600


def plugin_manifest(blocks: Iterable[tuple[JsonObject, str]]) -> Manifest:
    skipped: list[str] = []
    found: dict[str, Entry] = {}
    files: dict[str, str] = {}
    for events, path in blocks:
        for event, given in _runnable(events, skipped):
            action = {key: given[key] for key in _WHAT_RUNS if given.get(key) not in (None, False)}
            _, handler = found.setdefault(json.dumps([event, action]), (event, action))
            _add_trigger(handler, event, given)
            files.setdefault(event, path)
    hooks = {
        name: _definition(name, event, handler, files[event])
        for name, (event, handler) in name_handlers(list(found.values())).items()
    }
    return Manifest(hooks, [*skipped, *_caveats(hooks.values())])


def _runnable(events: JsonObject, skipped: list[str]) -> Iterator[Entry]:
    for event, groups in events.items():
        if event not in EVENTS:
            reason = keys.EVENT.explain.get(event, "hookfw does not know that event.")
            skipped.append(f"The {quoted(event)} hooks cannot run: {reason[0].lower()}{reason[1:]}")
            continue
        for handler in _handlers(groups, event):
            if problem := _problem(handler):
                skipped.append(f"A {event} hook cannot run: {problem}.")
            else:
                yield event, handler


def _handlers(groups: Any, event: str) -> Iterator[Any]:
    """Each handler with its group's matcher, and None for what is not laid out as one."""
    for group in groups if isinstance(groups, list) else [None]:
        fields = group if isinstance(group, dict) else {}
        handlers, matcher = fields.get("hooks"), fields.get("matcher")
        is_ignored = matcher in (None, "*") or event not in (*TOOL_EVENTS, *MATCHER_FIELDS)
        for handler in handlers if isinstance(handlers, list) else [None]:
            if isinstance(handler, dict):
                yield {**handler, "matcher": "" if is_ignored else matcher}
            else:
                yield None


def _problem(handler: Handler | None) -> str:
    if handler is None:
        return 'it is not laid out as [{"hooks": [{"type": ...}]}]'
    kind = str(handler.get("type", "none"))
    if kind not in _TARGET_KEYS:
        return f"its type is {quoted(kind)}, and hookfw runs only `command` and `http`"
    if key := _malformed(handler, _TARGET_KEYS[kind]):
        return f"its `{key}` is missing or malformed"
    if handler.get("shell") == "powershell":
        return "it needs PowerShell"
    if "${user_config." in _command_line(handler):
        return "it needs `user_config` values, which only Claude Code has"
    try:
        check_regex(handler["matcher"], Place(""))
    except HookfwError:
        return f"its matcher {quoted(handler['matcher'])} is not a valid regex"
    return ""


def _malformed(handler: Handler, target_key: str) -> str | None:
    target, headers = handler.get(target_key), handler.get("headers", {})
    timeout = handler.get("timeout", 1)
    form = r"https?://" if target_key == "url" else r"\s*\S"
    sound = {
        target_key: isinstance(target, str) and re.match(form, target),
        "args": _is_list_of_text(handler.get("args", [])),
        "headers": isinstance(headers, dict) and _is_list_of_text(list(headers.values())),
        "allowedEnvVars": _is_list_of_text(handler.get("allowedEnvVars", [])),
        "matcher": isinstance(handler["matcher"], str),
        "if": isinstance(handler.get("if", ""), str),
        "timeout": type(timeout) in (int, float) and 0 < timeout < float("inf"),
    }
    return next((key for key in sound if not sound[key]), None)


def _is_list_of_text(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(word, str) for word in value)


def _add_trigger(handler: Handler, event: str, given: Handler) -> None:
    handler.setdefault("triggers", []).append([given["matcher"], given.get("if", "")])
    seconds = given.get("timeout", _SECONDS.get(event, _DEFAULT_SECONDS))
    handler["timeout"] = max(handler.get("timeout", 0), min(seconds, keys.TIMEOUT.most))
    if given.get("onFailure") == "block" and not event.endswith("Stop"):
        handler["onFailure"] = "block"


def _definition(name: str, event: str, handler: Handler, path: str) -> Definition:
    return Definition(
        id=name,
        language="plugin",
        place=Place(path),
        description=one_line(public_url(_command_line(handler)), 120),
        entry=handler[_TARGET_KEYS[handler["type"]]],
        settings=Settings(
            events=[event],
            tools=_tools(handler) if event in TOOL_EVENTS else None,
            timeout=handler["timeout"],
            on_error="deny" if "onFailure" in handler else None,
        ),
        handler=handler,
    )


def _command_line(handler: Handler) -> str:
    return " ".join([handler[_TARGET_KEYS[handler["type"]]], *handler.get("args", [])])


def _tools(handler: Handler) -> list[str] | None:
    """The tools that its matchers name, which narrows the settings entry. None is any tool."""
    named = [exact_names(matcher) for matcher, _ in handler["triggers"]]
    return list({tool: 0 for names in named for tool in names or ()}) if all(named) else None


def _caveats(definitions: Iterable[Definition]) -> Iterator[str]:
    for one in definitions:
        if one.handler.get("asyncRewake"):
            yield f"`{one.id}` cannot wake the agent later, so the agent waits for it."
        elif one.handler.get("async"):
            yield f"`{one.id}` runs in the background, and what it prints is not passed on."
