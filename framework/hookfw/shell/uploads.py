"""What else leaves with an upload: the files in its pipe, its archive or its folder."""

from __future__ import annotations

import os

from hookfw.base import globs
from hookfw.programs.effects import HERE, SENDS, Effect
from hookfw.programs.stores import is_emulated, is_loopback
from hookfw.world.env_files import find_env_files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from hookfw.programs.command import Command

# Their output has all that they read, and anyone can get it back. That is not so after `gpg`.
_PACKERS = ("tar", "zip", "gzip", "base64", "cat")
# With one of these, the call does not spell out what is left behind.
_FILTERS = (
    *("-X", "--exclude-from", "--exclude-vcs-ignores", "--filter", "--filter-from"),
    *("-i", "--include", "--include-from", "--files-from", "--include-pattern", "--pattern"),
)
_FOLDER_COST = 500  # of the call's budget of work


def follow_uploads(steps: Sequence[Command]) -> list[Effect]:
    """Mark each read whose file is sent, and return one for each environment file in a folder.

    This goes backwards, so that an archive is known to be sent when its maker's turn comes.
    """
    sent_paths: set[str] = set()
    feeders: set[Command] = set()
    in_folders = []
    for command in reversed(steps):
        is_passed_on = command in feeders or any(one.path in sent_paths for one in command.writes)
        is_packing = is_passed_on and command.pack.name in _PACKERS
        reads = [one for one in command.file_effects if one.kind == "reads"]
        sent = reads if is_packing else [read for read in reads if read.how == SENDS]
        if sent and _stays_here(command):
            _mark(sent, "")
            continue
        if is_packing or any(read.what == "input" for read in sent):
            sent += [one for one in command.redirections if one.kind == "reads"]
            feeders.update(command.input.sources[-1:])
        _mark(sent, SENDS)
        for path in (read.target for read in sent if read.what == "file"):
            sent_paths.add(path)
            in_folders += [Effect("reads", command, "file", one) for one in _inside(path, command)]
    _mark(in_folders, SENDS)
    return in_folders


def _mark(reads: Sequence[Effect], how: str) -> None:
    for read in reads:
        read.how = how


def _stays_here(command: Command) -> bool:
    return all(map(is_loopback, command.hosts)) if command.hosts else is_emulated(command)


def _inside(path: str, command: Command) -> list[str]:
    """Return the environment files that go along with a folder."""
    if command.place != HERE or command.has(*_FILTERS) or not command.world.may_assume():
        return []
    if not os.path.isdir(path):
        return []
    command.charge(_FOLDER_COST)
    files = filter(command.world.is_env_file, find_env_files(path, path))
    return [file for file in files if not _is_left_out(file, path, command)]


def _is_left_out(file: str, folder: str, command: Command) -> bool:
    """Whether an exclusion covers a file of the folder. Each tool reads these in its own way."""
    exclusions = command.arguments.possible_values("-x", "--exclude", "--exclude-pattern")
    inside = os.path.relpath(file, folder)
    if command.pack.name in ("gsutil", "gcloud"):  # they take regular expressions
        return any("env" in one or one.startswith(("\\.", "^\\.")) for one in exclusions)
    if command.pack.name == "zip":  # it takes all the words that follow, from where it runs
        exclusions += command.argv[command.argv.index("-x") + 1 :] if "-x" in command.argv else []
        inside = os.path.relpath(file, command.cwd)
    if command.pack.name in ("aws", "zip"):  # their patterns are for the whole path
        return any(globs.matches(one.removeprefix("./"), inside) for one in exclusions)
    patterns = [one.removesuffix("/**").removesuffix("/*") for one in exclusions]
    names = [pattern.rstrip("/").rpartition("/")[2] for pattern in patterns]
    return globs.any_matches(names, inside.split("/"))
