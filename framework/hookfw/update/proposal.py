"""What `autoupdate` would do to one scope, worked out as data before anything is written."""

import os
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

from hookfw.base.errors import HookfwError, Place
from hookfw.base.files import write_text
from hookfw.base.immutable import immutable
from hookfw.config import edit
from hookfw.config.load import load_config, parse_config
from hookfw.config.lock import Pins, load_lock, save_lock
from hookfw.config.manifest import load_manifest
from hookfw.config.model import Config, Source, Use
from hookfw.config.plugin.renaming import ids_to_keep, with_ids
from hookfw.config.repos import address, identity
from hookfw.config.urls import public_url
from hookfw.config.yaml import document
from hookfw.model.project import Project
from hookfw.model.scopes import SCOPES, ScopeName
from hookfw.store.fetching import moved_tag_note
from hookfw.store.git import Access
from hookfw.store.parallel import for_each
from hookfw.store.request import Fetched, SourceRequest
from hookfw.store.sources import from_cache, source_folder
from hookfw.update.comparison import (
    Changes,
    Release,
    breakages,
    compare,
    deprecations,
    hooks_in_use,
    with_params,
)
from hookfw.update.releases import PinnedRev, ReleaseChoice, ReleaseRules
from hookfw.update.selection import is_selected
from hookfw.update.upstreams import Upstreams


@dataclass
class Update:
    """One git source. `old` and `new` are None if it could not be reached."""

    index: int  # in the config's `repos`
    source: Source
    wanted: SourceRequest  # as the config and the lock have it now
    old: PinnedRev | None = None
    new: PinnedRev | None = None
    changes: Changes = field(default_factory=Changes)
    deprecated: dict[str, str] = field(default_factory=dict)  # of the hooks in use
    ids: dict[str, str] = field(default_factory=dict)  # the source's `ids` at the new release
    problems: list[HookfwError] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    @property
    def status(self) -> str:
        if self.old is None:
            return "failed"
        if self.problems:
            return "refused"
        return "current" if self.old == self.new else "updated"

    def old_and_new(self) -> list[SourceRequest]:
        ends = filter(None, (self.old, self.new))
        return [replace(self.wanted, rev=end.rev, commit=end.commit) for end in ends]

    def add_problem(self, problem: HookfwError) -> None:
        place = problem.place or self.source.place
        self.problems.append(HookfwError(problem.message, place, problem.hint))


@immutable
class Proposal:
    """The config's text and pins as they are, and as they would be."""

    scope: ScopeName
    config_path: str
    lock_path: str
    updates: list[Update]
    old_text: str
    new_text: str
    old_pins: Pins
    new_pins: Pins

    @property
    def has_updates(self) -> bool:
        return any(update.status == "updated" for update in self.updates)


def propose(
    project: Project,
    scope: ScopeName,
    rules: ReleaseRules,
    repos: Sequence[str] = (),
    *,
    upstreams: Upstreams | None = None,
    interactive: bool = False,
    jobs: int | None = None,
    progress: Callable[[SourceRequest], None] | None = None,
) -> Proposal:
    """Work out the updates. This writes only to the cache, and runs none of a source's code."""
    path, lock_path = project.config_path(scope), project.lock_path(scope)
    if not os.path.exists(path):
        hint = "Run `hookfw init`, or choose another with `--scope`."
        raise HookfwError(f"There is no {scope} config.", Place(path), hint)
    text, pins = document.read_file(path), load_lock(lock_path)
    config = parse_config(text, path)
    updates = _selected(config, project.sources_base(path), pins, repos)
    upstreams = upstreams or Upstreams()

    def find_release(index: int, access: Access) -> ReleaseChoice:
        frozen = edit.frozen_tag(text, path, index) if "frozen:" in text else None
        return ReleaseChoice(updates[index].wanted, frozen, rules, upstreams, access)

    choices = for_each(updates, find_release, interactive=interactive, jobs=jobs)
    for index, choice in choices.items():
        _record_choice(updates[index], choice, pins)
    moving = [update for update in updates.values() if update.status == "updated"]
    wanted = dict.fromkeys(source for update in moving for source in update.old_and_new())
    cached = {source: found for source in wanted if (found := from_cache(source))}
    missing = [source for source in wanted if source not in cached]
    fetched = cached | for_each(
        missing, upstreams.fetched, interactive=interactive, jobs=jobs, progress=progress
    )
    own, elsewhere = (
        _uses_in(project, [scope]),
        _uses_in(project, [s for s in SCOPES if s != scope]),
    )
    for update in updates.values():
        key = identity(update.source, update.wanted.base)
        if update.status == "updated":
            _compare_releases(update, fetched, own.get(key, []), elsewhere.get(key, []))
        elif update.status == "current":
            _note_deprecations(update, own.get(key, []))
    new_text = _edited(text, path, list(updates.values()))
    new_pins = _repinned(pins, parse_config(new_text, path), moving)
    return Proposal(scope, path, lock_path, list(updates.values()), text, new_text, pins, new_pins)


def write(proposal: Proposal) -> None:
    """Save the config and its lock, in an order that leaves every rev pinned if this is killed."""
    on_disk = document.read_file(proposal.config_path), load_lock(proposal.lock_path)
    if on_disk != (proposal.old_text, proposal.old_pins):
        message = "The config or its lock changed while the sources were being fetched."
        raise HookfwError(message, Place(proposal.config_path), "Run the command again.")
    save_lock(proposal.lock_path, proposal.old_pins | proposal.new_pins)
    if proposal.new_text != proposal.old_text:
        write_text(proposal.config_path, proposal.new_text)
    save_lock(proposal.lock_path, proposal.new_pins)


def _selected(config: Config, base: str, pins: Pins, repos: Sequence[str]) -> dict[int, Update]:
    return {
        index: Update(index, one, SourceRequest(one.repo, one.rev, base, pins.get(_key(one))))
        for index, one in enumerate(config.sources)
        if is_selected(one, base, repos)
    }


def _key(source: Source, rev: str | None = None) -> tuple[str, str]:
    return public_url(source.repo), rev or source.rev


def _record_choice(update: Update, choice: ReleaseChoice | HookfwError, pins: Pins) -> None:
    if isinstance(choice, HookfwError):
        update.add_problem(choice)
        return
    update.old, update.new, update.notes = choice.old, choice.new, choice.notes
    new = choice.new
    pin = pins.get(_key(update.source, new.rev), new.commit)
    if new.rev != choice.old.rev and new.rev != new.commit and pin != new.commit:
        # Another entry has pinned this tag already, and it has moved since.
        update.new = replace(new, commit=pin)
        update.notes.append(moved_tag_note(update.old_and_new()[1], new.commit))


def _compare_releases(
    update: Update,
    fetched: dict[SourceRequest, Fetched | HookfwError],
    siblings: list[Use],
    elsewhere: list[Use],
) -> None:
    def read(wanted: SourceRequest, ids: dict[str, str]) -> Release:
        found = fetched[wanted]
        if isinstance(found, HookfwError):
            raise found
        update.notes += [note for note in found.notes if note not in update.notes]
        return _release(found, replace(update.source, ids=ids))

    old_source, new_source = update.old_and_new()
    try:
        new = read(new_source, {})
    except HookfwError as problem:
        update.add_problem(problem)
        return
    try:
        old = read(old_source, update.source.ids)
        update.ids = ids_to_keep(old.hooks, new.hooks)
        new = read(new_source, update.ids) if update.ids else new
        update.changes = compare(old, new)
    except HookfwError as problem:  # updating is the way out of a release that is lost or broken
        old, update.ids = None, update.source.ids
        new = read(new_source, update.ids)
        update.notes.append(f"The two releases cannot be compared. {problem.message}")
    name = update.new.name if update.new else new_source.rev
    uses = hooks_in_use(update.source, siblings, new)
    update.deprecated = deprecations(uses, new)
    update.problems += breakages(with_params(uses, elsewhere, new), old, new, name)


def _note_deprecations(update: Update, siblings: list[Use]) -> None:
    """For a source that stays. That is not worth a fetch, so it comes from the cache alone."""
    if found := from_cache(update.old_and_new()[0]):
        with suppress(HookfwError):  # `install` reports it
            release = _release(found, update.source)
            uses = hooks_in_use(update.source, siblings, release)
            update.deprecated = deprecations(uses, release)


def _release(found: Fetched, source: Source) -> Release:
    folder = source_folder(found.folder, source.subdir)
    return Release(folder, with_ids(load_manifest(folder), source.ids).hooks)


def _uses_in(project: Project, scopes: list[ScopeName]) -> dict[tuple[str, str], list[Use]]:
    uses: dict[tuple[str, str], list[Use]] = {}
    for other in scopes:
        with suppress(HookfwError):  # `install` reports it
            config = load_config(project.config_path(other))
            for source in config.sources:
                key = identity(source, project.sources_base(config.path))
                uses.setdefault(key, []).extend(source.hooks or [])
    return uses


def _edited(text: str, path: str, updates: list[Update]) -> str:
    """The config with the new revs. Each refusal starts it afresh, so that none is half applied."""
    for update in updates:
        refused = (one for one in updates if one.problems and _move_together(one, update))
        if update.status == "updated" and (other := next(refused, None)):
            line = other.source.place.line
            update.add_problem(HookfwError(f"It stays, as the entry on line {line} cannot move."))
            return _edited(text, path, updates)
    edits = [(one, one.new) for one in updates if one.new and one.status == "updated"]
    edits = [(update, new) for update, new in edits if _changes_config(update, new)]
    edited = text
    with suppress(HookfwError):  # all at once is quick; one by one finds the rev at fault
        edited = edit.set_revs(text, path, {update.index: new.rev for update, new in edits})
    for update, new in edits:
        try:
            edited = edit.set_rev(edited, path, update.index, new.rev, new.frozen)
            if update.ids != update.source.ids:
                edited = edit.set_ids(edited, path, update.index, update.ids)
        except HookfwError as problem:
            update.add_problem(problem)
            return _edited(text, path, updates)
    return edited


def _changes_config(update: Update, new: PinnedRev) -> bool:
    return bool(new.frozen) or (new.rev, update.ids) != (update.source.rev, update.source.ids)


def _move_together(one: Update, other: Update) -> bool:
    """Whether two entries are one source, or two folders of a repository that share a pin."""
    first, second, base = one.source, other.source, one.wanted.base
    is_one_repository = address(first.repo, base) == address(second.repo, base)
    return is_one_repository and (first.subdir == second.subdir or first.rev == second.rev)


def _repinned(pins: Pins, new_config: Config, moving: list[Update]) -> Pins:
    done = [(update.source, update.new) for update in moving if update.new and not update.problems]
    left = {_key(source) for source, _ in done} - set(map(_key, new_config.sources))
    kept = {key: commit for key, commit in pins.items() if key not in left}
    return kept | {_key(source, new.rev): new.commit for source, new in done}
