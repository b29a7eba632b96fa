"""`hookfw install`."""

import os

import click

from hookfw.base.errors import HookfwError, Place
from hookfw.cli import options
from hookfw.cli.render import output
from hookfw.cli.steps import install
from hookfw.config.edit import set_custom_hooks
from hookfw.install.switching import custom_hooks_path, edit_config
from hookfw.model.project import Project
from hookfw.model.scopes import CLONE_SCOPES, MERGED_SCOPE, SCOPES, ScopeName


@click.command("install")
@options.scope
@click.option(
    "--locked", is_flag=True, help="Fail if the lock or the committed entries are behind."
)
@click.option("--custom-hooks", metavar="PATH", help="Use this file of @hook functions.")
@click.option("--remove-custom-hooks", is_flag=True, help="Stop using the file of @hook functions.")
def command(
    scope: ScopeName, locked: bool, custom_hooks: str | None, remove_custom_hooks: bool
) -> None:
    """Fetch and pin the sources, write the agent's settings entries, and prove that they work.

    Installing trusts this clone: from then on, changes to its config apply by themselves.
    """
    if custom_hooks is not None and remove_custom_hooks:
        raise click.UsageError("Give --custom-hooks or --remove-custom-hooks, not both.")
    project = Project(os.getcwd())
    if custom_hooks is not None or remove_custom_hooks:
        _set_custom_hooks(project, scope, custom_hooks)
    install(project, _scope_with_config(project, scope), locked=locked)


def _scope_with_config(project: Project, scope: ScopeName) -> ScopeName:
    in_clone = SCOPES[scope].in_clone
    if not project.has_config(*(CLONE_SCOPES if in_clone else [scope])):
        start = "init" if in_clone else f"enable block-sudo --scope {scope}"
        place = Place(project.config_path(scope))
        raise HookfwError("There is no config.", place, f"Start one with `hookfw {start}`.")
    return scope if project.has_config(scope) else MERGED_SCOPE


def _set_custom_hooks(project: Project, scope: ScopeName, typed: str | None) -> None:
    file = None if typed is None else custom_hooks_path(project, scope, typed)
    if file and file.startswith(os.pardir + os.sep):
        output.warn(f"{file} is outside the project, so other clones may not have it.")
    path = project.config_path(scope)
    if edit_config(path, lambda text: set_custom_hooks(text, path, file)):
        output.say(f"Wrote {output.short_path(path)}")
