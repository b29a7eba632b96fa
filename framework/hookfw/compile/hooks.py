"""Compile the scopes' configs into hooks. Nothing here writes outside the cache."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field

from hookfw.base.errors import HookfwError
from hookfw.compile.local_code import local_code, missing_local_code
from hookfw.compile.merge import UNKNOWN_HOOKS, Choice, merge
from hookfw.compile.origins import NotInstalled, Origin, Permissions, Unreachable, load_origins
from hookfw.compile.resolve import build_environment, resolve, stand_in
from hookfw.compile.scopes import Scope
from hookfw.config.lock import Pins
from hookfw.config.urls import public_url
from hookfw.languages import get_language
from hookfw.model.hook import Hook
from hookfw.model.plan import signature
from hookfw.model.project import Project
from hookfw.model.scopes import GLOBAL_SCOPES
from hookfw.model.weakening import Weakening


@dataclass
class Compiled:
    """`hooks` is all that is on, with a stand-in for each that cannot run.

    `errors` are mistakes in a config or a manifest. `gaps` are what is missing though the config
    is right: a source that is down or not yet installed, a custom hooks file that does not load.
    """

    scopes: Sequence[Scope]
    origins: list[Origin]
    hooks: list[Hook] = field(default_factory=list)
    disabled: list[Hook] = field(default_factory=list)
    errors: list[HookfwError] = field(default_factory=list)
    gaps: list[HookfwError] = field(default_factory=list)
    warnings: list[HookfwError] = field(default_factory=list)
    weakenings: list[Weakening] = field(default_factory=list)
    watched: dict[str, str] = field(default_factory=dict)

    def pins(self, scope: Scope) -> Pins:
        """What the scope's lock should hold. A source that could not be had keeps its pins."""
        origins = [one for one in self.origins if one.scope is scope and one.source.is_git]
        unknown = {public_url(one.source.repo) for one in origins if not one.commit}
        return {
            **{key: commit for key, commit in scope.pins.items() if key[0] in unknown},
            **{(public_url(o.source.repo), o.source.rev): o.commit for o in origins if o.commit},
        }

    def report(self, problem: HookfwError) -> None:
        found = self.gaps if isinstance(problem, NotInstalled | Unreachable) else self.errors
        if str(problem) not in map(str, found):
            found.append(problem)


def compile_hooks(project: Project, scopes: Sequence[Scope], allowed: Permissions) -> Compiled:
    compiled = compile_origins(scopes, load_origins(project, scopes, allowed), allowed)
    if scope := next((scope for scope in scopes if scope.config.custom_hooks), None):
        _add_custom(compiled, scope, project, allowed)
    compiled.warnings += missing_local_code(compiled.origins)
    return compiled


def compile_origins(
    scopes: Sequence[Scope], origins: list[Origin], allowed: Permissions
) -> Compiled:
    compiled = Compiled(scopes, origins)
    for origin in origins:
        if origin.problem:
            compiled.report(origin.problem)
        skipped = origin.manifest.skipped if origin.manifest else []
        for text in (*origin.notes, *(f"{origin.name}: {why}" for why in skipped)):
            compiled.warnings.append(HookfwError(text))
    for choice in merge(origins):
        hooks = compiled.hooks if choice.use.enabled else compiled.disabled
        hooks.append(_hook(compiled, choice, allowed))
    for hook in compiled.hooks:
        compiled.watched |= {path: signature(path) for path in _cached_files(hook)}
    return compiled


def _hook(compiled: Compiled, choice: Choice, allowed: Permissions) -> Hook:
    if choice.origin.problem:
        return stand_in(choice, choice.origin.problem)
    try:
        hook, warnings = resolve(choice)
        compiled.warnings += warnings
        if files := local_code(hook):
            hook.files = files
        if choice.use.enabled and allowed.run_code:
            build_environment(hook, choice, allowed.deadline)
    except HookfwError as problem:
        if choice.use.enabled:
            compiled.report(problem)
        else:
            compiled.warnings.append(problem)
        return stand_in(choice, problem)
    return hook


def _cached_files(hook: Hook) -> list[str]:
    """What a hook needs from the cache. If it goes or is edited, compile brings it back."""
    paths = [hook.environment] if hook.environment else []
    if hook.commit and hook.root:
        paths.append(os.path.join(hook.root, get_language(hook.language).entry_file(hook.entry)))
    return paths


def _add_custom(compiled: Compiled, scope: Scope, project: Project, allowed: Permissions) -> None:
    from hookfw.compile import custom

    path = custom.custom_path(scope)
    compiled.watched[path] = signature(path)
    neighbours: list[str] = []
    try:
        if not allowed.run_code and scope.name not in GLOBAL_SCOPES:
            raise NotInstalled("Custom hooks are loaded only after `hookfw install`.")
        compiled.hooks += custom.discover(scope, project.root, neighbours)
    except HookfwError as problem:
        compiled.gaps.append(problem)
        compiled.hooks.append(custom.custom_stand_in(scope, problem))
    compiled.hooks[-1].files = sorted({path, *neighbours})
    compiled.watched = {**{file: signature(file) for file in neighbours}, **compiled.watched}


def with_last_good(hooks: list[Hook], last: Sequence[Hook]) -> list[Hook]:
    """Replace each hook that cannot run with the working one from the last plan, if any."""
    working = [hook for hook in last if not hook.is_unavailable]
    live = {hook.name for hook in hooks if not hook.is_unavailable}
    kept: dict[str, Hook] = {}
    for hook in hooks:
        earlier = [old for old in working if _stands_for(hook, old) and old.name not in live]
        if hook.source == "custom":  # their code is gone too; they only say where `on_error` holds
            gone = [old.made_unavailable(hook.problem) for old in last if _stands_for(hook, old)]
            earlier = [old.changed(files=hook.files) for old in gone]
        kept |= {one.name: one for one in earlier or [hook]}
    return list(kept.values())


def _stands_for(hook: Hook, old: Hook) -> bool:
    same_source = (hook.source, hook.repo, hook.subdir) == (old.source, old.repo, old.subdir)
    whole_source = hook.id == UNKNOWN_HOOKS or hook.source == "custom"
    return hook.is_unavailable and same_source and (whole_source or hook.id == old.id)
