"""`hookfw add`, `enable` and `disable`, which edit one scope's config and put it in force."""

import click

from hookfw.authoring.adding import (
    add_hooks,
    choose_hooks,
    chosen_plugin,
    has_settings_hooks,
    load_extended,
    load_source,
    offers_only_config,
    other_plugins,
    parts_left_behind,
)
from hookfw.base.errors import HookfwError
from hookfw.cli import options, output
from hookfw.cli.install import apply_edit
from hookfw.cli.progress import fetching
from hookfw.compile.origins import Origin
from hookfw.config.manifest import USE_PRE_COMMIT, builtin_manifest, is_for_pre_commit
from hookfw.config.model import Source
from hookfw.config.urls import public_url
from hookfw.install.switching import Mention, find_hook, known_origins, refuse_if_inherited, switch
from hookfw.model.plan import load_plan
from hookfw.model.project import Project
from hookfw.model.scopes import SCOPES, ScopeName
from hookfw.runtime import plugin_entry


@click.command()
@click.argument("url")
@click.argument("ids", metavar="[ID]...", nargs=-1)
@click.option("--rev", default="", help="A tag, branch or commit. Default: the newest release.")
@click.option(
    "--all", "takes_all", is_flag=True, help="Write `hooks: all`, so later releases' hooks are on."
)
@click.option("--extends", is_flag=True, help="Take its config, even if it also offers hooks.")
@options.subdir
@options.scope
def add_command(
    url: str,
    ids: tuple[str, ...],
    takes_all: bool,
    extends: bool,
    rev: str,
    subdir: str,
    scope: ScopeName,
) -> None:
    """Add a source's hooks to a config: those named, or else every one.

    URL is a git URL, a path, or `builtin`. For a marketplace, name a plugin before any ID.
    A repository that has only a config goes under `extends`.
    """
    _check_add_usage(url, ids, takes_all, extends, has_place=bool(rev or subdir))
    project = options.current_project()
    with fetching() as allowed:
        source, origin = load_source(project, scope, url, rev, subdir, allowed)
    if extends or (offers_only_config(origin) and not ids):
        _extend(project, scope, origin, rev)
        return
    with fetching() as allowed:
        if not subdir and (plugin := chosen_plugin(origin, ids, url)):
            ids = ids[1:]
            if plugin.url:
                url, rev = plugin.url, plugin.rev
            source, origin = load_source(project, scope, url, rev, plugin.subdir or "", allowed)
        elif not subdir and (others := ", ".join(other_plugins(origin))):
            output.say(f"{public_url(url)} also has plugins that you can add by name: {others}")
    if origin.problem:
        raise origin.problem
    if takes_all and ids:
        raise click.UsageError("Give the ids of hooks or --all, not both.")

    chosen = choose_hooks(origin, ids, url)
    path = project.config_path(scope)
    what = public_url(source.repo) + (f" at {source.rev}" if source.rev else "")
    if not add_hooks(path, source, None if takes_all or not chosen else chosen, rev):
        output.say(f"{output.short_path(path)} already has these hooks of {what}.")
        return
    names = ", ".join(hook.id for hook in chosen) or "its packs"
    output.say(f"Added {what} to {output.short_path(path)}: {names}")
    if parts := parts_left_behind(origin):
        output.say(f"hookfw takes only the hooks. It does not bring the {', '.join(parts)}.")
    if has_settings_hooks(origin) and is_for_pre_commit(origin.root):
        output.warn(f"These are not its pre-commit hooks. {USE_PRE_COMMIT}")
    _put_in_force(project, scope, source)


def _check_add_usage(
    url: str, ids: tuple[str, ...], takes_all: bool, extends: bool, *, has_place: bool
) -> None:
    if url == "local":
        raise click.UsageError("Local hooks are written in the config. For a folder, say ./local.")
    if url == "builtin" and (has_place or not (ids or takes_all)):
        raise click.UsageError("builtin takes the ids of hooks or --all, and no --rev or --subdir.")
    if extends and (ids or url == "builtin"):
        raise click.UsageError("--extends takes a repository's whole config, so it takes no ids.")


def _extend(project: Project, scope: ScopeName, origin: Origin, rev: str) -> None:
    with fetching() as allowed:
        source, names = load_extended(project, scope, origin, rev, allowed)
    path, what = project.config_path(scope), f"{public_url(source.repo)} at {source.rev}"
    if add_hooks(path, source, None, rev):
        output.say(f"{output.short_path(path)} now extends {what}: {', '.join(names)}".rstrip(": "))
        _put_in_force(project, scope, source)
    else:
        output.say(f"{output.short_path(path)} already extends {what}.")


def _put_in_force(project: Project, scope: ScopeName, source: Source) -> None:
    if SCOPES[scope].committed and public_url(source.repo) != source.repo:
        output.warn(
            "The URL holds a credential. Move it to git's credential helper before you commit."
        )
    apply_edit(project, scope, added_urls=[source.repo] if source.is_git else [])


def _complete_id(_context: object, _parameter: object, typed: str) -> list[str]:
    """Offer the built-ins and the last plan's hooks. Pressing Tab fetches and runs nothing."""
    known = set(builtin_manifest().hooks)
    if plan := load_plan(options.current_project().plan_path):
        known.update(hook.id for hook in plan.hooks)
    return sorted(name for name in known if name.startswith(typed))


@click.command()
@click.argument("names", metavar="ID...", nargs=-1, required=True, shell_complete=_complete_id)
@options.scope
def enable_command(names: tuple[str, ...], scope: ScopeName) -> None:
    """Turn hooks on. An ID is SOURCE/ID, or the bare id if only one source has it."""
    project = options.current_project()
    config = output.short_path(project.config_path(scope))
    is_edited = False
    try:
        for mentions in _find_mentions(project, names).values():
            hook = next((mention for mention in mentions if mention.scope == scope), mentions[0])
            if switch(project, scope, hook, enabled=True):
                output.say(f"Turned {hook.name} on in {config}.")
                is_edited = True
            else:
                output.say(f"{hook.name} is already on in the {scope} scope.")
    finally:
        if is_edited:
            apply_edit(project, scope)


@click.command()
@click.argument("names", metavar="ID...", nargs=-1, required=True, shell_complete=_complete_id)
@options.scope
def disable_command(names: tuple[str, ...], scope: ScopeName) -> None:
    """Turn hooks off, and keep their settings. A hook stays on if another scope enables it.

    An ID is SOURCE/ID, or the bare id if only one source has it.
    """
    project = options.current_project()
    with fetching() as allowed:
        for name in names if SCOPES[scope].in_clone else ():
            refuse_if_inherited(project, name, allowed)
    was_on = False
    try:
        for name, mentions in _find_mentions(project, names).items():
            was_on = _disable(project, scope, name, mentions) or was_on
    finally:
        if was_on:
            apply_edit(project, scope)


def _disable(project: Project, scope: ScopeName, name: str, mentions: list[Mention]) -> bool:
    """Turn one hook off in a scope. Return whether it was on there."""
    enabled_in = {mention.scope: mention for mention in mentions if mention.enabled}
    if not enabled_in and _is_on_by_default(project, mentions[0].name):
        enabled_in[scope] = mentions[0]
    own = enabled_in.pop(scope, None)
    if not own:
        output.say(f"{mentions[0].name} is already off in the {scope} scope.")
    elif switch(project, scope, own, enabled=False):
        output.say(f"Turned {own.name} off in {output.short_path(project.config_path(scope))}.")
    for other, hook in enabled_in.items():
        message = (
            f"{hook.name} is still on, because the {other} scope enables it. "
            f"`hookfw disable {name} --scope {other}` turns it off there."
        )
        output.warn(HookfwError(message, hint=_way_for_one_project(project, scope, hook)))
    return own is not None


def _way_for_one_project(project: Project, scope: ScopeName, hook: Mention) -> str:
    """Say how one project can do without a hook that the user's config enables, if it does."""
    if not SCOPES[scope].in_clone or SCOPES[hook.scope].in_clone or SCOPES[hook.scope].administered:
        return ""
    defined = hook.origin.definitions.get(hook.id)
    if not defined or "protected_branches" not in defined.parameters:
        return f"For one session, start the agent with HOOKFW_SKIP={hook.id}."
    config = output.short_path(project.config_path(scope))
    enable = f"hookfw enable {hook.id}{options.flag_for(scope)}"
    return (
        f"To lift it in this project alone, run `{enable}`, "
        f"and give it `params: {{protected_branches: []}}` in {config}."
    )


def _find_mentions(project: Project, names: tuple[str, ...]) -> dict[str, list[Mention]]:
    """Find each hook in each scope that has it. One unknown name is an error before any edit.

    A source that cannot be fetched is only a warning, so that its hooks can still be turned off.
    """
    with fetching() as allowed:
        origins = known_origins(project, allowed)
    output.problems(origin.problem for origin in origins if origin.problem)
    return {name: find_hook(project, origins, name) for name in names}


def _is_on_by_default(project: Project, name: str) -> bool:
    """Whether the Claude Code plugin runs the hook where no config says otherwise."""
    defaults = [guard.name for guard in plugin_entry.default_guards([])]
    return name in defaults and plugin_entry.is_enabled(project)
