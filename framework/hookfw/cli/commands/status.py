"""`hookfw status`"""

import os
import sys
from typing import BinaryIO

import click

from hookfw.cli import options
from hookfw.cli.render import output, status
from hookfw.cli.render.progress import counting
from hookfw.diagnosis.status.survey import listed_in, survey


@click.command()
@click.argument("given", metavar="[PATH|URL]...", nargs=-1)
@click.option(
    "--from",
    "listing",
    type=click.File("rb"),
    metavar="FILE",
    help="A path or URL on each line; - reads stdin.",
)
@options.as_json
def command(given: tuple[str, ...], listing: BinaryIO | None, as_json: bool) -> None:
    """Show which release each repository runs, and which hooks it does not enforce.

    It needs no install, and runs none of their code. The exit code is 1 if any repository is
    behind, broken or unreachable, or has no config.
    """
    listed = listed_in(os.fsdecode(listing.read())) if listing else []
    if listing and not (listed or given):
        raise click.UsageError("The --from file lists no repositories.")
    targets = list(dict.fromkeys([*given, *listed])) or [os.curdir]
    with counting("Reading", len(targets)) as advance:
        rows = survey(targets, os.isatty(0), advance)
    if as_json:
        output.print_json(status.as_data(rows))
    else:
        status.show_table(rows)
    if any(row.status != "current" for row in rows):
        sys.exit(1)
