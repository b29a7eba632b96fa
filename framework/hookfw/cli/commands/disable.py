"""`hookfw disable`: turn a hook off in one scope's config."""

import click

from hookfw.base.errors import HookfwError
from hookfw.cli import options
from hookfw.cli.render import output
from hookfw.cli.steps import apply_edit, look_up_hook
from hookfw.diagnosis.own_plugin import default_guards
from hookfw.install.switching import switch
from hookfw.model.scopes import DEFAULT_SCOPE, ScopeName


@click.command("disable")
@options.hook_name
@options.scope
def command(name: str, scope: ScopeName) -> None:
    """Turn a hook off, and keep its settings. It stays on if another scope enables it.

    ID is SOURCE/ID, or the bare id if only one source has it.
    """
    project = options.current_project()
    mentions = look_up_hook(project, name)
    on_in = {mention.scope: mention for mention in mentions if mention.enabled}
    if scope in on_in:
        if switch(project, scope, on_in.pop(scope), enabled=False):
            path = output.short_path(project.config_path(scope))
            output.say(f"Turned {mentions[0].name} off in {path}.")
        apply_edit(project, scope)
    elif not on_in and mentions[0].id in default_guards(project, DEFAULT_SCOPE):
        raise HookfwError(
            f"{mentions[0].name} is on as one of the plugin's default guards.",
            hint="Put them in a config first, with `hookfw init --no-input --install`.",
        )
    else:
        output.say(f"{mentions[0].name} is already off in the {scope} scope.")
    for other, hook in on_in.items():
        output.warn(
            f"{hook.name} is still on, because the {other} scope enables it. "
            f"`hookfw disable {name} --scope {other}` turns it off there."
        )
