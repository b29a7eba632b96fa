"""What `add`, `enable` and `disable` share: finding a hook by name, and saving the edit."""

import os
import sys
from dataclasses import dataclass, replace

from hookfw.base.errors import HookfwError, Place, did_you_mean
from hookfw.base.files import write_text
from hookfw.cli import output
from hookfw.cli.progress import fetch_progress
from hookfw.config.document import read_file_if_any
from hookfw.config.edit import items_of, switch_hook
from hookfw.config.load import load_config
from hookfw.config.lock import load_lock, public_url
from hookfw.config.manifest import builtin_manifest, load_manifest
from hookfw.config.model import Config, Source
from hookfw.config.repos import identity, rebased
from hookfw.plan.merge import source_name
from hookfw.runtime.project import SCOPES, Project
from hookfw.store.sources import Wanted, fetch_all, source_folder


@dataclass(frozen=True)
class Mention:
    """What one scope says of a hook: on, off, or (None) only that its source has it."""

    scope: str
    config: Config
    source: Source
    id: str
    enabled: bool | None

    @property
    def name(self) -> str:
        return f"{source_name(self.source.repo)}/{self.id}"

    @property
    def hook(self) -> tuple[str, ...]:
        return (*identity(self.source, self.config.path), self.id)


def find_hook(project: Project, name: str, scope: str) -> list[Mention]:
    """Every mention of the hook that `name` means. A hook in use wins over one on offer."""
    if name.startswith("custom/"):
        hint = "Edit the `custom_hooks` file, or set HOOKFW_SKIP for one session."
        raise HookfwError("A custom hook is on for as long as it is in its file.", hint=hint)
    mentions = _mentions(project)
    named = [mention for mention in mentions if name in (mention.id, mention.name)]
    if not named:
        known = [mention.name if "/" in name else mention.id for mention in mentions]
        hint = did_you_mean(name, known) or "See `hookfw list --available`."
        raise HookfwError(f"There is no hook `{name}`.", hint=hint)
    likely = [mention for mention in named if mention.enabled is not None] or named
    if len({mention.name for mention in likely}) == 1:  # then only the scope can tell them apart
        likely = [mention for mention in likely if mention.scope == scope] or likely
    if len({mention.hook for mention in likely}) > 1:
        raise _ambiguous(name, likely)
    return [mention for mention in named if mention.hook == likely[0].hook]


def switch(project: Project, scope: str, mention: Mention, enabled: bool) -> bool:
    """Turn a hook on or off in a scope's config, and say whether that changed it."""
    path = project.config_path(scope)
    repo = repo_for(mention.source.repo, os.path.dirname(mention.config.path), path, scope)
    # A token from a personal config must not reach the committed one.
    source = replace(mention.source, repo=public_url(repo) if scope == "project" else repo)
    text = read_file_if_any(path)
    changed = switch_hook(text, path, source, mention.id, enabled)
    if changed != text:
        write_text(path, changed)
        state = "on" if enabled else "off"
        output.say(f"Turned {mention.name} {state} in {output.short_path(path)}.")
    return changed != text


def repo_for(repo: str, folder: str, config_path: str, scope: str) -> str:
    """A `repo` that is relative to `folder`, as a scope's config should spell it."""
    return rebased(repo, folder, None if scope == "user" else os.path.dirname(config_path))


def offered_ids(source: Source, project: Project, scope: str) -> list[str]:
    """The ids in a source's manifest, at the pinned commit if there is one."""
    if source.repo == "builtin":
        return list(builtin_manifest().hooks)
    if source.repo == "local":
        return []
    pin = load_lock(project.lock_path(scope)).get((public_url(source.repo), source.rev))
    wanted = Wanted(source.repo, source.rev, os.path.dirname(project.config_path(scope)), pin)
    with fetch_progress() as progress:
        fetched = fetch_all([wanted], interactive=sys.stdin.isatty(), progress=progress)[wanted]
    if isinstance(fetched, HookfwError):
        raise fetched
    return list(load_manifest(source_folder(fetched.folder, source.subdir)).hooks)


def _mentions(project: Project) -> list[Mention]:
    mentions = []
    for scope in SCOPES:
        config = load_config(project.config_path(scope))
        for source in config.sources:
            states = _states(source, config, _offered_if_reachable(source, project, scope))
            mentions += [Mention(scope, config, source, *state) for state in states.items()]
    builtin = Source("builtin", Place(config.path), [])
    return mentions + [Mention("", config, builtin, id, None) for id in builtin_manifest().hooks]


def _states(source: Source, config: Config, offered: list[str]) -> dict[str, bool | None]:
    """A hook's own item wins over `hooks: all`."""
    items = [item for _, item in items_of(config, source)]
    takes_all = any(item.hooks is None for item in items)
    listed = {use.id: use.enabled for item in items for use in item.hooks or []}
    return {**dict.fromkeys(offered, takes_all or None), **listed}


def _offered_if_reachable(source: Source, project: Project, scope: str) -> list[str]:
    """A source that cannot be fetched must not keep anyone from turning a hook off."""
    try:
        return offered_ids(source, project, scope)
    except HookfwError as problem:
        output.warn(problem)
        return []


def _ambiguous(name: str, mentions: list[Mention]) -> HookfwError:
    names = sorted({mention.name for mention in mentions})
    hint = f"Say which: {', '.join(names)}." if len(names) > 1 else "Edit the config by hand."
    return HookfwError(f"More than one source has a hook `{name}`.", hint=hint)
