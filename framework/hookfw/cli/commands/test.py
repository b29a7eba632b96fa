"""`hookfw test`."""

import os

import click

from hookfw.authoring.finding import hooks_at, nearest_hook_folder
from hookfw.cli import options
from hookfw.cli.render import output
from hookfw.cli.render.examples import show_examples


@click.command("test")
@click.argument("path", required=False)
@options.as_json
def command(path: str | None, as_json: bool) -> None:
    """Run the hooks' examples, and compare each verdict with the one expected.

    PATH is a manifest, a config with local hooks, or a folder that holds them. The default is
    the nearest such folder in this repository. The hooks run; the examples' commands do not.
    """
    found = hooks_at(os.path.abspath(path) if path else nearest_hook_folder())
    for defined in found:
        output.problems(defined.warnings, defined.errors)
    if not show_examples(found, as_json):
        raise SystemExit(1)
