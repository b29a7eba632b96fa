"""`hookfw uninstall`."""

import os

import click

from hookfw.cli import options, output
from hookfw.plan.installation import uninstall
from hookfw.runtime.project import Project


@click.command("uninstall")
@options.scope
def command(scope: str) -> None:
    """Remove hookfw's entries from the agent's settings. The config and the lock stay."""
    changed = uninstall(Project(os.getcwd()), scope)
    for path in changed:
        output.say(f"Removed hookfw's entries from {output.short_path(path)}")
    if not changed:
        output.say("There were no entries to remove.")
