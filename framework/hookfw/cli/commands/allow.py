"""`hookfw allow`"""

import click

from hookfw.cli import options
from hookfw.cli.render import output
from hookfw.decisions import denials


@click.command()
@click.argument("code", metavar="[CODE]", required=False)
def command(code: str | None) -> None:
    """Let one denied call through, once, within ten minutes.

    Without a code, it takes the last denied call in this project. Only the hooks that denied the
    call stand aside, and a required hook never does.
    """
    denial = denials.find(options.current_project().root, code)
    output.say(denials.describe(denial))
    denials.grant(denial)
    output.say(denials.GRANTED, "green")
