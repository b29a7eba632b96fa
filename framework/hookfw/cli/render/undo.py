"""The calls that can be undone, and what an undo did or would do."""

import difflib
import os
import shlex
import stat
from datetime import datetime

from hookfw.base.json_types import JsonObject
from hookfw.base.text import one_line
from hookfw.cli.render import output
from hookfw.copies.restoring import Step

_FILES_NAMED = 8
_LARGEST_DIFF = 1 << 20
_COLOURS = {"+": "green", "-": "red", "@": "cyan"}


def show_calls(calls: list[JsonObject], as_json: bool) -> None:
    if as_json:
        output.print_json(calls)
    elif calls:
        output.table(("ID", "Time", "Command", "Files"), map(_row, calls))
    else:
        output.say("There is nothing to undo in this project.")


def show_steps(
    call: JsonObject, steps: list[Step], undo_id: str, *, dry_run: bool, as_json: bool
) -> None:
    root = call["root"]
    diffs = {s.path: _diff(root, s) for s in steps if dry_run and s.outcome == "restored"}
    if as_json:
        files = [
            {"path": step.path, "outcome": step.outcome, "reason": step.reason}
            | ({"staged_copy": step.staged_copy} if step.staged_copy else {})
            | ({"diff": "\n".join(diffs[step.path])} if step.path in diffs else {})
            for step in steps
        ]
        output.print_json({**call, "dry_run": dry_run, "undo_id": undo_id or None, "files": files})
        return
    output.say(f"Call {call['id']}, {_local_time(call)}: {one_line(call['command'], 200)}")
    for step in steps:
        _show_step(call, step, dry_run)
        for line in diffs.get(step.path, ()):
            output.say(line, _COLOURS.get(line[:1]))
    if undo_id:
        output.say(f"What was overwritten is kept: `hookfw undo {undo_id}` brings it back.")


def show_passed_over(call: JsonObject) -> None:
    which = f"Call {call['id']} came later ({one_line(call['command'], 100)})"
    advice = f"If it did harm, run `hookfw undo {call['id']}`."
    output.say(f"{which}, but its end was not seen, so it may never have run. {advice}", "yellow")


def _show_step(call: JsonObject, step: Step, dry_run: bool) -> None:
    path = output.short_path(f"{call['root']}/{step.path}")
    if step.outcome == "restored":
        output.say(f"{'Would restore' if dry_run else 'Restored'} {path}", "green")
    elif step.outcome == "unchanged":
        output.say(f"{path} is already as it was.")
    elif step.outcome == "edited":
        anyway = f"hookfw undo {call['id']} --path {shlex.quote(path)}"
        output.say(f"Left {path} alone: {step.reason}. `{anyway}` restores it.", "yellow")
    else:
        output.error(f"Cannot restore {path}: {step.reason}.")
    if step.staged_copy:
        output.say(f"The version of {path} that was staged is kept in {step.staged_copy}")


def _row(call: JsonObject) -> list[str]:
    files = call["files"]
    names = ", ".join(f"{one_line(f['path'])} ({f['change']})" for f in files[:_FILES_NAMED])
    more = f" and {len(files) - _FILES_NAMED:,} more" if files[_FILES_NAMED:] else ""
    command = one_line(call["command"], 100) + ("" if call["finished"] else " (end not seen)")
    return [call["id"], _local_time(call), command, names + more]


def _local_time(call: JsonObject) -> str:
    return f"{datetime.fromisoformat(call['time']).astimezone():%Y-%m-%d %H:%M:%S}"


def _diff(root: str, step: Step) -> list[str]:
    target = f"{root}/{step.path}"
    exists = os.path.lexists(target)
    lines = []
    if exists and (mode := os.lstat(target).st_mode) != step.mode:
        lines.append(f"mode {stat.filemode(mode)} becomes {stat.filemode(step.mode)}")
    now, wanted = _lines(target) if exists else [], _lines(step.source)
    if now is None or wanted is None:
        return [*lines, "(binary, or too large to show)"]
    names = (f"a/{step.path}" if exists else "/dev/null", f"b/{step.path}")
    return lines + [line.rstrip("\n") for line in difflib.unified_diff(now, wanted, *names)]


def _lines(path: str) -> list[str] | None:
    if os.path.islink(path):
        return [os.readlink(path)]
    with open(path, "rb") as file:
        data = file.read(_LARGEST_DIFF + 1)
    if len(data) > _LARGEST_DIFF or b"\0" in data:
        return None
    return data.decode(errors="replace").splitlines(keepends=True)
