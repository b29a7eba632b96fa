"""What `hookfw validate` checks in one file. It goes on after a problem wherever it can."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from hookfw.base.errors import HookfwError, Place, did_you_mean
from hookfw.config import document
from hookfw.config.entries import check_entry, existing_file, python_names
from hookfw.config.load import parse_config
from hookfw.config.lock import Pins, load_lock, public_url
from hookfw.config.manifest import (
    MANIFEST_NAME,
    PLUGIN_HOOKS,
    builtin_manifest,
    load_manifest,
    load_manifest_file,
)
from hookfw.config.model import Config, Definition, Source, Use
from hookfw.config.nodes import Sequence
from hookfw.config.params import resolve_params
from hookfw.runtime.project import CONFIG_NAMES
from hookfw.store.cache import cached_folder
from hookfw.store.sources import Wanted, source_folder


@dataclass
class Report:
    path: str
    kind: str = "config"
    errors: list[HookfwError] = field(default_factory=list)
    warnings: list[HookfwError] = field(default_factory=list)

    @contextmanager
    def collecting(self, place: Place | None = None) -> Iterator[None]:
        try:
            yield
        except HookfwError as error:
            self.errors.append(HookfwError(error.message, error.place or place, error.hint))
        except OSError as error:
            self.errors.append(
                HookfwError(f"{error.strerror}.", Place(error.filename or self.path))
            )


def manifest_in(folder: str) -> str | None:
    paths = (os.path.join(folder, name) for name in (MANIFEST_NAME, PLUGIN_HOOKS))
    return next(filter(os.path.lexists, paths), None)


def check_file(path: str) -> Report:
    report = Report(path)
    with report.collecting():
        if os.path.isdir(path):
            raise HookfwError("There is no config or manifest in this folder.", Place(path))
        if _is_manifest(path):
            report.kind = "manifest"
            _check_manifest(report)
        else:
            _check_config(parse_config(document.read_file(path), path), report)
    return report


def _is_manifest(path: str) -> bool:
    """Under a name of the user's own, a list is a manifest."""
    name = os.path.basename(path)
    if name in (MANIFEST_NAME, os.path.basename(PLUGIN_HOOKS), *CONFIG_NAMES.values()):
        return name not in CONFIG_NAMES.values()
    return isinstance(document.parse(document.read_file(path), path), Sequence)


def _check_manifest(report: Report) -> None:
    manifest = load_manifest_file(report.path)
    report.warnings += [HookfwError(text, Place(report.path)) for text in manifest.skipped]
    if not manifest.hooks:
        report.warnings.append(HookfwError("It has no hooks.", Place(report.path)))
    for definition in manifest.hooks.values():
        with report.collecting():
            check_entry(definition, os.path.dirname(report.path))


def _check_config(config: Config, report: Report) -> None:
    folder = os.path.dirname(config.path)
    pins: Pins = {}
    with report.collecting():
        pins = load_lock(config.path.removesuffix(".yaml") + ".lock")
    if config.custom_hooks:
        with report.collecting():
            place = config.custom_hooks_place or Place(config.path)
            python_names(existing_file(folder, config.custom_hooks, place))
    for source in config.sources:
        with report.collecting(source.place):
            _check_source(source, folder, pins, report)


def _check_source(source: Source, folder: str, pins: Pins, report: Report) -> None:
    offered = _offered(source, folder, pins)
    if offered is None:
        message = "This source has not been fetched, so its ids and params were not checked."
        report.warnings.append(HookfwError(message, source.place, "Run `hookfw install`."))
        return
    for use in source.hooks or []:
        with report.collecting():
            _check_use(use, source, offered, report)
        if use.definition:
            with report.collecting():
                check_entry(use.definition, folder)


def _offered(source: Source, folder: str, pins: Pins) -> dict[str, Definition] | None:
    if source.repo == "builtin":
        return builtin_manifest().hooks
    if source.repo == "local":
        return {use.id: use.definition for use in source.hooks or [] if use.definition}
    locked = pins.get((public_url(source.repo), source.rev))
    tree = cached_folder(Wanted(source.repo, source.rev, folder, locked).pin or "")
    return load_manifest(source_folder(tree, source.subdir)).hooks if tree else None


def _check_use(use: Use, source: Source, offered: dict[str, Definition], report: Report) -> None:
    if use.id not in offered:
        hint = did_you_mean(use.id, list(offered)) or "See `hookfw list --available`."
        problem = HookfwError(f"{public_url(source.repo)} has no hook `{use.id}`.", use.place, hint)
        (report.errors if use.enabled else report.warnings).append(problem)
        return
    definition = offered[use.id]
    if definition.language == "builtin":
        definition = builtin_manifest().hooks[definition.entry]
    given = use.params or {}
    _, unknown = resolve_params(definition.parameters, use.id, given, use.place, use.param_places)
    report.warnings += unknown
