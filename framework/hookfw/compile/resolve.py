"""Combine a hook's definition with a config's use of it, into the hook that the plan holds."""

import os
import re
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any

from hookfw.base.errors import HookfwError, did_you_mean
from hookfw.base.json_types import JsonObject
from hookfw.compile.accepted.code import ROOT_VARIABLE
from hookfw.compile.origins import Origin
from hookfw.compile.scopes import Scope
from hookfw.config.manifest import builtin_manifest
from hookfw.config.model import Definition, Settings, Use
from hookfw.config.params import resolve_params
from hookfw.config.plugin_ids import SCRIPT_SUFFIXES
from hookfw.config.urls import public_url
from hookfw.languages import get_language
from hookfw.model.events import FILE_TOOLS, SHELL_TOOLS
from hookfw.model.hook import Hook
from hookfw.model.scopes import ScopeName

WRITING_TOOLS = [*SHELL_TOOLS, *sorted(FILE_TOOLS)]
_PATH_TOOLS = [*WRITING_TOOLS, "Glob", "Grep", "Read"]
# The tools that a rule's condition can be about, narrowest first.
_RULE_TOOLS = {
    "command": [*SHELL_TOOLS],
    "url": [*SHELL_TOOLS, "WebFetch", "mcp__*[Ff]etch*", "mcp__*[Nn]avigate*"],
    "content": WRITING_TOOLS,
    "writes": WRITING_TOOLS,
    "reads": _PATH_TOOLS,
    "path": _PATH_TOOLS,
}


@dataclass(frozen=True)
class Choice:
    """One scope's use of a hook, and the use (if any) that gives it its params.

    `deciders` are the configs whose waivers count: the one that lists the use and, until one of
    them requires it, those that extend that.
    """

    origin: Origin
    use: Use
    params_use: Use | None = None
    params_scope: ScopeName = ""
    required: bool = False
    deciders: list[Scope] = field(default_factory=list)
    is_on_as_extended: bool = False  # before the changes of the last decider

    @property
    def names(self) -> list[str]:
        """All that a config may call the hook."""
        aliases = self.origin.aliases_of(self.use.id)
        return Hook({"id": self.use.id, "source": self.origin.name, "aliases": aliases}).names


def make_hook(**values: Any) -> Hook:
    """Make a hook with only what differs from the defaults, which keeps the plan small."""
    given = {key: value for key, value in values.items() if value not in (None, [], {})}
    return Hook({key: value for key, value in given.items() if value != getattr(Hook, key, None)})


def resolve(choice: Choice) -> tuple[Hook, list[HookfwError]]:
    """Return the hook, and warnings. Raises for a hook that the source lacks, or a bad param."""
    origin, use = choice.origin, choice.use
    definition = definition_of(choice)
    language = get_language(definition.language)
    given = choice.params_use or Use(use.id, use.place)
    params, warnings = resolve_params(
        definition.parameters, use.id, given.params or {}, given.place, given.param_places
    )
    if use.enabled and "needs_commands" in definition.traits and params.get("commands") == []:
        hint = "List the project's checks, as in `params: {commands: [npm test]}`."
        warnings.append(HookfwError(f"{use.id} has no `commands` to run.", use.place, hint))
    hook = make_hook(
        **_labels(choice),
        **_chosen_settings(choice, definition),
        language=definition.language,
        description=definition.description,
        aliases=definition.aliases,
        deprecated=definition.deprecated,
        entry=definition.entry,
        root="" if language.in_process else origin.root,
        params=params,
        params_scope=choice.params_scope,
        observer=definition.observer,
        independent=language.is_independent,
        side_effects=definition.side_effects,
        traits=definition.traits,
        judges=definition.judges,
        rule=definition.rule,
        handler=definition.handler,
        source_key=origin.address if definition.handler else "",
    )
    if files := _local_code(hook):
        hook.files = files
    return hook, warnings


def stand_in(choice: Choice, problem: HookfwError) -> Hook:
    """Return what takes the place of a hook that cannot run, so that `on_error` still applies."""
    manifest = choice.origin.manifest
    known = definition_of(choice) if manifest and choice.use.id in manifest.hooks else None
    return make_hook(**_labels(choice), **_chosen_settings(choice, known), problem=str(problem))


def definition_of(choice: Choice) -> Definition:
    origin, use = choice.origin, choice.use
    offered = origin.definitions
    if use.id not in offered:
        at = f" at {origin.source.rev}" if origin.source.rev else ""
        hint = did_you_mean(use.id, list(offered)) or f"It has: {', '.join(offered)}."
        raise HookfwError(f"{origin.name}{at} has no hook `{use.id}`.", use.place, hint)
    definition = offered[use.id]
    if origin.source.repo == "builtin":
        return _builtin(use.id)
    is_preset = get_language(definition.language).entry_is == "builtin"
    return _preset(definition) if is_preset else definition


@cache
def _builtin(name: str) -> Definition:
    return replace(builtin_manifest().hooks[name], language="builtin")


def _preset(preset: Definition) -> Definition:
    """Return the built-in that a preset names, with the preset's params as its defaults."""
    builtin = builtin_manifest().hooks[preset.entry]
    parameters = {
        name: replace(old, default=preset.params.get(name, old.default))
        for name, old in builtin.parameters.items()
    }
    return replace(
        builtin,
        language="builtin",
        description=preset.description or builtin.description,
        aliases=preset.aliases,
        deprecated=preset.deprecated or builtin.deprecated,
        parameters=parameters,
        settings=Settings(**merged_settings(preset.settings, builtin.settings)),
    )


def _labels(choice: Choice) -> JsonObject:
    """Return the fields that say which hook this is, and who asked for it."""
    origin, source = choice.origin, choice.origin.source
    return {
        "id": choice.use.id,
        "source": origin.name,
        "repo": public_url(source.repo) if source.is_git else "",
        "subdir": source.subdir,
        "rev": source.rev,
        "commit": origin.commit,
        "scope": origin.scope.name,
        "required": choice.required,
        "home": origin.scope.home,
        "via": extended_pins(origin.scope),
    }


def extended_pins(scope: Scope) -> list[dict[str, str]]:
    """Return the repositories through which a scope came to extend a config, outermost first."""
    return [
        {"repo": public_url(step.source.repo), "rev": step.source.rev, "commit": step.commit}
        for step in reversed(scope.extensions)
    ]


def merged_settings(*layers: Settings) -> JsonObject:
    """Take each setting from the first layer that has it."""
    merged: JsonObject = vars(Settings())
    for layer in reversed(layers):
        merged |= layer.given
    return merged


def settings_layers(definition: Definition) -> list[Settings]:
    """Return a definition's own settings, and then the tools that its rule implies."""
    when = definition.rule["when"] if definition.rule else {}
    implied = [Settings(tools=tools) for key, tools in _RULE_TOOLS.items() if key in when]
    return [definition.settings, Settings(tools=when.get("tool")), *implied]


def _chosen_settings(choice: Choice, definition: Definition | None) -> JsonObject:
    """Merge the use's settings, the definition's, and the config's default for `on_error`."""
    layers = [choice.use.settings, *(settings_layers(definition) if definition else ())]
    on_error = choice.origin.scope.on_error
    if on_error != "deny" and definition and _is_builtin_guard(definition):
        on_error = "ask"  # only `on_error: allow` on the hook itself waves the call through
    return merged_settings(*layers, Settings(on_error=on_error))


def _is_builtin_guard(definition: Definition) -> bool:
    """Whether it is hookfw's own code, and a call is less safe without it."""
    only_helps = definition.observer or not {"approves", "advises"}.isdisjoint(definition.traits)
    return get_language(definition.language).entry_is == "builtin" and not only_helps


def _local_code(hook: Hook) -> list[str]:
    """Return the files of a hook that lives outside the cache, where an agent could edit them."""
    if hook.commit or not hook.root:
        return []
    language = get_language(hook.language)
    if language.entry_is != "command" or (hook.handler and not hook.independent):
        file = language.entry_file(hook.entry)
        return [os.path.normpath(os.path.join(hook.root, file))] if file else []
    line = re.sub("[\"']", "", " ".join([hook.entry, *hook.handler.get("args", ())]))
    words = re.split(r"[\s;&|<>()]+", ROOT_VARIABLE.sub("", line))
    paths = (os.path.normpath(os.path.join(hook.root, os.path.expanduser(word))) for word in words)
    files = filter(os.path.isfile, paths)
    return [file for file in files if file.endswith(SCRIPT_SUFFIXES) or os.access(file, os.X_OK)]
