"""`hookfw install`."""

import os
import sys
from collections.abc import Collection

import click

from hookfw.base import files, places
from hookfw.base.errors import HookfwError, Place
from hookfw.cli import options
from hookfw.cli.render import output
from hookfw.cli.render.progress import fetch_progress
from hookfw.compile.origins import NotInstalled, Permissions
from hookfw.compile.scopes import has_config
from hookfw.config.urls import public_url
from hookfw.install import installation
from hookfw.install.excludes import keep_out_of_git
from hookfw.install.host_limits import can_run, hosts_left_out, shortfalls
from hookfw.install.installation import Installed
from hookfw.install.probe import off_switches, probe
from hookfw.install.receipts import receipt_for
from hookfw.model.project import Project


@click.command("install")
@options.scope
@click.option(
    "--locked", is_flag=True, help="Fail if the lock or the committed entries are behind."
)
@click.option("--custom-hooks", metavar="PATH", help="Use this file of @hook functions.")
@click.option("--remove-custom-hooks", is_flag=True, help="Stop using the file of @hook functions.")
def command(scope: str, locked: bool, custom_hooks: str | None, remove_custom_hooks: bool) -> None:
    """Fetch and pin the sources, write the agent's settings entries, and prove that they work.

    Installing trusts this clone: from then on, changes to its config apply by themselves.
    """
    if custom_hooks is not None and remove_custom_hooks:
        raise click.UsageError("Give --custom-hooks or --remove-custom-hooks, not both.")
    project = Project(os.getcwd())
    if custom_hooks is not None or remove_custom_hooks:
        _set_custom_hooks(project, scope, custom_hooks)
    install(project, _scope_with_config(project, scope), locked=locked)


def install(project: Project, scope: str, *, locked: bool = False) -> None:
    installed = _install(project, scope, None, locked)
    for path in installed.written:
        output.say(f"{'Wrote' if os.path.exists(path) else 'Removed'} {output.short_path(path)}")
    for gap in installed.compiled.gaps:
        output.error(gap)
    _prove(installed, Project(places.home()) if scope == "user" else project)
    if scope != "user":
        for problem in hosts_left_out(project, installed.compiled.scopes):
            output.warn(problem)
    if installed.compiled.gaps:
        sys.exit(1)


def apply_edit(project: Project, scope: str, trusting: Collection[str] = ()) -> None:
    """Put an edited config in force where it is installed. `trusting` is URLs just added."""
    receipt = receipt_for(project, scope)
    if not receipt.exists:
        if scope == "local":
            keep_out_of_git(project, [])
        flag = "" if scope == "project" else f" --scope {scope}"
        click.echo(f"Next, run `hookfw install{flag}`.", err=True)
        return
    if scope == "project" and all(one["scope"] != scope for one in receipt.settings.values()):
        scope = "local"  # it was installed without the committed entries
    installed = _install(project, scope, [*receipt.sources, *map(public_url, trusting)], False)
    for gap in installed.compiled.gaps:
        (output.warn if isinstance(gap, NotInstalled) else output.error)(gap)
    targets = {one.host: one for one in installed.settings if one.hooks is not None}
    for host, target in targets.items():
        for line in shortfalls(host, [h for h in installed.plan.hooks if not can_run(host, h)]):
            output.warn(line)
        if step := host.pending_step(target.path):
            output.warn(step)


def _install(project: Project, scope: str, sources: list[str] | None, locked: bool) -> Installed:
    with fetch_progress() as progress:
        allowed = Permissions(sources, interactive=sys.stdin.isatty(), progress=progress)
        installed = installation.install(project, scope, allowed, locked=locked)
    for warning in installed.compiled.warnings:
        output.warn(warning)
    return installed


def _prove(installed: Installed, project: Project) -> None:
    written = [one for one in installed.settings if one.hooks is not None]
    for host in dict.fromkeys(target.host for target in written):
        settings = [installed.settings[target] for target in written if target.host is host]
        ignored = [file.reasons_ignored() for file in settings]
        switches = off_switches(host, project)
        for problem in (*(reason for reasons in ignored for reason in reasons), *switches):
            output.warn(problem)
        for line in shortfalls(host, installed.plan.hooks):
            output.warn(line)
        idle = {hook.name for hook in installed.plan.hooks if not can_run(host, hook)}
        hooks = output.count(len(set(probe(host, project.root).hooks) - idle), "hook")
        if switches or all(ignored):
            output.warn(f"{host.title} will not run the {hooks} until that is fixed.")
        elif step := host.pending_step(settings[0].path):
            output.say(f"{host.title}: {hooks} installed, with one step left.", "yellow")
            output.warn(step)
        else:
            output.say(f"{host.title}: {hooks} live.", "green")
        if host.project_caveat and written[0].scope == "project":
            output.say(f"  {host.project_caveat}")


def _scope_with_config(project: Project, scope: str) -> str:
    usable = ("user",) if scope == "user" else ("project", "local")
    if not any(has_config(project, name) for name in usable):
        start = "enable block-sudo --scope user" if scope == "user" else "init"
        place = Place(project.config_path(scope))
        raise HookfwError("There is no config.", place, f"Start one with `hookfw {start}`.")
    return scope if has_config(project, scope) else "local"


def _set_custom_hooks(project: Project, scope: str, named: str | None) -> None:
    from hookfw.config import edit
    from hookfw.config.yaml import document

    path = project.config_path(scope)
    value = None
    if named is not None:
        value = _custom_hooks_value(named, os.path.dirname(path), scope)
    text = document.read_file_if_any(path)
    if (edited := edit.set_custom_hooks(text, path, value)) != text:
        files.write_text(path, edited)
        output.say(f"Wrote {output.short_path(path)}")


def _custom_hooks_value(named: str, folder: str, scope: str) -> str:
    parent, name = os.path.split(os.path.expanduser(named))
    file = os.path.join(os.path.realpath(parent), name)
    if not os.path.isfile(file):
        raise HookfwError("There is no such file.", Place(file), "Name a file of @hook functions.")
    relative = os.path.relpath(file, folder)
    inside = relative.split(os.sep)[0] != os.pardir
    if scope == "project" and not inside:
        output.warn(f"{relative} is outside the project, so other clones may not have it.")
    return relative if scope == "project" or inside else file
