"""`hookfw log`."""

import json
import os
import time
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import click

from hookfw.base import globs, places
from hookfw.base.json_types import LogRecord
from hookfw.base.text import one_line
from hookfw.cli import options
from hookfw.cli.render import output
from hookfw.cli.render.calls import COLOURS, spell_call
from hookfw.decisions.log import Reader, masked_record, time_of
from hookfw.decisions.query import VERDICTS, Query, parse_time
from hookfw.model.plan import load_plan
from hookfw.model.project import Project
from hookfw.model.weakening import Weakening
from hookfw.runtime.managed import PLAN_PATH

POLL_SECONDS = 0.25


def _moment(_context: object, _option: object, text: str | None) -> float | None:
    try:
        return None if text is None else parse_time(text)
    except ValueError:
        message = "give an age such as 30m, 2h or 7d, or a time such as 2026-03-01T09:00."
        raise click.BadParameter(message) from None


def _project(_context: object, _option: object, path: str | None) -> str:
    """A folder inside a project stands for the project. One that is gone stands for itself."""
    if path is None:
        return ""
    return Project(path).root if os.path.isdir(path) else os.path.realpath(path)


def _with_aliases(_context: object, _option: object, patterns: tuple[str, ...]) -> tuple[str, ...]:
    """A renamed hook's records are under each id that it has had, and the plans know those."""
    if not patterns:
        return ()
    paths = [PLAN_PATH, *map(str, Path(places.state_dir()).glob("plans/*/*.json"))]
    renamed = [h for plan in map(load_plan, paths) if plan for h in plan.hooks if h.aliases]
    meant = [h for h in renamed if any(globs.matches(p, n) for p in patterns for n in h.names)]
    return (*patterns, *{name for hook in meant for name in hook.names if "/" in name})


@click.command("log")
@click.option(
    "--hook",
    "hooks",
    metavar="ID",
    multiple=True,
    callback=_with_aliases,
    help="An id or a glob. Repeatable.",
)
@click.option(
    "--verdict",
    "verdicts",
    type=click.Choice(VERDICTS),
    metavar="VERDICT",
    multiple=True,
    help=f"One of {', '.join(VERDICTS)}. Repeatable.",
)
@click.option("--project", metavar="DIR", callback=_project, help="Only this project; . for here.")
@click.option("--session", metavar="ID", default="", help="A session's id, or the start of it.")
@click.option("--since", metavar="TIME", callback=_moment, help="30m, 2h, 7d, or a date or time.")
@click.option("--until", metavar="TIME", callback=_moment, help="Only what came before this.")
@options.number("-n", "--limit", help="Only the last N.")
@click.option("-f", "--follow", is_flag=True, help="Go on printing decisions as they are made.")
@click.option("--json", "as_json", is_flag=True, help="Print each record as one line of JSON.")
def command(limit: int | None, follow: bool, as_json: bool, **filters: Any) -> None:
    """Show past decisions in every project, oldest first."""
    query, reader = Query(**filters), Reader()
    records = filter(query.matches, reader.unmasked_records())
    shown = False
    for record in records if limit is None else deque(records, limit):
        _show(record, as_json)
        shown = True
    if not (shown or follow or as_json):
        ending = "has been logged yet" if query == Query() and limit != 0 else "matches"
        click.echo(f"No decision {ending}.", err=True)
    with suppress(KeyboardInterrupt):
        while follow:
            time.sleep(POLL_SECONDS)
            for record in filter(query.matches, reader.unmasked_records()):
                _show(record, as_json)


def _show(record: LogRecord, as_json: bool) -> None:
    record = masked_record(record)
    if as_json:
        return click.echo(json.dumps(record))

    def field(name: str) -> str:
        return one_line(str(record.get(name) or ""))

    when = time.strftime("%Y-%m-%d %H:%M:%S", time.localtime(time_of(record)))
    is_audit = field("mode") == "audit"
    verdict = field("verdict") + (" (audit)" if is_audit else "")
    place = f"{os.path.basename(field('project'))}  {field('session')[:8]}"
    colour = None if is_audit else COLOURS.get(verdict)
    output.say(f"{when}  {verdict}  {field('hook')}  {place}".rstrip(), colour)
    subject = spell_call(field("tool") or field("event"), field("subject"))
    for line in filter(None, (subject, field("message"), *_session_lines(record))):
        output.say(f"  {line}")


def _session_lines(record: LogRecord) -> Iterator[str]:
    for hook in record.get("hooks", ()):
        required = "required" if hook["required"] else ""
        facts = (hook["scope"], hook["mode"], required, hook["rev"], hook["commit"])
        yield f"{hook['hook']} ({', '.join(filter(None, facts))})"
    for one in record.get("weakenings", ()):
        yield str(Weakening(one["hook"], one["kind"], one["cause"], one["remedy"]))
    yield from record.get("problems", ())
