"""Compile hooks: those of a project's scopes, or those that one manifest or config defines.

Nothing here writes outside the cache.
"""

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace

from hookfw.base.errors import HookfwError, Place, error_line
from hookfw.base.remotes import clone_origin, origin_file
from hookfw.compile.accepted.code import with_accepted_code
from hookfw.compile.accepted.holding import held_back, only_guards
from hookfw.compile.compiled import Compiled
from hookfw.compile.custom import add_custom_hooks, custom_hook, discover
from hookfw.compile.extending import check_changes
from hookfw.compile.origins import DATA_ONLY, Origin, Permissions, load_origins
from hookfw.compile.scopes import Loader, Scope, files_above, inherits, load_scope, scopes_above
from hookfw.compile.uses import add_uses, uses_by_hook
from hookfw.compile.weakenings import (
    idle_waivers,
    unsupported_hooks,
    unwatched_files,
)
from hookfw.config.load import load_config
from hookfw.config.manifest import check_entry
from hookfw.config.model import Config, Example, Manifest, Source, Use
from hookfw.config.packs import Packs
from hookfw.config.urls import source_name
from hookfw.hosts import HOST_NAMES, get_host
from hookfw.languages import get_language
from hookfw.model.hook import Hook
from hookfw.model.project import Project
from hookfw.model.scopes import CLONE_SCOPES


def compile_hooks(
    project: Project,
    scopes: Sequence[Scope],
    allowed: Permissions,
    load: Loader = load_scope,
    hosts: Sequence[str] = HOST_NAMES,
) -> Compiled:
    """Compile these scopes, and note what each of `hosts` cannot do.

    In a subfolder, `load` reads the configs above it.
    """
    compiled = Compiled(scopes, [])
    compiled.above = _load_above(compiled, project, load)
    compiled.origins = load_origins(project, compiled.all_scopes, allowed)
    if any(waiver.repos for scope in compiled.with_extended for waiver in scope.config.waivers):
        compiled.watch(origin_file(project.worktree))
        compiled.origin_url = clone_origin(project.worktree)
    _add_hooks(compiled, allowed)
    add_custom_hooks(compiled, project, allowed)
    check_changes(compiled)
    for scope in compiled.all_scopes:
        _hold_back(compiled, project, scope)
    is_known = not any(hook.is_unavailable for hook in compiled.hooks)
    for scope in scopes:
        compiled.warnings += idle_waivers(scope, compiled.hooks if is_known else None)
    retired = {hook.name: hook.deprecated for hook in compiled.hooks if hook.deprecated}
    compiled.warnings += [HookfwError(f"{name} is deprecated: {retired[name]}") for name in retired]
    compiled.warnings += _missing_local_code(compiled.origins)
    compiled.weakenings += unwatched_files(compiled.hooks)
    for host in map(get_host, hosts):
        compiled.weakenings += unsupported_hooks(host, compiled.hooks)
    return compiled


def compile_origins(
    scopes: Sequence[Scope], origins: list[Origin], allowed: Permissions
) -> Compiled:
    """Compile sources that are already loaded, with no project around them."""
    compiled = Compiled(scopes, origins)
    _add_hooks(compiled, allowed)
    has_custom = any(scope.config.custom_hooks for scope in compiled.with_extended)
    if not has_custom:
        check_changes(compiled)
    for scope in scopes:
        loaded = [origin for origin in origins if origin.scope is scope]
        is_known = not has_custom and len(loaded) == len(scope.config.sources)
        compiled.warnings += idle_waivers(scope, compiled.hooks if is_known else None)
    return compiled


def builtin_hooks() -> list[Hook]:
    """Compile every built-in hook, with its defaults."""
    everything = Config("", [Source("builtin", Place("builtin"), None)])
    return compile_hooks(Project("/"), [Scope("", everything, {})], DATA_ONLY).hooks


def _hold_back(compiled: Compiled, project: Project, scope: Scope) -> None:
    """Of a change that waits for `install`, apply only the new guards, and report the rest."""
    if not (review := scope.review):
        return
    compiled.watched |= review.watched
    compiled.hooks = [with_accepted_code(hook, scope) for hook in compiled.hooks]
    if review.held and review.offered and not scope.only_required:
        offered = [Scope(scope.name, review.offered, {})]
        brought = compile_origins(offered, load_origins(project, offered, DATA_ONLY), DATA_ONLY)
        taken = {hook.name for hook in compiled.hooks if hook.is_of(scope.name)}
        added = [hook for hook in brought.hooks if hook.name not in taken and only_guards(hook)]
        compiled.hooks += added
        compiled.weakenings += held_back(scope, review, added, taken)


def _load_above(compiled: Compiled, project: Project, load: Loader) -> list[Scope]:
    own = [scope for scope in compiled.scopes if scope.name in CLONE_SCOPES]
    if not own:
        return []
    compiled.watch(files_above(project))
    inheriting = [scope.config for scope in own if scope.config.inherit]
    try:
        above = scopes_above(project, inherits(own), load)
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
    for uses in uses_by_hook(compiled.origins):
        add_uses(compiled, uses, allowed)
    for hook in compiled.hooks:
        compiled.watch(_cached_files(hook))


def _missing_local_code(origins: Iterable[Origin]) -> Iterator[HookfwError]:
    """Warn of each local hook whose file is missing. It runs once the file is there."""
    for origin in origins:
        for use in origin.source.hooks or ():
            try:
                if use.definition and use.enabled:
                    check_entry(use.definition, origin.root)
            except HookfwError as problem:
                yield problem
            except OSError as error:
                yield HookfwError(error_line(error), use.place)


def _cached_files(hook: Hook) -> list[str]:
    """Return what a hook needs from the cache. If that goes or is edited, compile restores it."""
    paths = [hook.environment] if hook.environment else []
    if hook.commit and hook.root:
        paths.append(os.path.join(hook.root, get_language(hook.language).entry_file(hook.entry)))
    return paths


@dataclass
class DefinedHooks:
    """The hooks of one manifest or config, with nothing pinned or installed.

    `project_dir` is set for a project's local hooks.
    """

    hooks: list[Hook] = field(default_factory=list)
    examples: dict[str, list[Example]] = field(default_factory=dict)
    errors: list[HookfwError] = field(default_factory=list)
    warnings: list[HookfwError] = field(default_factory=list)
    project_dir: str = ""
    packs: Packs = field(default_factory=Packs)


def hooks_in_folder(manifest: Manifest, folder: str, only: Sequence[str] = ()) -> DefinedHooks:
    """Compile a working tree's hooks, as they are on disk."""
    source, scope = Source(folder, Place(folder), None), Scope("", Config(folder), {})
    origin = Origin(scope, source, (folder, ""), source_name(folder), manifest, folder)
    return hooks_of_origin(origin, only)


def hooks_of_origin(origin: Origin, only: Sequence[str] = ()) -> DefinedHooks:
    """Compile a source's hooks with their defaults: all of them, or `only` those ids."""
    uses = [Use(name, origin.source.place) for name in only] or None
    return _defined_hooks(replace(origin, source=replace(origin.source, hooks=uses)))


def hooks_in_config(config_path: str) -> DefinedHooks:
    """Compile the hooks that a config defines, even those it turns off, and its custom ones."""
    scope = Scope("", load_config(config_path), {})
    local = [source for source in scope.config.sources if source.repo == "local"]
    uses = [replace(use, enabled=True) for source in local for use in source.hooks or ()]
    manifest = Manifest(
        {use.id: use.definition for use in uses if use.definition}, packs=scope.config.packs
    )
    source = Source("local", Place(config_path), uses)
    origin = Origin(scope, source, (source.repo, ""), source.repo, manifest, scope.folder)
    defined = replace(_defined_hooks(origin), project_dir=os.path.realpath(scope.folder))
    if not scope.config.custom_hooks:
        return defined
    try:
        for definition in discover(scope, defined.project_dir, []):
            hook = custom_hook(Compiled([], []), scope, definition, Permissions())
            defined.hooks.append(hook)
            defined.examples[hook.name] = definition.examples
    except HookfwError as error:
        defined.errors.append(error)
    return defined


def _defined_hooks(origin: Origin) -> DefinedHooks:
    compiled = compile_origins([origin.scope], [origin], Permissions())
    defined = DefinedHooks(errors=[*compiled.errors, *compiled.gaps], warnings=compiled.warnings)
    definitions = origin.definitions
    if origin.manifest:
        defined.packs = origin.manifest.packs
    for hook in compiled.hooks:
        if hook.is_unavailable:
            continue
        try:
            check_entry(definitions[hook.id], origin.root)
        except HookfwError as error:
            defined.errors.append(error)
        else:
            defined.hooks.append(hook)
            defined.examples[hook.name] = definitions[hook.id].examples
    return defined
