"""`hookfw explain`."""

import json
import os
import shlex
import sys
from typing import Any, BinaryIO

import click

from hookfw.api.event import Event
from hookfw.base.errors import HookfwError, Place
from hookfw.base.text import one_line
from hookfw.cli import options
from hookfw.cli.render import output
from hookfw.cli.render.calls import COLOURS, include, show_skipped
from hookfw.hosts import DEFAULT_HOST, HOST_NAMES, get_host
from hookfw.hosts.host import Host
from hookfw.model.project import Project
from hookfw.replay.explanation import explain
from hookfw.replay.replayable import check_names, current_lineup
from hookfw.runtime.intake import SIZE_LIMIT, BadEvent, parse_payload

Data = dict[str, Any]


@click.command("explain")
@click.argument("text", metavar="COMMAND", required=False)
@click.option(
    "--event", "file", type=click.File("rb"), metavar="FILE", help="A hook payload; - reads stdin."
)
@click.option(
    "--host", type=click.Choice(HOST_NAMES), default=DEFAULT_HOST, help="Whose payload FILE is."
)
@include
@options.as_json
def command(
    text: str | None, file: BinaryIO | None, host: str, included: tuple[str, ...], as_json: bool
) -> None:
    """Show how a shell command is read, and what each hook says of it. It is never run.

    Quote the command as one argument. The exit code is 1 if it would be denied.
    """
    if (text is None) == (file is None):
        raise click.UsageError("Give one command, in quotes, or --event FILE.")
    project = Project(os.getcwd())
    agent = get_host(host)
    event = event_from(text, file, agent, project)
    lineup = current_lineup(project)
    check_names(included, lineup.hooks)
    report = explain(lineup, event, agent.parts(event), included)
    show(report, as_json)
    sys.exit(1 if report["verdict"] == "deny" else 0)


def show(report: Data, as_json: bool) -> None:
    for problem in report["problems"]:
        output.warn(problem)
    if as_json:
        output.print_json(report)
    else:
        _show(report)


def event_from(text: str | None, file: BinaryIO | None, host: Host, project: Project) -> Event:
    return _from_file(file, host, project) if file else _from_command(text or "", project)


def _from_command(text: str, project: Project) -> Event:
    call = {"tool_name": "Bash", "tool_input": {"command": text}}
    context = {"session_id": "explain", "cwd": os.getcwd(), "hook_event_name": "PreToolUse"}
    return Event({**context, **call}, project.root)


def _from_file(file: BinaryIO, host: Host, project: Project) -> Event:
    data = file.read(SIZE_LIMIT + 1)
    if len(data) > SIZE_LIMIT:
        raise HookfwError(f"The event is over {SIZE_LIMIT >> 20} MB.", Place(file.name))
    try:
        return host.read({"cwd": os.getcwd(), **parse_payload(data)}, project.root)
    except BadEvent as problem:
        hint = "Give the JSON object that the agent sends to a hook."
        raise HookfwError(f"The event {problem}.", Place(file.name), hint) from None


def _show(report: Data) -> None:
    name = " ".join(filter(None, (report["event"], report["tool"])))
    output.say(f"{name} {_place(report)}")
    for one in report["commands"]:
        output.say(f"  runs    {_spell(one, report)}")
    for path in report["reads"]:
        output.say(f"  reads   {output.short_path(path)}")
    for write in report["writes"]:
        verb = "deletes" if write["deleted"] else "writes"
        output.say(f"  {verb:7} {output.short_path(write['path'])}")
    output.say()
    _show_hooks(report["hooks"])
    show_skipped(report["skipped"])
    if report["rewritten"] is not None:
        output.say(f"Rewritten to {json.dumps(report['rewritten'], ensure_ascii=False)}")
    by = f", by {report['decided_by']}" if report["decided_by"] else " (no objection)"
    output.say(f"Verdict: {report['verdict']}{by}", COLOURS.get(report["verdict"]))


def _place(one: Data) -> str:
    return f"in {output.short_path(one['cwd'])}" + (f" on {one['branch']}" if one["branch"] else "")


def _spell(one: Data, report: Data) -> str:
    notes = [
        one["started_by"] and f"through {one['started_by']}",
        _place(one) if _place(one) != _place(report) else "",
        one["unknown"] and f"not known: {', '.join(one['unknown'])}",
    ]
    aside = one_line("; ".join(filter(None, notes)))
    return one_line(shlex.join(one["argv"])) + (f"  ({aside})" if aside else "")


def _show_hooks(accounts: list[Data]) -> None:
    if not accounts:
        output.say("No hook judged this.")
        return
    rows = [
        [one["hook"], _verdicts(one), f"{one['ms']:.1f} ms", _source(one), one["scope"]]
        for one in accounts
    ]
    output.table(["Hook", "Verdict", "Time", "Source", "Scope"], rows)
    for one in accounts:
        if lines := _details(one):
            output.say(f"\n{one['hook']}")
            for line in lines:
                output.say("  " + line.rstrip().replace("\n", "\n    "))
    output.say()


def _verdicts(account: Data) -> str:
    kinds = ["error"] * bool(account["error"]) + [one["verdict"] for one in account["verdicts"]]
    return ", ".join(kinds or ["allow"]) + (" (audit)" if account["mode"] == "audit" else "")


def _source(account: Data) -> str:
    pin = f" {account['rev']} ({account['commit'][:12]})" if account["commit"] else ""
    return f"{account['source']}{pin}"


def _details(account: Data) -> list[str]:
    lines = [f"{one['verdict']}: {one['message']}" for one in account["verdicts"] if one["message"]]
    lines += [f"{key}: {account[key]}" for key in ("error", "printed") if account[key]]
    if account["params"] and (lines or account["params_scope"]):
        origin = f"the {account['params_scope']} scope" if account["params_scope"] else "defaults"
        lines.append(f"params, from {origin}: {json.dumps(account['params'], ensure_ascii=False)}")
    return lines
