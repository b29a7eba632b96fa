"""Fetch the sources that each scope lists, and read their manifests and the configs it extends."""

import os
import posixpath
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from functools import lru_cache
from itertools import chain, count

from hookfw.base.errors import HookfwError, Place
from hookfw.compile.scopes import Extension, Scope
from hookfw.config.load import parse_config
from hookfw.config.lock import LockFile, Pins, parse_lock
from hookfw.config.manifest import builtin_manifest, check_inside, load_manifest
from hookfw.config.model import Config, Definition, Manifest, Source
from hookfw.config.plugin_ids import hooks_named_alike, with_ids
from hookfw.config.urls import joined, public_url, source_name
from hookfw.config.yaml_tree import read_file
from hookfw.languages import get_language
from hookfw.migrations import plugin_data
from hookfw.model.project import Project
from hookfw.model.scopes import DEFAULT_SCOPE, GLOBAL_SCOPES, PROJECT_CONFIG, SCOPES
from hookfw.store.sources import Fetched, SourceRequest, fetch_all, from_cache, source_folder

SourceKey = tuple[str, str]  # a repository's address, and a subdir
RESERVED_NAMES = ("builtin", "local", "custom")
EXTENDS_DEPTH = 5
EXTENDS_COUNT = 100  # for one scope, at all depths


@dataclass(frozen=True)
class Permissions:
    """What a compile may do. `sources` has the URLs that it may fetch; None allows any.

    `fetch`, if given, is asked for each source in place of the store.
    """

    sources: Collection[str] | None = None
    _: KW_ONLY
    run_code: bool = True  # load the custom hooks' file, and build environments
    pins_packages: bool = False  # ask the index about those that the lock lacks
    interactive: bool = False
    deadline: float | None = None
    progress: Callable[[SourceRequest], None] | None = None
    fetch: Callable[[SourceRequest], Fetched | HookfwError | None] | None = None

    def may_fetch(self, scope: Scope, url: str) -> bool:
        """Whether a source may be fetched. One from a config outside the clone always may.

        So may one that an extended config names: that config could run any code itself.
        """
        if self.sources is None or scope.name in GLOBAL_SCOPES or scope.extension:
            return True
        return url in map(public_url, self.sources)


# Fetches nothing and runs nothing.
DATA_ONLY = Permissions(sources=(), run_code=False)
# Reads what is pinned and cached.
OFFLINE = Permissions(run_code=False, fetch=from_cache)


@dataclass
class Origin:
    """A source that a scope lists, with its manifest or the `problem` that kept it from loading.

    An item of `extends` has no manifest. It has its config as the scope `extended`.
    """

    scope: Scope
    source: Source
    key: SourceKey  # equal for the same source in any scope, at any rev
    name: str = ""
    manifest: Manifest | None = None
    root: str = ""
    commit: str = ""
    problem: HookfwError | None = None
    notes: list[str] = field(default_factory=list)
    extended: Scope | None = None

    @property
    def address(self) -> str:
        """The repository and the subdir as one text, however the config spells them."""
        return "/".join(self.key).rstrip("/")

    @property
    def is_defined_in_config(self) -> bool:
        """Whether these are the hooks under a config's `repo: local`."""
        return any(use.definition for use in self.source.hooks or ())

    @property
    def is_pinned_by_extended(self) -> bool:
        """Whether the lock of a config that it came through has this very commit for it."""
        return self.commit in [
            step.lock.pins.get(self.source.pin_key) for step in self.scope.extensions
        ]

    def is_or_comes_through(self, item: Source) -> bool:
        """Whether this is the origin of a config's item, or one that the item brings."""
        return self.source.place is item.place or self.scope.comes_through(item)

    @property
    def definitions(self) -> dict[str, Definition]:
        """Its hooks by id. Without a manifest it has none."""
        return self.manifest.hooks if self.manifest else {}

    def aliases_of(self, id: str) -> list[str]:
        return self.definitions[id].aliases if id in self.definitions else []

    def current_id(self, name: str) -> str:
        return self.manifest.current_id(name) if self.manifest else name


class NotInstalled(HookfwError):
    """The source waits for `hookfw install`."""


class Unreachable(HookfwError):
    """A fetch or a build failed, and may work later."""


def load_origins(project: Project, scopes: Sequence[Scope], allowed: Permissions) -> list[Origin]:
    """Fetch and read each source of these scopes. One that fails gets a `problem`.

    After them come the sources of the configs that they extend, level by level.
    """
    origins: list[Origin] = []
    while scopes:
        level = [_origin(project, scope, one) for scope in scopes for one in scope.config.sources]
        origins += level
        _refuse_endless_extends(origins)
        unread = [origin for origin in level if not (origin.manifest or origin.problem)]
        wanted = [_request_for(project, origin, allowed) for origin in unread]
        fetched = fetch_sources(list(filter(None, wanted)), allowed)
        for origin, request in zip(unread, wanted, strict=True):
            _load(origin, fetched[request] if request else None)
        scopes = [origin.extended for origin in level if origin.extended]
    names = names_by_address(origins)
    for origin in origins:
        origin.name = names[origin.key]
    _name_plugins(origins)
    return origins


def _origin(project: Project, scope: Scope, source: Source) -> Origin:
    """Return a source's origin, which is complete if it needs no fetch."""
    if extension := scope.extension:
        place = posixpath.join(extension.source.repo, extension.source.subdir)
        source = replace(source, repo=joined(place, source.repo))
    origin = Origin(scope, source, source.identity(project.sources_base(scope.top.config.path)))
    if source.repo == "builtin":
        origin.manifest = builtin_manifest()
    elif source.repo == "local":
        defined = {use.id: use.definition for use in source.hooks or () if use.definition}
        origin.manifest, origin.root = Manifest(defined), scope.folder
        if extension:  # these are the hooks of the extended repository, pinned with it
            own = replace(extension.source, hooks=source.hooks, place=source.place)
            origin.source = replace(own, is_extended=False)
            origin.key, origin.commit = extension.key, extension.commit
    return origin


def _refuse_endless_extends(origins: list[Origin]) -> None:
    """Give a problem to each unread item of `extends` that closes a circle, or passes a limit."""
    items = [origin for origin in origins if origin.source.is_extended]
    for origin in items:
        if origin.extended or origin.problem:
            continue
        source, steps = origin.source, origin.scope.extensions[::-1]
        path = " -> ".join(_label(one) for one in (*(step.source for step in steps), source))
        if any((step.key, step.source.rev) == (origin.key, source.rev) for step in steps):
            message = f"`extends` goes in a circle: {path}."
        elif len(steps) >= EXTENDS_DEPTH:
            message = f"`extends` goes more than {EXTENDS_DEPTH} deep: {path}."
        elif sum(one.scope.top is origin.scope.top for one in items) > EXTENDS_COUNT:
            message = f"`extends` takes more than {EXTENDS_COUNT} configs in all."
        else:
            continue
        origin.problem = HookfwError(message, source.place, "Take one of them out.")


def fetch_sources(
    requests: list[SourceRequest], allowed: Permissions
) -> Mapping[SourceRequest, Fetched | HookfwError | None]:
    if allowed.fetch:
        return {request: allowed.fetch(request) for request in requests}
    return fetch_all(
        requests,
        interactive=allowed.interactive,
        deadline=allowed.deadline,
        progress=allowed.progress,
    )


def _request_for(project: Project, origin: Origin, allowed: Permissions) -> SourceRequest | None:
    source, base = origin.source, project.sources_base(origin.scope.top.config.path)
    if not allowed.may_fetch(origin.scope, public_url(source.repo)):
        return None
    pin = origin.scope.pins.get(source.pin_key)
    return SourceRequest(source.repo, source.rev, base, pin, source.signers)


def _load(origin: Origin, fetched: Fetched | HookfwError | None) -> None:
    source = origin.source
    if fetched is None:
        message = f"The source {public_url(source.repo)} is not installed in this clone."
        origin.problem = NotInstalled(message, source.place, "To trust it, run `hookfw install`.")
    elif isinstance(fetched, HookfwError):
        origin.problem = Unreachable(fetched.message, source.place, fetched.hint)
    else:
        origin.commit, origin.notes = fetched.commit, fetched.notes
        try:
            origin.root = source_folder(fetched.folder, source.subdir)
            if source.is_extended:
                origin.extended = _extended_scope(origin)
            else:
                origin.manifest = with_ids(load_manifest(origin.root), source.ids)
                _expand_ambiguous_ids(origin, origin.manifest)
        except HookfwError as error:
            origin.problem = _without_cache_path(error, origin, fetched.folder)


def _extended_scope(origin: Origin) -> Scope:
    """Read an extended repository's config. Its lock pins what the scope does not list itself."""
    if not has_config(origin.root):
        hint = "Check its `rev` and `subdir`. A repository of hooks goes under `repos`."
        raise HookfwError(f"There is no {PROJECT_CONFIG} to extend.", hint=hint)
    label = f"{_label(origin.source)}: {posixpath.join(origin.source.subdir, '')}"
    config, locked = _read_extended(origin.root, label)
    place = posixpath.join(origin.source.repo, origin.source.subdir)
    pins = {(public_url(joined(place, repo)), rev): pin for (repo, rev), pin in locked.pins.items()}
    by = origin.scope
    extension = Extension(
        by, origin.source, origin.key, origin.commit, origin.root, replace(locked, pins=pins)
    )
    # The project's own items keep their pins, and an outer lock comes before an inner one.
    settled = by.top.git_sources.union(*(step.lock.pins for step in by.extensions))
    pins = by.pins | pins | {key: pin for key, pin in by.pins.items() if key in settled}
    return replace(by, config=config, pins=pins, review=None, extension=extension)


def has_config(folder: str) -> bool:
    """Whether a source's folder has a config that can be extended."""
    return bool(folder) and os.path.lexists(os.path.join(folder, PROJECT_CONFIG))


@lru_cache(maxsize=32)  # many projects extend one commit, whose files never change
def _read_extended(folder: str, label: str) -> tuple[Config, LockFile]:
    """Read the config and the lock in a cached folder. Errors name them after `label`."""

    def text_of(name: str) -> str:
        check_inside(folder, name, Place(folder))
        return read_file(os.path.join(folder, name))

    config = parse_config(text_of(PROJECT_CONFIG), label + PROJECT_CONFIG, is_extended=True)
    for use in (use for source in config.sources for use in source.hooks or ()):
        hook = use.definition
        if hook and (file := get_language(hook.language).entry_file(hook.entry)):
            check_inside(folder, file, hook.entry_place or hook.place)
    if config.custom_hooks:
        check_inside(folder, config.custom_hooks, config.custom_hooks_place or Place(folder))
    lock = SCOPES[DEFAULT_SCOPE].lock_name
    has_lock = os.path.lexists(os.path.join(folder, lock))
    return config, parse_lock(text_of(lock), label + lock) if has_lock else LockFile()


def _label(source: Source) -> str:
    return f"{public_url(source.repo)} at {source.rev}"


def _expand_ambiguous_ids(origin: Origin, manifest: Manifest) -> None:
    """Make an id that now fits several of a plugin's hooks mean them all, so none is off."""
    listed = [one for one in origin.scope.config.sources if one.repo == origin.source.repo]
    named = {use.id for one in listed for use in one.hooks or ()}
    uses = []
    for use in origin.source.hooks or ():
        if meant := hooks_named_alike(manifest, use):
            origin.notes = [*origin.notes, f"`{use.id}` now stands for {', '.join(meant)}."]
            uses += [replace(use, id=id) for id in meant if id not in named]
        else:
            uses.append(use)
    if origin.source.hooks:
        origin.source = replace(origin.source, hooks=uses)


def pins_of(scope: Scope, origins: list[Origin]) -> Pins:
    """Return what a scope's lock should hold. What could not be read keeps its pins."""
    own = _pinned_by(scope, origins)
    kept = scope.pins
    if _are_all_known(own):
        unread = {public_url(one.source.repo) for one in own if not one.commit}
        kept = {key: commit for key, commit in kept.items() if key[0] in unread}
    return kept | {one.source.pin_key: one.commit for one in own if one.commit}


def lock_keys(scope: Scope, origins: list[Origin]) -> set[tuple[str, str]]:
    """Return the URL and rev of each pin that a scope's lock should have."""
    own = _pinned_by(scope, origins)
    keys = {one.source.pin_key for one in own}
    return keys if _are_all_known(own) else keys | scope.pins.keys()


def _pinned_by(scope: Scope, origins: list[Origin]) -> list[Origin]:
    return [one for one in origins if one.scope.top is scope and one.source.is_git]


def _are_all_known(origins: list[Origin]) -> bool:
    """Whether each extended config was read, so that no source is missing from the list."""
    return all(one.extended for one in origins if one.source.is_extended)


def _name_plugins(origins: list[Origin]) -> None:
    """Give each plugin in a subdir its own name, which does not depend on the order of sources."""
    own = {one.key: one.manifest.plugin for one in origins if one.manifest and one.source.subdir}
    names = {origin.key: origin.name for origin in origins if not own.get(origin.key)}
    for origin in origins:
        if plugin := own.get(origin.key):
            full = f"{source_name(origin.source.repo)}-{plugin}"
            name = _free_name([plugin, full], full, names.values())
            origin.name = names.setdefault(origin.key, name)


def _without_cache_path(error: HookfwError, origin: Origin, folder: str) -> HookfwError:
    """Return the error with the source's name in place of a path in the cache."""
    source, place = origin.source, error.place
    label, hint = _label(source), error.hint
    if place and place.line:
        if not place.file.startswith(label):
            place.file = f"{label}: {os.path.relpath(place.file, folder)}"
        return error
    if place and place.file == origin.root and has_config(origin.root) and not source.is_extended:
        hint = "To take its config, list it under `extends`, where `hooks` can change its hooks."
    return HookfwError(f"{label}: {error.message}", source.place, hint)


def names_by_address(origins: list[Origin]) -> dict[SourceKey, str]:
    """Name each source after its repository, adding its subdir or a number where that is taken."""
    names: dict[SourceKey, str] = {}
    for origin in origins:
        repo, subdir = origin.source.repo, os.path.basename(origin.source.subdir)
        name = repo
        if origin.source.is_git:
            plain = source_name(origin.key[0] if repo.rstrip("/").endswith(".") else repo)
            preferred = [plain, f"{plain}-{subdir}"] if subdir else [plain]
            name = _free_name(preferred, plain, names.values())
        names.setdefault(origin.key, name)
    return names


def _free_name(preferred: list[str], stem: str, taken: Collection[str]) -> str:
    """Return the first preferred name that is free, or else `stem` with a number."""
    choices = chain(preferred, (f"{stem}-{number}" for number in count(2)))
    return next(name for name in choices if name not in taken and name not in RESERVED_NAMES)


def migrate_plugin_data(project: Project, origins: list[Origin]) -> None:
    """Bring the data folders of a project's plugins to today's format, before any of them runs."""
    names = names_by_address(origins)
    for origin in origins:
        plugin_data.migrate(origin.scope.home or project.root, names[origin.key], origin.address)
