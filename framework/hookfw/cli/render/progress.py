"""Showing sources as they are fetched."""

import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cache

import click

from hookfw.base.text import one_line
from hookfw.store.processes import without_secrets
from hookfw.store.sources import Wanted


@contextmanager
def fetch_progress(total: int | None = None) -> Iterator[Callable[[Wanted], None]]:
    """A `progress` callback for `fetch_all`. Nothing is shown, or imported, until it is called."""
    with ExitStack() as cleanup:

        @cache
        def display() -> Callable[[str], None]:
            return cleanup.enter_context(_bar(total)) if sys.stderr.isatty() else _line

        yield lambda source: display()(one_line(f"{without_secrets(source.repo)} at {source.rev}"))


def _line(name: str) -> None:
    click.echo(f"Fetching {name}", err=True)


@contextmanager
def _bar(total: int | None) -> Iterator[Callable[[str], None]]:
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn

    # Drawn only when a fetch ends, so that it never paints over a password prompt.
    with Progress(
        TextColumn("Fetching"),
        BarColumn(bar_width=20),
        MofNCompleteColumn() if total else TextColumn("{task.completed}"),
        TextColumn("{task.description} ", markup=False),
        console=Console(stderr=True),
        auto_refresh=False,
        transient=True,
        redirect_stdout=False,
        redirect_stderr=False,
    ) as bar:
        task = bar.add_task("", total=total)
        yield lambda name: bar.update(task, advance=1, description=name, refresh=True)
