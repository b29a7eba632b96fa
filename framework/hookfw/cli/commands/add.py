"""`hookfw add`: put a source, or more of its hooks, in a config."""

import os
import sys
from dataclasses import replace

import click

from hookfw.base.errors import HookfwError, Place
from hookfw.base.files import write_text
from hookfw.cli import options
from hookfw.cli.commands.install import apply_edit
from hookfw.cli.render import output
from hookfw.compile.scopes import load_scope
from hookfw.config import keys
from hookfw.config.edit import items_of, set_rev, switch_hook
from hookfw.config.load import normal_subdir, parse_config
from hookfw.config.model import Source
from hookfw.config.shapes import Text, suggest
from hookfw.config.urls import public_url
from hookfw.config.yaml.document import read_file_if_any
from hookfw.install.switching import fetch_origins, repo_for
from hookfw.model.project import Project
from hookfw.store.remote import list_refs
from hookfw.update.tags import newest_tag


@click.command("add")
@click.argument("url")
@click.argument("ids", metavar="[ID]...", nargs=-1)
@click.option("--rev", default="", help="A tag, branch or commit. Default: the newest release.")
@click.option("--subdir", default="", help="The folder of the repo that holds the hooks.")
@options.scope
def command(url: str, ids: tuple[str, ...], rev: str, subdir: str, scope: str) -> None:
    """Add a source's hooks to a config: those named, or else every one.

    URL is a git URL, a path, or `builtin`.
    """
    _check_usage(url, ids, rev, subdir)
    project = Project(os.getcwd())
    path = project.config_path(scope)
    before = text = read_file_if_any(path)
    repo = repo_for(project, scope, url, os.getcwd())
    source = Source(repo, Place(path), [], rev, normal_subdir(subdir))
    present = items_of(parse_config(text, path), source)
    if present:
        source = replace(present[0][1], rev=rev or present[0][1].rev)
    elif source.is_git and not rev:
        source = replace(source, rev=_newest_rev(url))
    chosen = _chosen(ids, _offered(project, scope, source), url)

    for index, item in present:
        if rev and item.rev != rev:
            text = set_rev(text, path, index, rev)
    for hook_id in chosen:
        text = switch_hook(text, path, source, hook_id, enabled=True)
    what = public_url(source.repo) + (f" at {source.rev}" if source.rev else "")
    if text == before:
        output.say(f"{output.short_path(path)} already has these hooks of {what}.")
        return
    write_text(path, text)
    output.say(f"Added {what} to {output.short_path(path)}: {', '.join(chosen)}")
    if scope == "project" and public_url(source.repo) != source.repo:
        output.warn(
            "The URL holds a credential. Move it to git's credential helper before you commit."
        )
    apply_edit(project, scope, trusting=[source.repo] if source.is_git else [])


def _check_usage(url: str, ids: tuple[str, ...], rev: str, subdir: str) -> None:
    if url == "local":
        raise click.UsageError("Local hooks are written in the config. For a folder, say ./local.")
    if url == "builtin" and (rev or subdir or not ids):
        raise click.UsageError("builtin takes the ids of hooks, and no --rev or --subdir.")
    _check("The URL", url, keys.REPO)
    if rev:
        _check("--rev", rev, keys.REV)
    if subdir:
        _check("--subdir", subdir, keys.INNER_PATH)


def _check(name: str, value: str, shape: Text) -> None:
    if problem := shape.problem(value):
        raise HookfwError(f"{name} {problem}")


def _newest_rev(url: str) -> str:
    refs = list_refs(url, os.getcwd(), interactive=sys.stdin.isatty())
    if rev := newest_tag(refs.tags, None) or refs.head:
        return rev
    message = f"{public_url(url)} has no release and no default branch."
    raise HookfwError(message, hint="Name a tag, branch or commit with --rev.")


def _offered(project: Project, name: str, source: Source) -> list[str]:
    scope = load_scope(project, name)
    alone = replace(scope, config=replace(scope.config, sources=[source]))
    (origin,) = fetch_origins(project, [alone])
    if origin.problem:
        raise origin.problem
    return list(origin.manifest.hooks) if origin.manifest else []


def _chosen(ids: tuple[str, ...], offered: list[str], url: str) -> list[str]:
    for hook_id in ids:
        if hook_id not in offered:
            message = f"{public_url(url)} has no hook `{hook_id}`."
            raise HookfwError(message, hint=suggest(hook_id, offered))
    if not offered:
        raise HookfwError(f"{public_url(url)} has no hooks that can run.")
    return list(dict.fromkeys(ids)) or offered
