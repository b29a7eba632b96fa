"""The hook that keeps what a shell call could destroy, so that `hookfw undo` can restore it."""

from __future__ import annotations

import os

from hookfw import Context, Verdict, instruct, notify
from hookfw.base import places
from hookfw.base.globs import is_within
from hookfw.base.text import one_line
from hookfw.hosts.claude.own_plugin import or_slash_command
from hookfw.model.events import GUARD_EVENTS
from hookfw.policies.workflow.checkouts import checkout_at

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from hookfw.copies.records import Change
    from hookfw.shell.effects import Command

_FILES_NAMED = 5
_PATHS_LOCATED = 20
COMMAND_KEPT = 1_000  # characters


def keep_copies(ctx: Context) -> list[Verdict]:
    try:
        return _before(ctx) if ctx.event in GUARD_EVENTS else _after(ctx)
    except OSError as error:
        result = "may not be able to restore what this command changes"
        cause = f"{places.state_dir()}: {error.strerror or error}"
        return [notify(f"hookfw: copies could not be kept ({cause}). `hookfw undo` {result}.")]


def _before(ctx: Context) -> list[Verdict]:
    from hookfw.policies.guards.readers import READS, nature_of
    from hookfw.shell.effects import TooComplex

    try:
        commands = ctx.commands
        changing = [c for c in commands if nature_of(c) != READS or c.writes]
        if not changing and ctx.tool_name == "Bash":  # PowerShell is never known only to read
            return []
    except TooComplex:
        commands = changing = []
    from hookfw.copies import recording, store
    from hookfw.policies.secrets.detector import mask

    limits, project = store.Limits(**ctx.params), os.path.realpath(ctx.project_dir)
    text = mask(str(ctx.tool_input.get("command", ""))[: 4 * COMMAND_KEPT])[:COMMAND_KEPT]
    written = [write.path for command in changing for write in command.writes]
    named = _named(changing, written)
    gaps = []
    for root in _roots(project, ctx.cwd, [*(command.cwd for command in commands), *named]):
        call = recording.new_call(project, root, ctx.session_id, text, limits.keep_days)
        call["named"] = [path for path in named if is_within(path, root)]
        call["written"] = written
        skipped, problems = recording.begin(call, _call_key(ctx), limits)
        gaps += _new_gaps(ctx, skipped, problems)
    if not gaps:
        return []
    return [
        notify(f"hookfw: no copy is kept of {'; '.join(gaps)}. `hookfw undo` cannot help there.")
    ]


def _after(ctx: Context) -> list[Verdict]:
    from hookfw.copies import store

    if not (names := store.running(_call_key(ctx))):
        return []
    from hookfw.copies import recording

    ended = filter(None, [recording.end(name, store.Limits(**ctx.params)) for name in names])
    # A worktree inside the project is seen twice: by its own record, and by the project's.
    lost = {
        f"{call['root']}/{change['path']}": (call["id"], change)
        for call, changes in sorted(ended, key=lambda one: -len(one[0]["root"]))
        for change in changes
    }
    if not lost:
        return []
    line = _loss_line(lost, _roots(os.path.realpath(ctx.project_dir), ctx.cwd, []).pop())
    return [notify(line), instruct(line)]


def _call_key(ctx: Context) -> str:
    """The same before and after a call. Not every host gives its calls an id."""
    call = ctx.payload.get("tool_use_id") or ctx.tool_input.get("command")
    return places.key_for(f"{ctx.session_id} {call}")[-24:]


def _roots(project: str, cwd: str, paths: list[str]) -> set[str]:
    """The project's folder in the worktree where the call starts, and in others that it names."""
    here = checkout_at(cwd, project)
    others = (checkout_at(path, project) for path in set(paths[:_PATHS_LOCATED]) - {cwd})
    return {here.folder if here else project, *(other.folder for other in others if other)}


def _named(commands: Sequence[Command], written: list[str]) -> list[str]:
    """The paths that the commands name. One that is not known in full stands for its folder."""
    paths = list(written)
    for index, path in enumerate(paths):
        while ("*" in path or "$" in path) and not os.path.lexists(path):
            path = paths[index] = os.path.dirname(path)
    for command in commands:
        paths += filter(None, map(command.path, command.operands))
    return sorted(set(paths))


def _new_gaps(ctx: Context, skipped: dict[str, str], problems: list[str]) -> list[str]:
    """What has no copy, leaving out what this session has been told of."""
    if not skipped and not problems:
        return []
    path = os.path.join(ctx.state_dir, places.key_for(ctx.session_id))
    with open(path, "a+b") as file:
        file.seek(0)
        told = set(file.read().split(b"\0"))
        new = [name for name in (*skipped, *problems) if os.fsencode(name) not in told]
        file.write(b"".join(os.fsencode(name) + b"\0" for name in new))
    by_reason: dict[str, list[str]] = {}
    for name in new:
        by_reason.setdefault(skipped.get(name, ""), []).append(name)
    gaps = by_reason.pop("", [])
    return gaps + [f"{_listed(names)} ({reason})" for reason, names in by_reason.items()]


def _loss_line(lost: dict[str, tuple[str, Change]], root: str) -> str:
    """`lost` has the call's id and the change by each absolute path. Each worktree has an id."""
    names = {path: path.removeprefix(f"{root}/") for path in lost}
    line = f"hookfw: that command destroyed uncommitted content in {_listed([*names.values()])}."
    gone = [names[path] for path, (_, change) in lost.items() if not change["before"]["content"]]
    if len(gone) == len(lost):
        return f"{line} No copy could be kept, so it cannot be restored."
    but = f", except {_listed(gone)}, of which no copy could be kept" if gone else ""
    ids = sorted({call_id for call_id, _ in lost.values()})
    if ids[1:]:
        return f"{line} To restore it{but}, run `hookfw undo ID` for each of {', '.join(ids)}."
    return f"{line} `hookfw undo` restores it{but} (call {ids[0]}{or_slash_command('undo')})."


def _listed(paths: list[str]) -> str:
    more = f" and {len(paths) - _FILES_NAMED:,} more" if paths[_FILES_NAMED:] else ""
    return ", ".join(one_line(path, 120) for path in paths[:_FILES_NAMED]) + more
