"""Compare the hooks that run with what their source, or an extended config, says of them."""

import os
from collections.abc import Iterator
from dataclasses import replace

from hookfw.compile.compiled import Compiled
from hookfw.compile.extending import choices_of
from hookfw.compile.origins import Origin, has_config
from hookfw.compile.resolve import Choice, definition_of
from hookfw.compile.scopes import Scope
from hookfw.compile.uses import as_asked
from hookfw.compile.weakenings import Resolved
from hookfw.config.manifest import MANIFEST_FILES
from hookfw.config.model import Config, Use
from hookfw.config.params import are_as_strict
from hookfw.model.hook import Hook
from hookfw.store.cache import cached_folder
from hookfw.update.differences import as_configured, hook_differences

Shortfall = tuple[str, str]  # a hook's name, and how it does less

_SETTINGS = ("mode", "on_error", "timeout", "events", "tools", "paths", "params", "commit")
_WEAKER = {
    "on_error": "looser on_error",
    "events": "fewer events",
    "tools": "fewer tools",
    "paths": "fewer paths",
    "timeout": "shorter timeout",
}
_STRICTEST = {"mode": "enforce", "on_error": "deny"}
# Many repositories take the same commits.
_offered_before: dict[tuple[object, ...], list[Resolved]] = {}


def shortfalls(compiled: Compiled) -> list[Shortfall]:
    """Return the hooks that a folder's own configs weaken, or that it does not inherit."""
    found: list[Shortfall] = []
    for origin in compiled.origins:
        scope = origin.scope
        if not scope.extension and (scope.only_required or not scope.home):
            found += shortfalls_of(origin, compiled)
    return list(dict.fromkeys(found))


def shortfalls_of(origin: Origin, compiled: Compiled) -> list[Shortfall]:
    """Return each hook of a source or an extended config that no use runs in full."""
    running: dict[str, list[Hook]] = {}
    for hook in compiled.hooks:
        running.setdefault(hook.name, []).append(hook.unwaived())
    found = []
    for offered in _offered(origin, compiled):
        asked = offered.hook
        uses = running.get(asked.name, [])
        if any(hook.is_unavailable for hook in (asked, *uses)):
            continue  # which is reported as a problem
        if not origin.source.is_git:  # a built-in's params are the project's to choose
            uses = [use.changed(params=asked.params) for use in uses]
        if how := min((_how_weaker(offered, use) for use in uses), key=len, default="off"):
            found.append((asked.name, how))
    for inner in _with_inner(origin, compiled)[1:]:
        key = inner.source.pin_key
        is_locked = any(key in step.lock.pins for step in inner.scope.extensions)
        if inner.commit and is_locked and not inner.is_pinned_by_extended:
            found.append((f"{inner.name}/*", "other release"))
    return [*found, *_custom_shortfalls(origin, compiled)]


def _offered(origin: Origin, compiled: Compiled) -> list[Resolved]:
    """Return the hooks that a source would give if the project took it as it is."""
    ids = list(origin.definitions)
    if not origin.source.is_git and origin.source.hooks is not None:
        ids = [origin.current_id(use.id) for use in origin.source.hooks]
    parts = [(one.name, one.source.subdir, one.commit) for one in _with_inner(origin, compiled)]
    key = (*parts, *ids, origin.scope.on_error, origin.source.is_extended)
    if origin.source.repo != "local" and key in _offered_before:
        return _offered_before[key]
    if origin.extended:
        choices = choices_of(origin.extended, compiled.origins)
    else:
        plain = replace(origin, scope=Scope("", Config(""), {}))
        choices = [Choice(plain, Use(id, origin.source.place)) for id in ids]
    hooks = _offered_before[key] = [as_asked(one) for one in choices if one.use.enabled]
    return hooks


def _with_inner(origin: Origin, compiled: Compiled) -> list[Origin]:
    """Return an origin, and those that it brings by being extended."""
    return [origin, *(one for one in compiled.origins if one.scope.comes_through(origin.source))]


def _how_weaker(offered: Resolved, use: Hook) -> str:
    asked = offered.hook
    if all(getattr(asked, name) == getattr(use, name) for name in _SETTINGS):
        return ""
    if asked.commit != use.commit:
        return "other release"
    definition = definition_of(offered.choice)
    old, new = as_configured(definition, asked), as_configured(definition, use)
    weaker = [one.field for one in hook_differences(use.name, old, new) if one.weaker]
    ways: list[str] = [use.mode] if "mode" in weaker else []
    ways += [_WEAKER[field] for field in weaker if field in _WEAKER]
    if not are_as_strict(definition.parameters, use.params, asked.params):
        ways.append("other params")
    return ", ".join(ways)


def _custom_shortfalls(origin: Origin, compiled: Compiled) -> Iterator[Shortfall]:
    """Yield each change to an extended config's custom hooks, which only running would show."""
    url = origin.source.pin_key[0]
    inside = _with_inner(origin, compiled)
    if not any(one.extended and one.extended.config.custom_hooks for one in inside):
        return
    hooks = [hook for hook in compiled.hooks if hook.source == "custom" and hook.came_through(url)]
    if not hooks:
        yield "custom/*", "off"
    known = {name for hook in (*compiled.hooks, *compiled.disabled) for name in hook.names}
    for source in (origin.source, *(step.source for step in origin.scope.extensions)):
        for change in source.hooks or ():
            if change.id not in known and _may_weaken(change):
                name = change.id.removeprefix("custom/")
                yield f"custom/{name}", "changed" if change.enabled else "off"


def _may_weaken(change: Use) -> bool:
    """Whether a change could make any hook do less, whatever its own settings are."""
    is_strictest = all(value == _STRICTEST.get(key) for key, value in change.settings.given.items())
    return not (change.enabled and is_strictest) or bool(change.params)


def part_taken(origin: Origin) -> str:
    """Return the part that an item takes, if that leaves out what its repository is for."""
    subdir, root = origin.source.subdir, cached_folder(origin.commit) or origin.root
    has_hooks = any(os.path.lexists(os.path.join(root, name)) for name in MANIFEST_FILES)
    if subdir and (has_hooks or has_config(root)):
        return f"its folder {subdir}"
    if not (subdir or has_hooks or origin.extended) and has_config(root):
        return "what it offers under `repos`, and not its config"
    return ""
