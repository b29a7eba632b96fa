"""How two releases of a source differ, and whether a config can move between them."""

import os
from dataclasses import dataclass, field, replace

from hookfw.base.errors import HookfwError, Place
from hookfw.config.manifest import MANIFEST_FILES
from hookfw.config.model import Definition, Source, Use
from hookfw.config.params import resolve_params
from hookfw.languages import get_language
from hookfw.store.digests import describe_files

NOWHERE = Place("")  # one object, since places compare by identity


@dataclass(frozen=True)
class Release:
    """One version of a source: its files on disk, and its hooks by id."""

    folder: str
    hooks: dict[str, Definition]


@dataclass(frozen=True)
class Changes:
    """Hook ids, and the changed files that are no hook's entry (a hook may import them)."""

    added: list[str] = field(default_factory=list)
    removed: list[str] = field(default_factory=list)
    changed: list[str] = field(default_factory=list)
    other_files: list[str] = field(default_factory=list)


def compare(old: Release, new: Release) -> Changes:
    before, after = describe_files(old.folder), describe_files(new.folder)
    files = {path for path in before | after if before.get(path) != after.get(path)}
    entries = {
        path
        for release in (old, new)
        for definition in release.hooks.values()
        for path in _entry_files(definition, release, files)
    }
    kept = [name for name in new.hooks if name in old.hooks]
    return Changes(
        added=[name for name in new.hooks if name not in old.hooks],
        removed=[name for name in old.hooks if name not in new.hooks],
        changed=[
            name
            for name in kept
            if _behaviour(new.hooks[name]) != _behaviour(old.hooks[name])
            or _entry_files(new.hooks[name], new, files)
        ],
        other_files=sorted(files - entries - set(MANIFEST_FILES)),
    )


def hooks_in_use(source: Source, old: Release | None, elsewhere: list[Use]) -> list[Use]:
    """A source's enabled hooks. One with no params takes those that other scopes give it."""
    uses = source.hooks
    if uses is None:
        uses = [Use(name, source.place) for name in (old.hooks if old else ())]
    with_params = {use.id: use for use in reversed(elsewhere) if use.params is not None}
    enabled = [use for use in uses if use.enabled]
    return [with_params.get(use.id, use) if use.params is None else use for use in enabled]


def breakages(uses: list[Use], old: Release | None, new: Release, rev: str) -> list[HookfwError]:
    """What would stop working. A param that was already unknown is not the update's fault."""
    problems = []
    for use in uses:
        if use.id not in new.hooks:
            hint = "To update, stop using the hook or set the `rev` by hand."
            problems.append(HookfwError(f"{rev} has no hook `{use.id}`.", use.place, hint))
            continue
        given = use.params or {}
        if old and use.id in old.hooks:
            known = old.hooks[use.id].parameters | new.hooks[use.id].parameters
            given = {name: value for name, value in given.items() if name in known}
        parameters, name = new.hooks[use.id].parameters, f"{use.id} at {rev}"
        try:
            problems += resolve_params(parameters, name, given, use.place, use.param_places)[1]
        except HookfwError as problem:
            problems.append(problem)
    return problems


def _behaviour(definition: Definition) -> Definition:
    """A definition, less its examples and the lines it is written on."""
    return replace(definition, place=NOWHERE, entry_place=None, examples=[])


def _entry_files(definition: Definition, release: Release, files: set[str]) -> set[str]:
    """Those of `files` that the hook starts from."""
    language = get_language(definition.language)
    if language.entry_is == "command":
        command = " ".join([definition.entry, *definition.handler.get("args", [])])
        return {path for path in files if f"/{path}" in command}
    if name := language.entry_file(definition.entry):
        root = os.path.realpath(release.folder)
        linked = os.path.relpath(os.path.realpath(os.path.join(root, name)), root)
        return files & {os.path.normpath(name), linked}
    return set()
