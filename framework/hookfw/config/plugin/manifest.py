"""Reading a Claude Code plugin's hooks as a manifest."""

import json
from collections.abc import Iterable, Iterator

from hookfw.base.errors import Place
from hookfw.base.json_types import JsonObject
from hookfw.base.text import one_line
from hookfw.config.model import Definition, Manifest, Settings
from hookfw.config.plugin.handlers import (
    Found,
    command_line,
    event_problem,
    handlers_in,
    target_of,
    tools_of,
)
from hookfw.config.plugin.ids import Entry, Handler, name_handlers
from hookfw.config.urls import public_url
from hookfw.config.yaml.nodes import quoted
from hookfw.model.events import TOOL_EVENTS


def plugin_manifest(blocks: Iterable[tuple[JsonObject, str]]) -> Manifest:
    skipped: list[str] = []
    found: dict[str, Entry] = {}
    files: dict[str, str] = {}
    for events, path in blocks:
        for one in _runnable(events, skipped):
            entry = (one.event, one.action)
            _add_trigger(found.setdefault(json.dumps(entry), entry)[1], one)
            files.setdefault(one.event, path)
    hooks = {
        name: _definition(name, event, handler, files[event])
        for name, (event, handler) in name_handlers(list(found.values())).items()
    }
    return Manifest(hooks, [*skipped, *_caveats(hooks.values())])


def _runnable(events: JsonObject, skipped: list[str]) -> Iterator[Found]:
    for one in handlers_in(events):
        if not one.problem:
            yield one
        elif not event_problem(one.event):
            skipped.append(f"A {one.event} hook cannot run: {one.problem}.")
        elif (line := f"The {quoted(one.event)} hooks cannot run: {one.problem}.") not in skipped:
            skipped.append(line)


def _add_trigger(handler: Handler, one: Found) -> None:
    handler.setdefault("triggers", []).append([one.fields["matcher"], one.fields.get("if", "")])
    handler["timeout"] = max(handler.get("timeout", 0), one.seconds)
    if one.fails_closed:
        handler["onFailure"] = "block"


def _definition(name: str, event: str, handler: Handler, path: str) -> Definition:
    return Definition(
        id=name,
        language="plugin",
        place=Place(path),
        description=one_line(public_url(command_line(handler)), 120),
        entry=target_of(handler),
        settings=Settings(
            events=[event],
            tools=tools_of(handler) if event in TOOL_EVENTS else None,
            timeout=handler["timeout"],
            on_error="deny" if "onFailure" in handler else None,
        ),
        handler=handler,
    )


def _caveats(definitions: Iterable[Definition]) -> Iterator[str]:
    for one in definitions:
        if one.handler.get("asyncRewake"):
            yield f"`{one.id}` cannot wake the agent later, so the agent waits for it."
        elif one.handler.get("async"):
            yield f"`{one.id}` runs in the background, and what it prints is not passed on."
