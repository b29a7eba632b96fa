"""`hookfw clean`"""

import click

from hookfw.cli import options
from hookfw.cli.render.cache import show_removed
from hookfw.store import cache


@click.command()
@options.as_json
def command(as_json: bool) -> None:
    """Delete the whole cache. Pinned sources are fetched again when they are next needed.

    The copies that `hookfw undo` restores from are left alone.
    """
    show_removed(cache.clean(), as_json)
