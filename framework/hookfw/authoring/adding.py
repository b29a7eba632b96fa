"""Adding a source, a marketplace's plugin or more of their hooks to a config."""

import os
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from hookfw.base.errors import HookfwError, Place
from hookfw.base.text import one_line
from hookfw.compile.hooks import compile_origins
from hookfw.compile.origins import Origin, Permissions, has_config, load_origins
from hookfw.compile.scopes import load_scope
from hookfw.config import keys
from hookfw.config.edit import add_extended, items_of, set_rev, switch_hook, take_all_hooks
from hookfw.config.load import normal_subdir, parse_config
from hookfw.config.manifest import MANIFEST_FILES, MANIFEST_NAME, load_manifest
from hookfw.config.model import Config, Definition, Source
from hookfw.config.packs import PACKS_FILE
from hookfw.config.plugins import (
    PLUGIN_FILE,
    ROOT_SETTINGS_FILE,
    ListedPlugin,
    listing_of,
    plugins_in,
    read_object,
)
from hookfw.config.shapes import suggest
from hookfw.config.urls import public_url
from hookfw.config.yaml_tree import read_file_if_any
from hookfw.install.switching import edit_config, repo_for
from hookfw.model.project import Project
from hookfw.model.scopes import ScopeName
from hookfw.store.repository import list_refs
from hookfw.update.tags import newest_tag

# What a plugin may have besides hooks: its name, its key in plugin.json, and its default place.
_PLUGIN_PARTS = (
    ("skills", "skills", "skills"),
    ("commands", "commands", "commands"),
    ("agents", "agents", "agents"),
    ("MCP servers", "mcpServers", ".mcp.json"),
    ("LSP servers", "lspServers", ".lsp.json"),
    ("output styles", "outputStyles", "output-styles"),
    ("programs for the agent's PATH", "", "bin"),
)


def load_source(
    project: Project, scope: ScopeName, url: str, rev: str, subdir: str, allowed: Permissions
) -> tuple[Source, Origin]:
    """Fetch a source. Return its item for the config, and what was fetched."""
    source = _find_source(project, scope, url, rev, subdir, allowed)
    whole = load_scope(project, scope)
    alone = replace(whole, config=replace(whole.config, sources=[source]))
    return source, load_origins(project, [alone], allowed)[0]


def _find_source(
    project: Project, scope: ScopeName, url: str, rev: str, subdir: str, allowed: Permissions
) -> Source:
    """Return the source as the scope's config has it already, or else as it should be written."""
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
        _, listed = present[0]
        return replace(listed, rev=rev or listed.rev)
    if rev or not source.is_git:
        return source
    refs = list_refs(url, os.getcwd(), interactive=allowed.interactive)
    if newest := newest_tag(refs.tags, None) or refs.head:
        return replace(source, rev=newest)
    message = f"{public_url(url)} has no release and no default branch."
    raise HookfwError(message, hint="Name a tag, branch or commit with --rev.")


def offers_only_config(origin: Origin) -> bool:
    """Whether a repository has a config to extend, and no hooks or packs to list under `repos`."""
    is_source = any(Path(origin.root, name).exists() for name in (*MANIFEST_FILES, PACKS_FILE))
    has_hooks = bool(origin.definitions)
    return origin.source.is_git and has_config(origin.root) and not (is_source or has_hooks)


def load_extended(
    project: Project, scope: ScopeName, found: Origin, rev: str, allowed: Permissions
) -> tuple[Source, list[str]]:
    """Return a repository's item of `extends`, and the names of the hooks that it turns on."""
    whole, source = load_scope(project, scope), found.source
    item = Source(source.repo, source.place, [], source.rev, source.subdir, is_extended=True)
    for _, listed in items_of(whole.config, item):
        item = replace(listed, rev=rev or listed.rev)
    fetched = {source.pin_key: found.commit} if found.commit else {}
    alone = replace(whole, config=Config(whole.config.path, [item]), pins=whole.pins | fetched)
    origins = load_origins(project, [alone], allowed)
    compiled = compile_origins([alone], origins, replace(allowed, run_code=False))
    for problem in (*compiled.errors, *compiled.gaps):
        raise problem
    return item, list(dict.fromkeys(hook.id for hook in compiled.hooks))


def choose_hooks(origin: Origin, ids: tuple[str, ...], url: str) -> list[Definition]:
    """Return the hooks that were asked for or, if none was, all of the source's."""
    available = origin.definitions
    wanted = dict.fromkeys(map(origin.current_id, ids))
    for hook_id in wanted:
        if hook_id not in available:
            message = f"{public_url(url)} has no hook `{hook_id}`."
            raise HookfwError(message, hint=suggest(hook_id, list(available)))
    if not available and not (origin.manifest and origin.manifest.packs.programs):
        raise HookfwError(f"{public_url(url)} has no hooks that can run.")
    return [available[hook_id] for hook_id in wanted or available]


def add_hooks(path: str, source: Source, hooks: list[Definition] | None, rev: str) -> bool:
    """Enable the hooks (None is `hooks: all`) at `rev`. Return whether the config changed."""

    def change(text: str) -> str:
        for index, item in items_of(parse_config(text, path), source):
            if rev and item.rev != rev:
                text = set_rev(text, path, index, rev)
        if source.is_extended:
            return add_extended(text, path, source)
        if hooks is None:
            return take_all_hooks(text, path, source)
        for hook in hooks:
            text = switch_hook(text, path, source, hook.id, enabled=True, aliases=hook.aliases)
        return text

    return edit_config(path, change)


def chosen_plugin(origin: Origin, words: tuple[str, ...], url: str) -> ListedPlugin | None:
    """Return the plugin that the first word names, or None to take the source as it is."""
    hooks = origin.definitions
    name = words[0].partition("@")[0] if words else ""
    has_own_hooks = bool(hooks) and not has_settings_hooks(origin)
    if not (origin.root and origin.source.is_git) or name in hooks or (has_own_hooks and not name):
        return None
    try:
        plugins = plugins_in(origin.root)
    except HookfwError:
        if hooks:
            return None
        raise
    if name in plugins:
        _check_plugin(plugins[name], origin.root)
        return plugins[name]
    if not plugins or has_own_hooks:
        return None
    summaries = {key: _summarise_plugin(plugin, origin.root) for key, plugin in plugins.items()}
    if hooks and not any(has_hooks for has_hooks, _ in summaries.values()):
        return None
    lines = [f"  {key}: {text}".removesuffix(": ") for key, (_, text) in summaries.items()]
    problem = f"has no plugin `{name}`. It has" if name else "is a marketplace of plugins"
    hint = f"Take one with `hookfw add {public_url(url)} NAME`."
    raise HookfwError("\n".join([f"{public_url(url)} {problem}:", *lines]), hint=hint)


def has_settings_hooks(origin: Origin) -> bool:
    """Whether a source's hooks come from a settings file, and not from a manifest or a plugin."""
    hooks = origin.definitions.values()
    return any(os.path.basename(hook.place.file) == ROOT_SETTINGS_FILE for hook in hooks)


def other_plugins(origin: Origin) -> list[str]:
    """Return the names of the plugins with hooks that a source lists beside its own."""
    names = []
    if origin.root and origin.source.is_git:
        with suppress(HookfwError):  # its own hooks do not depend on the list
            for name, plugin in plugins_in(origin.root).items():
                has_hooks, _ = _summarise_plugin(plugin, origin.root)
                if has_hooks:
                    names.append(one_line(name, 80))
    return names


def parts_left_behind(origin: Origin) -> list[str]:
    """Return the parts of a plugin that hookfw does not bring, such as its skills."""
    root = origin.root
    if not origin.source.is_git or os.path.lexists(os.path.join(root, MANIFEST_NAME)):
        return []
    folders = [root, os.path.join(root, ".claude")] if has_settings_hooks(origin) else [root]
    declared = listing_of(root) | read_object(root, PLUGIN_FILE)
    return [
        name
        for name, key, usual in _PLUGIN_PARTS
        if declared.get(key) or any(Path(folder, usual).exists() for folder in folders)
    ]


def _check_plugin(plugin: ListedPlugin, root: str) -> None:
    if plugin.subdir is None or plugin.url.startswith(("file:", "/", ".", "~")):
        raise HookfwError(f"The plugin `{plugin.name}` is not published at a remote git URL.")
    is_shared = not plugin.url and not listing_of(os.path.join(root, plugin.subdir))
    if is_shared and plugin.fields.get("hooks"):
        raise HookfwError(f"`{plugin.name}` shares its folder, so its hooks cannot be told apart.")


def _summarise_plugin(plugin: ListedPlugin, root: str) -> tuple[bool, str]:
    """Return whether a plugin may have hooks, and a line about it."""
    about = one_line(str(plugin.fields.get("description", "")), 80)
    if plugin.url or plugin.subdir is None or keys.INNER_PATH.problem(plugin.subdir):
        return True, f"{about} (published elsewhere)".lstrip()
    with suppress(HookfwError):
        if load_manifest(os.path.join(root, plugin.subdir)).hooks:
            return plugin.subdir != ".", about
    return False, f"{about} (no hooks)".lstrip()
