"""`hookfw doctor`."""

import sys

import click

from hookfw.cli import options
from hookfw.cli.render import output
from hookfw.diagnosis.checkup import examine
from hookfw.diagnosis.report import Report


@click.command("doctor")
@options.as_json
def command(as_json: bool) -> None:
    """Prove that the guards are live, or name each reason why not, with its fix.

    It repairs nothing. The exit code is 1 if there is a problem.
    """
    report = examine(options.current_project())
    if as_json:
        output.print_json(_as_data(report))
    else:
        _show(report)
    sys.exit(1 if report.problems else 0)


def _show(report: Report) -> None:
    for _, problem in report.problems:
        output.say(f"problem: {output.with_quoted_line(problem)}", "red")
    for note in report.notes:
        output.say(f"note: {note}")
    for host, hooks in report.live.items():
        output.say(f"{host.title}: the probe reached {output.count(len(hooks), 'hook')}.")
    if report.problems:
        output.say(f"{output.count(len(report.problems), 'problem')} found.", "red")
    else:
        output.say("The guards are live.", "green")


def _as_data(report: Report) -> dict[str, object]:
    problems = [
        {
            "cause": cause,
            "message": problem.message,
            "file": problem.place and problem.place.file,
            "line": (problem.place and problem.place.line) or None,
            "fix": problem.hint,
        }
        for cause, problem in report.problems
    ]
    live = {host.name: hooks for host, hooks in report.live.items()}
    weakenings = [one.as_data() for one in report.weakenings]
    return {
        "ok": not problems,
        "problems": problems,
        "notes": report.notes,
        "live": live,
        "weakenings": weakenings,
    }
