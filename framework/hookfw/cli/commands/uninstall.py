"""`hookfw uninstall`."""

import click

from hookfw.cli import options
from hookfw.cli.render import output
from hookfw.compile.trust import has_trusted_origin
from hookfw.install.installation import uninstall
from hookfw.install.receipts import clone_receipt
from hookfw.model.scopes import SCOPES, ScopeName


@click.command("uninstall")
@options.scope
def command(scope: ScopeName) -> None:
    """Remove hookfw's entries from the agent's settings. The config and the lock stay."""
    project = options.current_project()
    changed = uninstall(project, scope)
    for path in changed:
        output.say(f"Removed hookfw's entries from {output.short_path(path)}")
    if SCOPES[scope].in_clone and has_trusted_origin(project):
        output.warn(
            "This clone's hooks stay on, because `trust` covers its origin. "
            "Take that out of the user or managed config to turn them off."
        )
    if SCOPES[scope].committed and changed:
        output.say("If you commit that, the hooks are off for everyone. The config is still there.")
    if not changed:
        output.say("There were no entries to remove.")
    if not SCOPES[scope].committed and project.has_config(scope) and clone_receipt(project).exists:
        output.warn(
            f"The {scope} config's hooks can still run through this project's entries. "
            f"`hookfw disable ID --scope {scope}` turns one off."
        )
