"""Hooks compiled straight from the files that define them, with nothing pinned or installed."""

import os
from collections.abc import Collection
from dataclasses import dataclass, field, replace

from hookfw.base.errors import HookfwError, Place
from hookfw.config.entries import check_entry
from hookfw.config.load import load_config
from hookfw.config.model import Config, Example, Manifest, Source, Use
from hookfw.plan.compile import compile_origins
from hookfw.plan.origins import Origin, Permissions, source_name
from hookfw.plan.scopes import Scope
from hookfw.runtime.hook import Hook


@dataclass
class Offer:
    """The hooks of one manifest or config. `project_dir` is set for a project's local hooks."""

    hooks: list[Hook] = field(default_factory=list)
    examples: dict[str, list[Example]] = field(default_factory=dict)
    errors: list[HookfwError] = field(default_factory=list)
    warnings: list[HookfwError] = field(default_factory=list)
    project_dir: str = ""


def source_offer(
    manifest: Manifest, folder: str, repo: str, only: Collection[str] = (), commit: str = ""
) -> Offer:
    """A source's hooks with their defaults. `repo` gives the source its name."""
    chosen = [one for one in manifest.hooks.values() if not only or one.id in only]
    source = Source(repo, Place(folder), [Use(one.id, one.place) for one in chosen])
    scope = Scope("", Config(folder), {})
    return _compile(Origin(scope, source, (repo, ""), source_name(repo), manifest, folder, commit))


def local_offer(config_path: str) -> Offer:
    """The hooks that a config defines in place, those that it has turned off included."""
    scope = Scope("", load_config(config_path), {})
    local = [source for source in scope.config.sources if source.repo == "local"]
    uses = [replace(use, enabled=True) for source in local for use in source.hooks or ()]
    manifest = Manifest({use.id: use.definition for use in uses if use.definition})
    source = Source("local", Place(config_path), uses)
    offer = _compile(Origin(scope, source, ("local", ""), "local", manifest, scope.folder))
    return replace(offer, project_dir=os.path.realpath(scope.folder))


def _compile(origin: Origin) -> Offer:
    compiled = compile_origins([origin.scope], [origin], Permissions())
    offer = Offer(errors=[*compiled.errors, *compiled.gaps], warnings=compiled.warnings)
    definitions = origin.manifest.hooks if origin.manifest else {}
    for hook in compiled.hooks:
        try:
            check_entry(definitions[hook.id], origin.root)
        except HookfwError as error:
            offer.errors.append(error)
            continue
        if hook.language != "unavailable":
            offer.hooks.append(hook)
            offer.examples[hook.id] = definitions[hook.id].examples
    return offer
