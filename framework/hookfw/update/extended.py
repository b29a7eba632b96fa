"""Update the items of `extends`: compare all that two releases bring, and pin their sources."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from hookfw.base.errors import HookfwError
from hookfw.compile.compiled import Compiled
from hookfw.compile.extending import choices_of
from hookfw.compile.hooks import compile_origins
from hookfw.compile.origins import Origin, Permissions, load_origins, pins_of
from hookfw.compile.resolve import definition_of
from hookfw.compile.scopes import Scope
from hookfw.compile.uses import as_asked
from hookfw.compile.weakenings import Resolved
from hookfw.config.lock import Pins
from hookfw.config.model import Config
from hookfw.model.project import Project
from hookfw.model.scopes import DEFAULT_SCOPE, SCOPES
from hookfw.store.git import Access, for_each, locate
from hookfw.store.sources import Fetched, SourceRequest
from hookfw.update.differences import FieldChange, as_configured, hook_differences, pack_differences
from hookfw.update.releases import Upstreams
from hookfw.update.vetting import Changes, Update, changed_files

_POLICY_FILES = {SCOPES[DEFAULT_SCOPE].config_name, SCOPES[DEFAULT_SCOPE].lock_name}


@dataclass
class ExtendedUpdater:
    """Follows one scope's `extends` through an update. It runs none of their code."""

    project: Project
    scope: Scope
    upstreams: Upstreams
    interactive: bool

    def vet(self, update: Update) -> None:
        """Fill in the changes, problems and inner pins of an item that moves."""
        if not (update.old and update.new):
            return
        old_release, new_release = update.old_and_new()
        old = self._compile(update, old_release, self.scope.pins)
        new = self._compile(update, new_release, self._pins_that_stay(old.origins))
        update.notes += dict.fromkeys(note for origin in new.origins for note in origin.notes)
        for problem in (*new.errors, *new.gaps):
            update.add_problem(problem)
        if update.problems:
            return
        pins, own = new.pins(new.scopes[0]), self.scope.git_sources
        update.inner_pins = {key: pin for key, pin in pins.items() if key not in own}
        update.deprecated = {hook.name: hook.deprecated for hook in new.hooks if hook.deprecated}
        known = set(map(str, old.warnings))
        update.notes += [str(one) for one in new.warnings if one.place and str(one) not in known]
        if lost := next((origin.problem for origin in old.origins if origin.problem), None):
            update.notes.append(f"The two releases cannot be compared. {lost.message}")
        else:
            update.changes = _changes(old, new)

    def pins_for(self, config: Config, pins: Pins) -> Pins:
        """Return those of the pins that the updated config still needs, and any that it lacks."""
        scope = replace(self.scope, config=config, pins=pins)
        return pins_of(scope, load_origins(self.project, [scope], self._allowed))

    @property
    def _allowed(self) -> Permissions:
        return Permissions(run_code=False, fetch=self._fetch)

    def _fetch(self, wanted: SourceRequest) -> Fetched | HookfwError:
        return for_each([wanted], self.upstreams.fetched, interactive=self.interactive)[wanted]

    def _compile(self, update: Update, at: SourceRequest, pins: Pins) -> Compiled:
        """Compile the item alone, at one release."""
        source = replace(update.source, rev=at.rev, signers=at.signers)
        config = Config(self.scope.config.path, [source])
        scope = replace(self.scope, config=config, pins=pins | {source.pin_key: at.pin or ""})
        origins = load_origins(self.project, [scope], self._allowed)
        return compile_origins([scope], origins, self._allowed)

    def _pins_that_stay(self, origins: list[Origin]) -> Pins:
        """Return the pins, without those of inner sources on a branch: these move with it."""
        base = self.project.sources_base(self.scope.config.path)
        inner = [one.source for one in origins if one.scope.extension and one.source.is_git]
        urls = {source.pin_key: source.repo for source in inner}

        def is_branch(key: tuple[str, str], access: Access) -> bool:
            return self.upstreams.refs(locate(urls[key], base), access).is_branch(key[1])

        keys = urls.keys() - self.scope.git_sources
        moves = for_each(keys, is_branch, interactive=self.interactive)
        return {key: pin for key, pin in self.scope.pins.items() if moves.get(key) is not True}


def _changes(old: Compiled, new: Compiled) -> Changes:
    before, after = _hooks_of(old), _hooks_of(new)
    now_called = {alias: name for name, one in after.items() for alias in one.hook.names}
    kept = {name: now_called[name] for name in before if name in now_called}
    fields = [one for name, now in kept.items() for one in _differences(before[name], after[now])]
    custom_before, custom_after = _custom_files(old), _custom_files(new)
    for name in custom_before.keys() & custom_after.keys():
        kept[name] = name
        fields += _custom_differences(name, custom_before[name], custom_after[name])
    fields += _waiver_differences(old, new)
    files = changed_files(old.origins[0].root, new.origins[0].root)
    if not custom_after:  # or else the config may have changed one of them
        files -= _POLICY_FILES
    return Changes(
        added=[name for name in (*after, *custom_after) if name not in kept.values()],
        removed=[name for name in (*before, *custom_before) if name not in kept],
        changed=list(dict.fromkeys(one.name for one in fields)),
        renamed={name: now for name, now in kept.items() if name != now},
        other_files=sorted(files),
        fields=[*fields, *_source_differences(old, new)],
        packs=pack_differences(old.packs, new.packs),
    )


def _hooks_of(compiled: Compiled) -> dict[str, Resolved]:
    """Return the hooks that an extended config turns on, before the project changes any."""
    extended = compiled.origins[0].extended
    hooks: dict[str, Resolved] = {}
    for choice in choices_of(extended, compiled.origins) if extended else ():
        if choice.use.enabled:
            resolved = as_asked(choice)
            hooks.setdefault(resolved.hook.name, resolved)
    return hooks


def _differences(old: Resolved, new: Resolved) -> Iterator[FieldChange]:
    was, now = old.hook, new.hook
    if not (was.is_unavailable or now.is_unavailable):
        definitions = (as_configured(definition_of(one.choice), one.hook) for one in (old, new))
        yield from hook_differences(now.name, *definitions)
    if was.required != now.required:
        yield FieldChange(now.name, "required", was.required, now.required, was.required)


def _custom_files(compiled: Compiled) -> dict[str, Scope]:
    """Return the extended configs that have custom hooks, by the name of their file."""
    having = [scope for scope in compiled.with_extended if scope.config.custom_hooks]
    return {f"custom/{scope.config.custom_hooks}": scope for scope in having}


def _custom_differences(name: str, old: Scope, new: Scope) -> Iterator[FieldChange]:
    """Compare what configs say of a file's hooks. Only running the file would tell more."""
    if old.requires() != new.requires():
        yield FieldChange(name, "required", old.requires(), new.requires(), old.requires())
    was, now = old.on_error or "allow", new.on_error or "allow"
    if was != now:
        yield FieldChange(name, "on_error", was, now, now == "allow")


def _source_differences(old: Compiled, new: Compiled) -> Iterator[FieldChange]:
    """Yield what differs in each inner source: its signers, its release and its files."""
    before = {origin.key: origin for origin in old.origins if origin.commit}
    after = {origin.key: origin for origin in new.origins if origin.commit}
    for key, now in after.items():
        if key == new.origins[0].key:
            continue
        was, url = before.get(key), now.source.pin_key[0]
        if was and was.source.signers != now.source.signers:
            old_keys, new_keys = list(was.source.signers), list(now.source.signers)
            admits_more = bool(old_keys) and not (new_keys and set(new_keys) <= set(old_keys))
            yield FieldChange(url, "signers", old_keys, new_keys, admits_more)
        if was and was.commit == now.commit:
            continue
        if was and was.source.rev == now.source.rev:
            yield FieldChange(url, "commit", was.commit[:12], now.commit[:12])
        else:
            yield FieldChange(url, "rev", was and was.source.rev, now.source.rev)
        for path in sorted(changed_files(was.root, now.root)) if was else ():
            yield FieldChange(url, "file", path, path)


def _waiver_differences(old: Compiled, new: Compiled) -> Iterator[FieldChange]:
    before, after = _waivers(old), _waivers(new)
    for name in before | after:
        was, now = before.get(name, []), after.get(name, [])
        if was != now:
            yield FieldChange(name, "waivers", was, now, not set(now) <= set(was))


def _waivers(compiled: Compiled) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for waiver in (one for scope in compiled.with_extended for one in scope.config.waivers):
        where = ", ".join(waiver.repos or ["every project"])
        found.setdefault(waiver.hook, []).append(f"through {waiver.until} in {where}")
    return found
