"""Printing for people. Everything passes through `printable`, so users' text stays text."""

import json
import os
from collections.abc import Iterable, Sequence

import click

from hookfw.base import places
from hookfw.base.errors import HookfwError
from hookfw.base.text import printable, shorten


def say(text: str = "", colour: str | None = None) -> None:
    click.secho(printable(text), fg=colour)


def warn(problem: HookfwError | str) -> None:
    _report("warning", "yellow", problem)


def error(problem: HookfwError | str) -> None:
    _report("error", "red", problem)


def problems(
    warnings: Iterable[HookfwError | str] = (), errors: Iterable[HookfwError] = ()
) -> None:
    for warning in warnings:
        warn(warning)
    for problem in errors:
        error(problem)


def print_json(value: object) -> None:
    click.echo(json.dumps(value, indent=2))


def table(headers: Sequence[str], rows: Iterable[Sequence[str]], title: str = "") -> None:
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    grid = Table(box=None, pad_edge=False)
    for header in headers:
        grid.add_column(header, overflow="fold")
    for row in rows:
        grid.add_row(*(Text(printable(cell)) for cell in row))
    console = Console(highlight=False)
    if not console.is_terminal:
        console.width = 10_000  # a pipe gets whole lines
    if title:
        click.secho(printable(title), bold=True)
    with console.capture() as drawn:
        console.print(grid)
    click.echo("\n".join(line.rstrip() for line in drawn.get().splitlines()))


def short_path(path: str) -> str:
    """A path as the user would type it from here."""
    for folder, prefix in ((os.getcwd(), ""), (places.home(), "~/")):
        if path.startswith(folder + os.sep):
            return prefix + path[len(folder) + 1 :]
    return path


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}" + ("" if number == 1 else "s")


def _report(label: str, colour: str, problem: HookfwError | str) -> None:
    text = problem if isinstance(problem, str) else with_quoted_line(problem)
    click.echo(click.style(f"{label}: ", fg=colour, bold=True) + printable(text), err=True)


def with_quoted_line(problem: HookfwError) -> str:
    lines = [problem.message]
    if place := problem.place:
        line = f":{place.line}" if place.line else ""
        lines[0] = f"{short_path(place.file)}{line}: {problem.message}"
        if place.text:
            lines.append(f"  {place.line} | {shorten(place.text, 200)}")
    if problem.hint:
        lines.append(f"  {problem.hint}")
    return "\n".join(lines)
