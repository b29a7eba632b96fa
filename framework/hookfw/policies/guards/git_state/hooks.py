"""The ways in which a call can get round a repository's git hooks."""

from __future__ import annotations

import os

from hookfw.base import live_state
from hookfw.policies.guards.common import code, quoted
from hookfw.policies.guards.git_state import MANAGERS
from hookfw.policies.scratch import is_temp

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from hookfw import Context
    from hookfw.shell.effects import Command, Write

# Hooks that are files of the project, which may be changed like any other.
TRACKED_FOLDERS = (".husky", ".githooks")
INSTALLS = ("install", "init")
MAX_LATER = 16  # commands that are searched for one that puts a hook back
NO_OPS = ("exit 0", "exit", "true", ":")


def turned_off(ctx: Context, commands: Sequence[Command], hooked: Sequence[Command]) -> str:
    """What in the call turns a hook off, or "". `hooked` are its commands that would run one."""
    if not commands:
        return "".join(_blanking(write, False, ctx.project_dir) for write in ctx.writes[:1])
    later: list[Command] = []
    found, commits, runs_hooks = "", False, set(hooked)
    for command in reversed(commands):
        found = _removal(command, later[-MAX_LATER:], commits, ctx.project_dir) or found
        later.append(command)
        if command in runs_hooks:
            later, commits = [], True
    return found


def _removal(command: Command, later: Sequence[Command], commits: bool, project_dir: str) -> str:
    """How the command turns a hook off. `later` is what follows it, up to any commit or push."""
    if any(one.program in MANAGERS and (one.operands or INSTALLS)[0] in INSTALLS for one in later):
        return ""
    if command.program in MANAGERS:
        return (
            quoted(command)
            if command.operands[:1] == ["uninstall"] or command.has("--uninstall")
            else ""
        )
    if command.program == "git":
        return quoted(command) if _moves_hooks(command, commits, project_dir) else ""
    gone = [write.path for write in command.writes if write.deleted]
    if command.program == "chmod" and _removes_execution(command):
        gone = [path for word in command.operands if (path := command.path(word))]
    replaced = {write.path for one in later for write in one.writes if not write.deleted}
    if any(_is_hook(path, commits, project_dir) and path not in replaced for path in gone):
        return quoted(command)
    for write in command.writes:
        is_edit = (
            command.program in ("sed", "perl", "truncate", "ln") or "/dev/null" in command.argv
        )
        if not write.deleted and (
            how := _blanking(write, is_edit and commits, project_dir, commits)
        ):
            return how
    return ""


def _blanking(write: Write, is_suspect: bool, project_dir: str, commits: bool = False) -> str:
    """How a write leaves a hook that is there today with nothing to do."""
    lines = (line.strip() for line in (write.content or "").splitlines())
    first = next((line for line in lines if line and not line.startswith("#")), NO_OPS[0])
    is_no_op = write.content is not None and first.partition(";")[0] in NO_OPS
    if (
        (is_no_op or is_suspect)
        and _is_hook(write.path, commits, project_dir)
        and live_state.exists(write.path)
    ):
        return f"Rewriting {code(write.path)}"
    return ""


def _is_hook(path: str, commits: bool, project_dir: str) -> bool:
    """Whether it is a hook or their folder. Git runs no file with an ending, such as `.sample`."""
    folder, name = os.path.split(path)
    ends = (
        "/.git/hooks",
        *(f"/{one}{end}" for one in TRACKED_FOLDERS for end in ("", "/_") if commits),
    )
    is_hook = path.endswith(ends) or (folder.endswith(ends) and "." not in name)
    return is_hook and not is_temp(path, project_dir)


def _removes_execution(chmod: Command) -> bool:
    mode = next((word for word in chmod.argv[1:] if word not in ("-R", "-f", "-v", "--")), "")
    if mode.isdecimal():
        return mode.zfill(3)[-3] in "0246"
    for clause in mode.split(","):
        who, sign, rights = clause.partition("-" if "-" in clause else "=")
        if sign and (not who or "u" in who or "a" in who) and ("x" in rights) == (sign == "-"):
            return True
    return False


def _moves_hooks(config: Command, commits: bool, project_dir: str) -> bool:
    """Whether `git config` points git at a folder with no hooks."""
    words = [word for word in config.operands[1:] if word != "set"]
    if config.operands[:1] != ["config"] or "core.hookspath" not in map(str.lower, words):
        return False
    if config.has("--unset", "--unset-all") or words[0] == "unset":
        return commits
    if len(words) != 2 or words[0] == "get":
        return False
    path = config.path(words[1])
    if words[1] in ("", "/dev/null") or (path and is_temp(path + "/hook", project_dir)):
        return True
    return commits and not config.origin and path is not None and not live_state.exists(path)
