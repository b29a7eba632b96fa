"""`hookfw list`."""

import json
import os
import sys
from typing import Any

import click

from hookfw.base.text import one_line
from hookfw.cli import options
from hookfw.cli.render import output
from hookfw.cli.render.progress import fetch_progress
from hookfw.compile.hooks import Compiled, compile_hooks
from hookfw.compile.origins import Permissions
from hookfw.compile.scopes import has_config, load_scope
from hookfw.config.manifest import builtin_manifest
from hookfw.install.receipts import clone_receipt
from hookfw.model.hook import Hook
from hookfw.model.project import SCOPES, Project
from hookfw.runtime.dispatch import without_skipped

Row = dict[str, Any]


@click.command("list")
@click.option("--available", is_flag=True, help="Also show what the sources offer but is not used.")
@options.as_json
def command(available: bool, as_json: bool) -> None:
    """Show the hooks in the order they run: source, scope, status and params."""
    project = Project(os.getcwd())
    receipt = clone_receipt(project)
    scopes = [load_scope(project, name) for name in SCOPES]
    with fetch_progress() as progress:
        # Reading a source is harmless. Its code runs only once `install` has trusted it.
        trusted = receipt.sources if receipt.exists else None
        allowed = Permissions(trusted, receipt.exists, sys.stdin.isatty(), progress=progress)
        compiled = compile_hooks(project, scopes, allowed)
    rows = _rows(compiled, receipt.exists)
    offers = _offers(compiled) if available else []
    if as_json:
        output.print_json({"hooks": rows, **({"available": offers} if available else {})})
    else:
        _print(rows, offers)
    for warning in compiled.warnings:
        output.warn(warning)
    if project.stray_config:
        output.warn(project.stray_notice)
    for error in compiled.errors:
        output.error(error)
    if not receipt.exists and any(has_config(project, name) for name in ("project", "local")):
        output.warn("This project's hooks are off until you run `hookfw install`.")
    sys.exit(1 if compiled.errors else 0)


def _rows(compiled: Compiled, installed: bool) -> list[Row]:
    skipped = without_skipped(compiled.hooks)[1]

    def status(hook: Hook) -> str:
        if not installed and hook.scope != "user":
            return "not installed"
        if hook.language == "unavailable":
            return "error"
        if hook.name in skipped:
            return "skipped"
        return "on" if hook.mode == "enforce" else hook.mode

    return [
        *(_row(hook, status(hook)) for hook in compiled.hooks),
        *(_row(hook, "off") for hook in compiled.disabled),
    ]


def _row(hook: Hook, status: str) -> Row:
    fields = ("name", "id", "source", "repo", "rev", "commit", "scope", "description", "events")
    more = ("tools", "params", "params_scope", "problem")
    return {**{name: getattr(hook, name) for name in (*fields, *more)}, "status": status}


def _offers(compiled: Compiled) -> list[Row]:
    manifests = {"builtin": builtin_manifest()}
    for origin in compiled.origins:
        if origin.manifest:
            manifests.setdefault(origin.name, origin.manifest)
    listed = {hook.name for hook in (*compiled.hooks, *compiled.disabled)}
    return [
        {"name": f"{source}/{id}", "id": id, "source": source, "description": hook.description}
        for source, manifest in manifests.items()
        for id, hook in manifest.hooks.items()
        if f"{source}/{id}" not in listed
    ]


def _print(rows: list[Row], offers: list[Row]) -> None:
    configured = [
        [row["id"], f"{row['source']} {row['rev']}", row["scope"], row["status"], _details(row)]
        for row in rows
        if row["source"] != "custom"
    ]
    custom = [
        [row["name"], row["scope"], row["status"], row["problem"] or row["description"]]
        for row in rows
        if row["source"] == "custom"
    ]
    offered = [[row["id"], row["source"], one_line(row["description"])] for row in offers]
    if configured:
        output.table(["Hook", "Source", "Scope", "Status", "Params"], configured)
    elif not custom:
        output.say("No hooks are listed. `hookfw init` writes a config.")
    if custom:
        output.table(["Hook", "Scope", "Status", "Description"], custom, "\nCustom hooks")
    if offered:
        title = "\nAvailable, with `hookfw enable ID`"
        output.table(["Hook", "Source", "Description"], offered, title)


def _details(row: Row) -> str:
    shown = " ".join(
        f"{name}={json.dumps(value, ensure_ascii=False)}"
        for name, value in row["params"].items()
        if value not in ([], "")
    )
    borrowed = row["params_scope"] not in ("", row["scope"])
    return row["problem"] or (f"{shown} (from {row['params_scope']})" if borrowed else shown)
