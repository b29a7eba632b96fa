"""Adding a source, or more of its hooks, to a config."""

import os
from dataclasses import replace

from hookfw.base.errors import HookfwError, Place
from hookfw.compile.origins import Origin, Permissions
from hookfw.config import keys
from hookfw.config.edit import items_of, set_rev, switch_hook
from hookfw.config.load import normal_subdir, parse_config
from hookfw.config.model import Source
from hookfw.config.shapes import suggest
from hookfw.config.urls import public_url
from hookfw.config.yaml.document import read_file_if_any
from hookfw.install.switching import edit_config, repo_for
from hookfw.model.project import Project
from hookfw.model.scopes import ScopeName
from hookfw.store.remote import list_refs
from hookfw.update.tags import newest_tag


def find_source(
    project: Project, scope: ScopeName, url: str, rev: str, subdir: str, allowed: Permissions
) -> Source:
    """The source as the scope's config has it already, or else as it should be written there."""
    for name, value, shape in (
        ("The URL", url, keys.REPO),
        ("--rev", rev, keys.REV),
        ("--subdir", subdir, keys.INNER_PATH),
    ):
        if (value or shape is keys.REPO) and (problem := shape.problem(value)):
            raise HookfwError(f"{name} {problem}")
    path = project.config_path(scope)
    repo = repo_for(project, scope, url, os.getcwd())
    source = Source(repo, Place(path), [], rev, normal_subdir(subdir))
    if present := items_of(parse_config(read_file_if_any(path), path), source):
        return replace(present[0][1], rev=rev or present[0][1].rev)
    if rev or not source.is_git:
        return source
    refs = list_refs(url, os.getcwd(), interactive=allowed.interactive)
    if newest := newest_tag(refs.tags, None) or refs.head:
        return replace(source, rev=newest)
    message = f"{public_url(url)} has no release and no default branch."
    raise HookfwError(message, hint="Name a tag, branch or commit with --rev.")


def choose_hooks(origin: Origin, ids: tuple[str, ...], url: str) -> list[str]:
    """The ids that were asked for or, if none was, all of the source's."""
    available = list(origin.manifest.hooks) if origin.manifest else []
    for hook_id in ids:
        if hook_id not in available:
            message = f"{public_url(url)} has no hook `{hook_id}`."
            raise HookfwError(message, hint=suggest(hook_id, available))
    if not available:
        raise HookfwError(f"{public_url(url)} has no hooks that can run.")
    return list(dict.fromkeys(ids)) or available


def add_hooks(path: str, source: Source, ids: list[str], rev: str) -> bool:
    """Enable the hooks, move the source to `rev` if given, and say whether the config changed."""

    def change(text: str) -> str:
        for index, item in items_of(parse_config(text, path), source):
            if rev and item.rev != rev:
                text = set_rev(text, path, index, rev)
        for hook_id in ids:
            text = switch_hook(text, path, source, hook_id, enabled=True)
        return text

    return edit_config(path, change)
