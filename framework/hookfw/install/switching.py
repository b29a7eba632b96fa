"""Turn hooks on and off in a config, for `enable`, `disable` and `install --custom-hooks`."""

import os
from collections.abc import Callable
from dataclasses import dataclass, replace

from hookfw.base import places
from hookfw.base.errors import HookfwError, Place, did_you_mean
from hookfw.base.files import Lock, write_text
from hookfw.compile.extending import custom_use
from hookfw.compile.origins import Origin, Permissions, load_origins
from hookfw.compile.resolve import Choice
from hookfw.compile.scopes import Scope, inherits, load_scope, scopes_above
from hookfw.compile.uses import uses_by_hook
from hookfw.config import edit
from hookfw.config.model import Config, Source
from hookfw.config.urls import public_url, rebased
from hookfw.config.yaml_tree import read_file_if_any
from hookfw.model.hook import Hook
from hookfw.model.plan import load_plan
from hookfw.model.project import Project
from hookfw.model.scopes import CLONE_SCOPES, SCOPES, ScopeName


@dataclass(frozen=True)
class Mention:
    """What one scope says of a hook: on, off, or (None) only that its source has it.

    If only configs that the scope extends list it, `extended` has their uses.
    """

    origin: Origin
    id: str
    enabled: bool | None
    extended: tuple[Choice, ...] = ()

    @property
    def name(self) -> str:
        return f"{self.origin.name}/{self.id}"

    @property
    def aliases(self) -> list[str]:
        return self.origin.aliases_of(self.id)

    def is_called(self, name: str) -> bool:
        source, slash, id = name.rpartition("/")
        is_its_source = not slash or source == self.origin.name
        return is_its_source and id in (self.id, *self.aliases)

    @property
    def scope(self) -> ScopeName:
        return self.origin.scope.name


def known_origins(project: Project, allowed: Permissions) -> list[Origin]:
    """Load every scope's sources, and the built-ins, which need not be listed to be enabled."""
    builtins = Scope("", Config("", [Source("builtin", Place("builtin"), [])]), {})
    scopes = [load_scope(project, name) for name in SCOPES]
    return load_origins(project, [*scopes, builtins], allowed)


def find_hook(project: Project, origins: list[Origin], name: str) -> list[Mention]:
    """Return what each scope says of the hook called `name`. One in use wins over an unused one."""
    mentions = [*_mentions(origins), *_custom_mentions(project, origins)]
    named = [mention for mention in mentions if mention.is_called(name)]
    if not named and _is_custom(project, name):
        hint = "Edit the `custom_hooks` file, or set HOOKFW_SKIP for one session."
        if any(one.extended and one.extended.config.custom_hooks for one in origins):
            hint += " An extended config's are known once you have run `hookfw install`."
        raise HookfwError("A custom hook is on for as long as it is in its file.", hint=hint)
    if not named:
        known = [mention.name if "/" in name else mention.id for mention in mentions]
        hint = did_you_mean(name, known) or "See `hookfw list --available`."
        raise HookfwError(f"There is no hook `{name}`.", hint=hint)
    likely = [mention for mention in named if mention.enabled is not None] or named
    meant = sorted({mention.name for mention in likely})
    if len(meant) > 1:
        message = f"More than one source has a hook `{name}`."
        raise HookfwError(message, hint=f"Say which: {', '.join(meant)}.")
    return [mention for mention in named if mention.name == meant[0]]


def refuse_if_inherited(project: Project, name: str, allowed: Permissions) -> None:
    """Raise if only a config above this subfolder has the hook on, since only that can end it."""
    own = [load_scope(project, scope) for scope in CLONE_SCOPES]
    above = scopes_above(project, inherits(own), load_scope)
    above = [scope for scope in above if not scope.only_required]
    if not above:
        return
    mentions = _mentions(load_origins(project, [*above, *own], allowed))
    homes = [one.origin.scope.home for one in mentions if one.enabled and one.is_called(name)]
    if homes and all(homes):
        message = f"`{name}` comes from a config above, and a subfolder cannot turn it off."
        raise HookfwError(message, hint=f"Run `hookfw disable {name}` in {homes[0]}.")


def switch(project: Project, scope: ScopeName, hook: Mention, enabled: bool) -> bool:
    """Turn a hook on or off in a scope's config, and say whether that changed it."""
    path = project.config_path(scope)
    if hook.extended and hook.scope == scope:
        return edit_config(path, lambda text: _switch_extended(text, path, hook, enabled))
    if (hook.origin.is_defined_in_config or hook.origin.name == "custom") and hook.scope != scope:
        message = f"{hook.name} is defined in the {hook.scope} scope, so it is turned on there."
        raise HookfwError(message, hint=f"Run `hookfw enable {hook.id} --scope {hook.scope}`.")
    repo = repo_for(project, scope, hook.origin.source.repo, hook.origin.scope.top.folder)
    # A token from a personal config must not reach the committed one.
    committed = SCOPES[scope].committed
    source = replace(hook.origin.source, repo=public_url(repo) if committed else repo)
    return edit_config(
        path, lambda text: edit.switch_hook(text, path, source, hook.id, enabled, hook.aliases)
    )


def _switch_extended(text: str, path: str, hook: Mention, enabled: bool) -> str:
    """Turn a hook on or off under each item of `extends` that brings it."""
    if hook.enabled == enabled:
        return text
    for choice in hook.extended:
        scope = choice.origin.scope
        if choice.use.enabled and choice.deciders[-1] is not scope.top:
            message = f"{hook.name} is required by a config that this one extends."
            raise HookfwError(message, choice.use.place, "Ask its owners for a waiver.")
        item = scope.extensions[-1].source
        text = edit.switch_hook(text, path, item, hook.name, enabled, choice.names)
        if enabled and choice.is_on_as_extended:
            text = edit.drop_empty_change(text, path, item, choice.names)
    return text


def custom_hooks_path(project: Project, scope: ScopeName, typed: str) -> str:
    """Return the path of a file of custom hooks, as a scope's config should spell it."""
    parent, name = os.path.split(os.path.expanduser(typed))
    file = os.path.join(os.path.realpath(parent), name)
    if not os.path.isfile(file):
        raise HookfwError("There is no such file.", Place(file), "Name a file of @hook functions.")
    relative = os.path.relpath(file, os.path.dirname(project.config_path(scope)))
    return relative if SCOPES[scope].committed or relative.split(os.sep)[0] != os.pardir else file


def repo_for(project: Project, scope: ScopeName, repo: str, folder: str) -> str:
    """Return a `repo` that is relative to `folder`, as a scope's config should spell it."""
    start = os.path.dirname(project.config_path(scope))
    return rebased(repo, folder, start if SCOPES[scope].in_clone else None)


def edit_config(path: str, change: Callable[[str], str]) -> bool:
    """Apply `change` to the file's text, and write it only if that changed something."""
    with one_at_a_time(path):
        text = read_file_if_any(path)
        if (changed := change(text)) != text:
            write_text(path, changed)
    return changed != text


def one_at_a_time(path: str) -> Lock:
    """Return a lock, so that commands that read a path and then write to it take turns."""
    key = places.key_for(os.path.realpath(path))
    return Lock(os.path.join(places.state_dir(), "turns", key))


def _is_custom(project: Project, name: str) -> bool:
    plan = load_plan(project.plan_path)
    in_force = [hook.name for hook in plan.hooks] if plan else []
    return name.startswith("custom/") or f"custom/{name}" in in_force


def _mentions(origins: list[Origin]) -> list[Mention]:
    mentions = []
    listed = [origin for origin in origins if not origin.source.is_extended]
    for origin in listed:
        items = [
            one.source for one in listed if one.scope is origin.scope and one.key == origin.key
        ]
        takes_all = any(item.hooks is None for item in items)
        offered = origin.definitions
        states: dict[str, bool | None] = dict.fromkeys(offered, takes_all or None)
        states |= {
            origin.current_id(use.id): use.enabled for item in items for use in item.hooks or []
        }
        if origin.scope.extension:
            states = dict.fromkeys(states)
        mentions += [Mention(origin, hook_id, enabled) for hook_id, enabled in states.items()]
    own = {(one.scope, one.name) for one in mentions if one.enabled is not None}
    taken = [one for one in _extended_mentions(origins) if (one.scope, one.name) not in own]
    return [*taken, *mentions]


def _extended_mentions(origins: list[Origin]) -> list[Mention]:
    """Return a mention of each hook that a scope has from the configs that it extends."""
    mentions = []
    for uses in uses_by_hook(origins):
        for name in SCOPES:
            of_scope = [one for one in uses if one.origin.scope.name == name]
            if taken := tuple(one for one in of_scope if one.origin.scope.extension):
                enabled = any(one.use.enabled for one in taken)
                mentions.append(Mention(taken[0].origin, taken[0].use.id, enabled, taken))
    return mentions


def _custom_mentions(project: Project, origins: list[Origin]) -> list[Mention]:
    """Return the custom hooks of extended configs: those that have run, or that a change names."""
    plan = load_plan(project.plan_path)
    running = [hook for hook in plan.hooks if hook.source == "custom"] if plan else []
    listed = {name for choices in uses_by_hook(origins) for one in choices for name in one.names}
    mentions = []
    for origin in origins:
        scope = origin.extended
        if not (scope and scope.config.custom_hooks):
            continue
        url, changes = origin.source.pin_key[0], scope.extensions[-1].source.hooks or []
        ids = [hook.id for hook in running if hook.via and hook.via[-1]["repo"] == url]
        ids += [one.id.removeprefix("custom/") for one in changes if one.id not in listed]
        custom = Origin(scope, origin.source, origin.key, "custom")
        for id in dict.fromkeys(ids):
            use, deciders = custom_use(Hook({"source": "custom", "id": id}), scope)
            is_direct = len(scope.extensions) == 1
            choice = Choice(custom, use, deciders=deciders, is_on_as_extended=is_direct)
            mentions.append(Mention(custom, id, use.enabled, (choice,)))
    return mentions
