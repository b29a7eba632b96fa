"""`hookfw validate`: check configs and manifests, with no network and none of their code run."""

import os

import click

from hookfw.authoring.validation import Report, check_file, manifest_in
from hookfw.base.errors import HookfwError
from hookfw.cli import options
from hookfw.cli.render import output
from hookfw.model.project import CONFIG_NAMES, SCOPES, Project


@click.command("validate")
@click.argument("paths", metavar="[PATH]...", nargs=-1)
@options.as_json
def command(paths: tuple[str, ...], as_json: bool) -> None:
    """Check configs and manifests without running anything.

    A PATH is a config, a manifest, or a folder that holds them. The default is the config of each
    scope, and the manifest here if there is one.
    """
    files = [file for path in paths for file in _files_at(path)] if paths else _default_files()
    reports = [check_file(file) for file in dict.fromkeys(files)]
    valid = not any(report.errors for report in reports)
    if as_json:
        output.print_json({"valid": valid, "files": [_as_json(report) for report in reports]})
    else:
        for report in reports:
            _show(report)
    if not valid:
        raise SystemExit(1)


def _default_files() -> list[str]:
    project = Project(os.getcwd())
    configs = [project.config_path(scope) for scope in SCOPES]
    manifest = manifest_in(os.getcwd()) or manifest_in(project.root)
    files = [path for path in (*configs, manifest) if path and os.path.lexists(path)]
    if not files:
        raise HookfwError("There is no config or manifest here.", hint="`hookfw init` writes one.")
    return files


def _files_at(path: str) -> list[str]:
    """A folder with nothing to check stands for itself, and is reported."""
    path = os.path.abspath(path)
    inside = [*(os.path.join(path, name) for name in CONFIG_NAMES.values()), manifest_in(path)]
    return [file for file in inside if file and os.path.lexists(file)] or [path]


def _show(report: Report) -> None:
    for warning in report.warnings:
        output.warn(warning)
    for error in report.errors:
        output.error(error)
    if not report.errors:
        output.say(f"{output.short_path(report.path)}: valid {report.kind}", "green")


def _as_json(report: Report) -> dict[str, object]:
    return {
        "path": report.path,
        "kind": report.kind,
        "errors": [_problem(error, report) for error in report.errors],
        "warnings": [_problem(warning, report) for warning in report.warnings],
    }


def _problem(problem: HookfwError, report: Report) -> dict[str, object]:
    place = problem.place
    return {
        "file": place.file if place else report.path,
        "line": place.line if place and place.line else None,
        "message": problem.message,
        "hint": problem.hint,
    }
