"""Checking configs and manifests offline, collecting as many problems as can be found."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from hookfw.base.errors import HookfwError, Place
from hookfw.compile.hooks import compile_origins
from hookfw.compile.origins import OFFLINE, NotInstalled, Permissions, load_origins
from hookfw.compile.scopes import Scope
from hookfw.compile.subfolders import committed_subfolders
from hookfw.config import yaml_tree
from hookfw.config.load import parse_config
from hookfw.config.lock import load_lock
from hookfw.config.manifest import (
    MANIFEST_FILES,
    check_entry,
    existing_file,
    load_manifest_file,
    python_names,
)
from hookfw.config.model import Config, Manifest
from hookfw.config.packs import PACKS_FILE
from hookfw.config.yaml_tree import Sequence
from hookfw.model.project import Project
from hookfw.model.scopes import CLONE_CONFIGS, PROJECT_CONFIG, SCOPES, lock_beside


@dataclass
class FileReport:
    """The problems of one config or manifest."""

    path: str
    kind: str = "config"
    errors: list[HookfwError] = field(default_factory=list)
    warnings: list[HookfwError] = field(default_factory=list)

    @contextmanager
    def collecting(self, place: Place | None = None) -> Iterator[None]:
        """Record an error in place of raising it. One that has no place gets `place`."""
        try:
            yield
        except HookfwError as error:
            self.errors.append(HookfwError(error.message, error.place or place, error.hint))
        except OSError as error:
            place = Place(error.filename or self.path)
            self.errors.append(HookfwError(f"{error.strerror}.", place))


def manifest_in(folder: str) -> str | None:
    paths = (os.path.join(folder, name) for name in (*MANIFEST_FILES, PACKS_FILE))
    return next(filter(os.path.lexists, paths), None)


def _manifests_in(folder: str) -> list[str]:
    """Return a source's manifest, and its file of packs."""
    return list(dict.fromkeys(_existing(manifest_in(folder), os.path.join(folder, PACKS_FILE))))


def files_to_check(paths: Iterable[str]) -> list[str]:
    """Return the configs and manifests at `paths`. A folder with none stays, to be reported."""
    files = []
    for path in map(os.path.abspath, paths):
        is_project = os.path.isdir(path) and Project(path).root == os.path.realpath(path)
        below = _configs_below(Project(path)) if is_project else []
        files += _existing(*configs_in(path), *below, *_manifests_in(path)) or [path]
    return files


def default_files(project: Project) -> list[str]:
    manifests = _manifests_in(os.getcwd()) or _manifests_in(project.root)
    if files := _existing(*map(project.config_path, SCOPES), *_configs_below(project), *manifests):
        return files
    raise HookfwError("There is no config or manifest here.", hint="`hookfw init` writes one.")


def _configs_below(project: Project) -> list[str]:
    return [os.path.join(folder, PROJECT_CONFIG) for folder in committed_subfolders(project)]


def configs_in(folder: str) -> list[str]:
    return _existing(*(os.path.join(folder, name) for name in CLONE_CONFIGS))


def check_file(path: str) -> FileReport:
    report = FileReport(path)
    with report.collecting():
        if os.path.isdir(path):
            raise HookfwError("There is no config or manifest in this folder.", Place(path))
        if is_manifest(path):
            report.kind = "manifest"
            _check_manifest(report)
        else:
            _check_config(parse_config(yaml_tree.read_file(path), path), report)
    return report


def is_manifest(path: str) -> bool:
    """Whether a file is a manifest: by its name if that is standard, or else by being a list."""
    name = os.path.basename(path)
    if name in CLONE_CONFIGS:
        return False
    if name in map(os.path.basename, MANIFEST_FILES):
        return True
    return isinstance(yaml_tree.parse(yaml_tree.read_file(path), path), Sequence)


def _existing(*paths: str | None) -> list[str]:
    return [path for path in paths if path and os.path.lexists(path)]


def _check_manifest(report: FileReport) -> None:
    manifest = load_manifest_file(report.path)
    report.warnings += [HookfwError(text, Place(report.path)) for text in manifest.skipped]
    report.errors += manifest.packs.failures()
    if not (manifest.hooks or manifest.packs.programs):
        report.warnings.append(HookfwError("It has no hooks.", Place(report.path)))
    _check_entries(manifest, os.path.dirname(report.path), report)


def _check_config(config: Config, report: FileReport) -> None:
    scope = Scope("", config, {})
    with report.collecting():
        scope.pins.update(load_lock(lock_beside(config.path)))
    if config.custom_hooks:
        with report.collecting():
            place = config.custom_hooks_place or Place(config.path)
            python_names(existing_file(scope.folder, config.custom_hooks, place))
    origins = load_origins(Project(scope.folder), [scope], OFFLINE)
    for source in config.sources:
        brought = [one for one in origins if one.is_or_comes_through(source)]
        if any(isinstance(one.problem, NotInstalled) for one in brought):
            message = "This source has not been fetched, so its ids and params were not checked."
            report.warnings.append(HookfwError(message, source.place, "Run `hookfw install`."))
            origins = [one for one in origins if not one.is_or_comes_through(source)]
        elif source.repo == "local" and (manifest := brought[0].manifest):
            _check_entries(manifest, scope.folder, report)
    compiled = compile_origins([scope], origins, Permissions(run_code=False))
    report.errors += [*compiled.errors, *config.packs.failures()]
    report.warnings += compiled.warnings
    report.errors.sort(key=lambda error: error.place.line if error.place else 0)


def _check_entries(manifest: Manifest, folder: str, report: FileReport) -> None:
    for definition in manifest.hooks.values():
        with report.collecting():
            check_entry(definition, folder)
