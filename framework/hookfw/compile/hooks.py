"""Compile the scopes' configs into hooks. Nothing here writes outside the cache."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from hookfw.base.errors import HookfwError, Place
from hookfw.base.remotes import clone_origin, origin_file
from hookfw.compile.accepted.holding import held_back, only_guards, with_accepted_code
from hookfw.compile.host_limits import shortfalls, unread_commands
from hookfw.compile.local_code import local_code, missing_local_code
from hookfw.compile.merge import UNKNOWN_HOOKS, Choice, custom_hooks_in_force, merge, uses_by_hook
from hookfw.compile.origins import (
    DATA_ONLY,
    NotInstalled,
    Origin,
    Permissions,
    Unreachable,
    load_origins,
)
from hookfw.compile.overrides import Resolved, differences, left_out
from hookfw.compile.resolve import build_environment, resolve, stand_in
from hookfw.compile.scopes import Scope, load_scope
from hookfw.compile.subfolders import Loader, files_above, scopes_above
from hookfw.compile.waivers import effect_of, idle_waivers, waived, waiver_for
from hookfw.config.lock import Pins
from hookfw.config.urls import public_url
from hookfw.hosts import HOST_NAMES, get_host
from hookfw.languages import get_language
from hookfw.model.hook import Hook
from hookfw.model.plan import signature
from hookfw.model.project import Project
from hookfw.model.scopes import CLONE_SCOPES, GLOBAL_SCOPES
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
    above: Sequence[Scope] = ()
    origin_url: str = ""  # the clone's, where a waiver asks for it

    @property
    def all_scopes(self) -> list[Scope]:
        """With those above a subfolder, in order of precedence."""
        return sorted([*self.scopes, *self.above], key=lambda scope: scope.rank)

    def add(self, hooks: list[Hook]) -> None:
        """Add the hooks of one name, and what each scope's waivers do to them."""
        self.hooks += hooks
        for scope in self.all_scopes:
            if waiver := waiver_for(hooks[0], scope, self.origin_url):
                self.weakenings += effect_of(waiver, scope, hooks)

    def watch(self, paths: Iterable[str]) -> None:
        self.watched = {**{path: signature(path) for path in paths}, **self.watched}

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


def compile_hooks(
    project: Project, scopes: Sequence[Scope], allowed: Permissions, load: Loader = load_scope
) -> Compiled:
    """Compile these scopes. In a subfolder, `load` reads the configs above it."""
    compiled = Compiled(scopes, [])
    compiled.above = _above(compiled, project, load)
    if any(waiver.repos for scope in compiled.all_scopes for waiver in scope.config.waivers):
        compiled.watch(origin_file(project.worktree))
        compiled.origin_url = clone_origin(project.worktree)
    compiled.origins = load_origins(project, compiled.all_scopes, allowed)
    _add_hooks(compiled, allowed)
    _add_custom_hooks(compiled, project, allowed)
    for scope in compiled.all_scopes:
        _hold_back(compiled, project, scope)
    is_known = not any(hook.is_unavailable for hook in compiled.hooks)
    for scope in scopes:
        compiled.warnings += idle_waivers(scope, compiled.hooks if is_known else None)
    compiled.warnings += missing_local_code(compiled.origins)
    compiled.weakenings += unread_commands(compiled.hooks)
    for host in map(get_host, HOST_NAMES):
        compiled.weakenings += shortfalls(host, compiled.hooks)
    return compiled


def compile_origins(
    scopes: Sequence[Scope], origins: list[Origin], allowed: Permissions
) -> Compiled:
    """Compile sources that are already loaded, with no project around them."""
    compiled = Compiled(scopes, origins)
    _add_hooks(compiled, allowed)
    for scope in scopes:
        is_known = not scope.config.custom_hooks and len(origins) == len(scope.config.sources)
        compiled.warnings += idle_waivers(scope, compiled.hooks if is_known else None)
    return compiled


def _hold_back(compiled: Compiled, project: Project, scope: Scope) -> None:
    """Of a change that waits for `install`, apply only the new guards, and report the rest."""
    if not (review := scope.review):
        return
    compiled.watched |= review.watched
    compiled.hooks = [with_accepted_code(hook, scope) for hook in compiled.hooks]
    if review.held and review.offered and not scope.only_required:
        offered = [Scope(scope.name, review.offered, {})]
        brought = compile_origins(offered, load_origins(project, offered, DATA_ONLY), DATA_ONLY)
        taken = {hook.name for hook in compiled.hooks}
        added = [hook for hook in brought.hooks if hook.name not in taken and only_guards(hook)]
        compiled.hooks += added
        compiled.weakenings += held_back(scope, review, added)


def _above(compiled: Compiled, project: Project, load: Loader) -> list[Scope]:
    own = [scope for scope in compiled.scopes if scope.name in CLONE_SCOPES]
    if not own:
        return []
    compiled.watch(files_above(project))
    inheriting = [scope.config for scope in own if scope.config.inherit]
    try:
        above = scopes_above(project, bool(inheriting), load)
    except (HookfwError, OSError) as problem:
        compiled.report(problem if isinstance(problem, HookfwError) else HookfwError(str(problem)))
        return []
    if inheriting and not above:
        message = "`inherit` has no effect: there is no config above this one in a git repository."
        compiled.warnings.append(HookfwError(message, Place(inheriting[0].path), "Remove it."))
    return above


def _add_hooks(compiled: Compiled, allowed: Permissions) -> None:
    for origin in compiled.origins:
        if origin.scope.only_required:
            continue
        if origin.problem:
            compiled.report(origin.problem)
        skipped = origin.manifest.skipped if origin.manifest else []
        for text in (*origin.notes, *(f"{origin.name}: {why}" for why in skipped)):
            compiled.warnings.append(HookfwError(text))
    for candidates in uses_by_hook(compiled.origins):
        running = [Resolved(one, _hook(compiled, one, allowed)) for one in merge(candidates)]
        if len(candidates) > 1 or not running:
            for choice in candidates:
                compiled.weakenings += differences(_as_asked(choice), running)
        if running:
            _add_running(compiled, running)
        elif off := [one for one in candidates if not one.origin.scope.only_required]:
            compiled.disabled.append(_hook(compiled, off[0], allowed))
    for hook in compiled.hooks:
        compiled.watch(_cached_files(hook))


def _add_running(compiled: Compiled, running: list[Resolved]) -> None:
    """Add the hooks of one name. One that would do just what another does is not run twice."""
    hooks: list[Hook] = []
    for one in running:
        choice, scope = one.choice, one.choice.origin.scope
        hook = waived(one.hook, waiver_for(one.hook, scope, compiled.origin_url))
        if not choice.required and scope.requires(choice.use.required):
            hook.scope = choice.params_scope  # it is here only for that scope's params
        if twin := next((other for other in hooks if _conduct(other) == _conduct(hook)), None):
            twin.shared_with = [*twin.shared_with, hook.scope]
        else:
            hooks.append(hook)
    compiled.add(hooks)


def _conduct(hook: Hook) -> dict[str, object]:
    """All that decides what a hook does."""
    labels = ("scope", "params_scope", "shared_with", "required", "repo", "rev", "description")
    return {key: value for key, value in vars(hook).items() if key not in labels}


def _as_asked(choice: Choice) -> Resolved:
    """The hook that one scope would get alone. It is only compared, so nothing is reported."""
    return Resolved(choice, _hook(Compiled([], []), choice, DATA_ONLY))


def _hook(compiled: Compiled, choice: Choice, allowed: Permissions) -> Hook:
    if choice.origin.problem:
        compiled.report(choice.origin.problem)
        return stand_in(choice, choice.origin.problem)
    try:
        hook, warnings = resolve(choice)
        compiled.warnings += [w for w in warnings if str(w) not in map(str, compiled.warnings)]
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


def _add_custom_hooks(compiled: Compiled, project: Project, allowed: Permissions) -> None:
    if not (having := [scope for scope in compiled.all_scopes if scope.config.custom_hooks]):
        return
    from hookfw.compile.custom import custom_path

    in_force = custom_hooks_in_force(having)
    by_file = {custom_path(scope): scope for scope in reversed(in_force)}
    for scope in having:
        if by_file.get(custom_path(scope)) is scope:
            for hook in _custom_hooks(compiled, scope, project, allowed):
                compiled.add([waived(hook, waiver_for(hook, scope, compiled.origin_url))])
        elif custom_path(scope) not in by_file:
            for hook in _custom_hooks(Compiled([], []), scope, project, allowed):  # for the names
                compiled.weakenings.append(left_out(hook.name, scope, in_force))


def _custom_hooks(
    compiled: Compiled, scope: Scope, project: Project, allowed: Permissions
) -> list[Hook]:
    from hookfw.compile import custom

    path = custom.custom_path(scope)
    compiled.watch([path])
    neighbours: list[str] = []
    try:
        if not allowed.run_code and scope.name not in GLOBAL_SCOPES:
            raise NotInstalled("Custom hooks are loaded only after `hookfw install`.")
        hooks = custom.discover(scope, scope.home or project.root, neighbours)
    except HookfwError as problem:
        compiled.gaps.append(problem)
        hooks = [custom.custom_stand_in(scope, problem)]
    hooks[-1].files = sorted({path, *neighbours})
    compiled.watch(neighbours)
    return hooks


def with_last_good(hooks: list[Hook], last: Sequence[Hook]) -> list[Hook]:
    """Replace each hook that cannot run with the working one from the last plan, if any."""
    working = [hook for hook in last if not hook.is_unavailable]
    live = {hook.key for hook in hooks if not hook.is_unavailable}
    kept: list[Hook] = []
    for hook in hooks:
        earlier = [old for old in working if _stands_for(hook, old) and old.key not in live]
        if hook.source == "custom":  # their code is gone too; they only say where `on_error` holds
            gone = [old.made_unavailable(hook.problem) for old in last if _stands_for(hook, old)]
            earlier = [old.changed(files=hook.files) for old in gone if old.key not in live]
        kept += [one for one in earlier or [hook] if one not in kept]
    return kept


def _stands_for(hook: Hook, old: Hook) -> bool:
    same_source = (hook.source, hook.repo, hook.subdir) == (old.source, old.repo, old.subdir)
    whole_source = hook.id == UNKNOWN_HOOKS or hook.source == "custom"
    return hook.is_unavailable and same_source and (whole_source or hook.id == old.id)
