"""`hookfw validate`: check configs and manifests, with no network and none of their code run."""

import sys

import click

from hookfw.authoring.validation import Report, check_file, default_files, files_to_check
from hookfw.base.errors import HookfwError, Place
from hookfw.cli import options
from hookfw.cli.render import output


@click.command("validate")
@click.argument("paths", metavar="[PATH]...", nargs=-1)
@options.as_json
def command(paths: tuple[str, ...], as_json: bool) -> None:
    """Check configs and manifests without running anything.

    A PATH is a config, a manifest, or a folder that holds them. The default is the config of each
    scope, and the manifest here if there is one.
    """
    files = files_to_check(paths) or default_files(options.current_project())
    reports = [check_file(file) for file in dict.fromkeys(files)]
    valid = not any(report.errors for report in reports)
    if as_json:
        output.print_json({"valid": valid, "files": [_as_json(report) for report in reports]})
    else:
        for report in reports:
            output.problems(report.warnings, report.errors)
            if not report.errors:
                output.say(f"{output.short_path(report.path)}: valid {report.kind}", "green")
    sys.exit(0 if valid else 1)


def _as_json(report: Report) -> dict[str, object]:
    return {
        "path": report.path,
        "kind": report.kind,
        "errors": [_problem(error, report) for error in report.errors],
        "warnings": [_problem(warning, report) for warning in report.warnings],
    }


def _problem(problem: HookfwError, report: Report) -> dict[str, object]:
    place = problem.place or Place(report.path)
    return {
        "file": place.file,
        "line": place.line or None,
        "message": problem.message,
        "hint": problem.hint,
    }
