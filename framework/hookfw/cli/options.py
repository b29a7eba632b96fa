"""Options that several commands share."""

import click

from hookfw.runtime.project import SCOPES

scope = click.option(
    "--scope",
    type=click.Choice(SCOPES),
    default="project",
    show_default=True,
    help="project is committed, local is yours in this clone, user is yours everywhere.",
)
as_json = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
