"""Finding the hooks that `test` and `try-repo` run."""

import os
from dataclasses import replace

from hookfw.authoring.validation import configs_in, is_manifest, manifest_in
from hookfw.base.errors import HookfwError, Place
from hookfw.compile.defined_hooks import (
    DefinedHooks,
    hooks_in_config,
    hooks_in_folder,
    hooks_of_origin,
)
from hookfw.compile.origins import Origin, Permissions, load_origins
from hookfw.compile.scopes import Scope
from hookfw.config.manifest import MANIFEST_NAME, load_manifest, load_manifest_file
from hookfw.config.model import Config, Source
from hookfw.model.project import Project
from hookfw.store.sources import source_folder


def nearest_hook_folder() -> str:
    """The closest folder with a manifest, going up from here, or else the project's root."""
    folder = os.getcwd()
    top = Project(folder).root
    while folder != top and not manifest_in(folder):
        folder = os.path.dirname(folder)
    return folder


def hooks_at(path: str) -> list[DefinedHooks]:
    """The hooks of a manifest, of a config, or of each such file in a folder."""
    if not os.path.isdir(path):
        if not is_manifest(path):
            return [hooks_in_config(path)]
        return [hooks_in_folder(load_manifest_file(path), os.path.dirname(path))]
    found = [hooks_in_folder(load_manifest(path), path)] if manifest_in(path) else []
    found += map(hooks_in_config, configs_in(path))
    if not found:
        hint = "`hookfw init --template hook-repo` starts a hook repo."
        raise HookfwError(f"There is no {MANIFEST_NAME} or config here.", Place(path), hint)
    return found


def hooks_of_source(
    project: Project, source: Source, ids: tuple[str, ...], allowed: Permissions
) -> DefinedHooks:
    """A folder with no `rev` is taken as it is on disk. Anything else is fetched."""
    path = os.path.abspath(source.repo)
    is_bare = os.path.isfile(os.path.join(path, "HEAD"))
    if os.path.isdir(path) and not source.rev and not is_bare:
        folder = source_folder(path, source.subdir)
        return hooks_in_folder(load_manifest(folder), folder, ids)
    repo = path if os.path.isdir(path) else source.repo
    if repo in ("builtin", "local"):
        raise HookfwError(f"`{repo}` is not a folder or a git URL.")
    source = replace(source, repo=repo, rev=source.rev or "HEAD")
    scope = Scope("", Config(os.path.join(os.getcwd(), "")), {})
    return hooks_of_origin(fetch_source(project, scope, source, allowed), ids)


def fetch_source(project: Project, scope: Scope, source: Source, allowed: Permissions) -> Origin:
    origin = origin_of(project, scope, source, allowed)
    if origin.problem:
        raise origin.problem
    return origin


def origin_of(project: Project, scope: Scope, source: Source, allowed: Permissions) -> Origin:
    """Load `source` as if it were the only one in the scope."""
    alone = replace(scope, config=replace(scope.config, sources=[source]))
    return load_origins(project, [alone], allowed)[0]
