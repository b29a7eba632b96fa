"""Programs that format disks, change permissions or replace the scheduled jobs."""

from __future__ import annotations

import os

from hookfw.base.errors import CannotTell
from hookfw.base.globs import real_path
from hookfw.programs.effects import Effect

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hookfw.programs.matching import Match
    from hookfw.shell.call import Call

_SYSTEM_FOLDERS = "/ /bin /boot /etc /home /lib /root /sbin /usr /var /System /Users /private"
_DISKUTIL_WIPES = (
    *("erase", "zerodisk", "randomdisk", "secureerase", "partitiondisk", "splitpartition"),
    *("reformat", "deletevolume", "deletecontainer"),
)
_FORMATS = "formats a disk"
_REPLACES_JOBS = "replaces every scheduled job"


def formatted_disk(match: Match) -> list[Effect]:
    command = match.command
    for word in command.operands:
        path = command.path(word)
        if path is None or path.startswith("/dev/"):
            return [Effect("destroys", command, "disk", path or word, _FORMATS)]
    return []


def diskutil(match: Match) -> list[Effect]:
    if not any(verb.lower().startswith(_DISKUTIL_WIPES) for verb in match.targets):
        return []
    return [Effect("destroys", match.command, "disk", match.operands[-1], _FORMATS)]


def replaced_jobs(match: Match) -> list[Effect]:
    """Return the replacing of a crontab by text that the call did not make from it."""
    command = match.command
    if command.site.call.once(_lists_jobs):
        return []

    def find_loss() -> str:
        path = command.path(match.operands[0]) if match.operands not in ([], ["-"]) else None
        try:
            jobs = command.world.scheduled_jobs()
            text = (command.world.read_text(path) if path else command.stdin) or ""
        except CannotTell:
            return "" if path else _REPLACES_JOBS
        return _REPLACES_JOBS if jobs and not any(job in text for job in jobs) else ""

    return [Effect("destroys", command, "scheduled jobs", loss=find_loss)]


def _lists_jobs(call: Call) -> bool:
    return any(step.matches("crontab -l") for step in call.steps)


def vital_permissions(match: Match) -> list[Effect]:
    command = match.command
    folders = [*_SYSTEM_FOLDERS.split(), os.path.expanduser("~")]
    vital = {*folders, *map(real_path, folders)}  # /etc is a link on macOS
    for path in filter(None, map(command.path, command.operands)):
        if (path.removesuffix("/*") or "/") in vital:
            loss = f"changes the owner or mode of everything in {path}"
            return [Effect("destroys", command, "permissions", path, loss)]
    return []


def changed_modes(match: Match) -> list[Effect]:
    """Return an effect for each path. `how` is `disables` if its owner can no longer run it."""
    command = match.command
    mode = next((word for word in command.argv[1:] if word not in ("-R", "-f", "-v", "--")), "")
    effects = []
    for word in command.operands:
        if word != mode and (path := command.path(word)):
            effects.append(Effect("writes", command, "mode", path))
            effects[-1].how = "disables" if _removes_execution(mode) else "edits"
    return effects


def _removes_execution(mode: str) -> bool:
    if mode.isdecimal():
        return mode.zfill(3)[-3] in "0246"
    for clause in mode.split(","):
        who, sign, rights = clause.partition("-" if "-" in clause else "=")
        if sign and (not who or "u" in who or "a" in who) and ("x" in rights) == (sign == "-"):
            return True
    return False
