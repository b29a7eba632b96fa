"""What git commands do to the checked-out branch and to files."""

from __future__ import annotations

import os

from hookfw.base.live_state import may_assume
from hookfw.base.worktree import find_worktree
from hookfw.shell.paths import moved

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from hookfw.shell.command import Command
    from hookfw.shell.programs.branches import Branches

_CREATING = ("-b", "-B", "-c", "-C", "--create", "--force-create", "--orphan")
_WHILE_BRANCHING = {"-f", "--force", "-q", "--quiet", "-t", "--track", "--no-track"}
_REMOTES = ("origin/", "upstream/")


def git_dir_of(command: Command) -> str:
    """The repository that the command names in place of the one in its folder, if any."""
    return (command.values("git --git-dir") or [command.env.get("GIT_DIR", "")])[-1]


def branches_after(command: Command, branches: Branches) -> Branches:
    """Allow for the command. It joins `steps` if it may change settings or make a checkout."""
    subcommand, *operands = command.operands or [""]
    cwd = moved(command._cwd, git_dir_of(command) or ".")
    made = new_checkout(command)
    if made or new_branch(command) or subcommand in ("config", "remote", "branch"):
        branches = branches.after(command)
    if subcommand in ("checkout", "switch") and not checked_out_paths(command):
        if created := command.values(*_CREATING):
            return branches.switched(cwd, str(created[-1]))
        if operands or command.has("--detach", "-d"):
            return branches.switched(cwd, _switch_target(command, operands))
    elif subcommand == "branch" and command.has("-m", "-M", "--move") and operands:
        if operands[:-1] in ([], [command.branch]):
            return branches.switched(cwd, str(operands[-1]))
    elif len(operands) > 1 and (subcommand == "rebase" or command.matches("git stash branch")):
        return branches.switched(cwd, str(operands[1]))
    elif made:
        return branches.switched(moved(command._cwd, made[0]), made[1], is_new_worktree=True)
    return branches


def new_branch(command: Command) -> tuple[str, str] | None:
    """The name and the start of a branch that the command creates, or starts afresh."""
    created = command.values(*_CREATING)
    options = {name for name, _ in command.options if not name.startswith("git ")}
    match command.operands:
        case ["checkout" | "switch", *start] | ["worktree", "add", _, *start] if created:
            return created[-1], (start or ["HEAD"])[0]
        case ["branch", name, *start] if options <= _WHILE_BRANCHING:
            return name, (start or ["HEAD"])[0]
    return None


def _switch_target(command: Command, operands: list[str]) -> str | None:
    if command.has("--detach", "-d") or not command.is_known(operands[0]):
        return None
    name = str(operands[0])
    if name in ("-", "@{-1}"):
        return command._branches.before(command._cwd)
    if name in ("HEAD", "@"):
        return command.branch
    if command.has("-t", "--track"):
        return name.partition("/")[2] or name
    return None if name.startswith(_REMOTES) or "~" in name or "^" in name else name


def new_checkout(command: Command) -> tuple[str, str | None] | None:
    """The folder and branch of a checkout that the command makes."""
    subcommand, *operands = command.operands or [""]
    named = command.values("-b", "-B", "--branch", "--initial-branch")
    if subcommand == "worktree" and operands[:1] == ["add"] and operands[1:]:
        branch = (named or operands[2:] or [os.path.basename(operands[1])])[0]
        return operands[1], None if command.has("--detach", "-d") else str(branch)
    if subcommand == "clone" and operands:
        default = os.path.basename(operands[0].rstrip("/")).removesuffix(".git")
        return (operands[1:] or [default])[0], str(named[0]) if named else None
    if subcommand == "init" and not os.path.exists(
        os.path.join(command.cwd, *operands[:1], ".git")
    ):
        return (operands or ["."])[0], str(named[0]) if named else None
    return None


def checked_out_paths(command: Command) -> Sequence[str]:
    """The operands of `git checkout` that are paths to overwrite, rather than a branch."""
    subcommand, *operands = command.operands
    dashes = command._arguments.after_dashes
    if subcommand != "checkout" or command.has(*_CREATING):
        return ()
    if command.has("--pathspec-from-file"):
        return ["."]
    if dashes is not None:
        return command.operands[max(dashes, 1) :]
    if operands and (_is_path(command, operands[0]) or command.has("--ours", "--theirs")):
        return operands
    return operands[1:]


def _is_path(command: Command, word: str) -> bool:
    if not command.is_known(word):
        return False
    # No branch can be named like these.
    if word.startswith((".", "/", ":/")) or word.endswith("/") or "*" in word:
        return True
    is_there = may_assume() and os.path.lexists(os.path.join(command.cwd, word))
    return is_there and not _is_branch(command.cwd, word)


def _is_branch(cwd: str, name: str) -> bool:
    worktree = find_worktree(cwd)
    if not worktree:
        return False
    refs = (f"refs/heads/{name}", f"refs/remotes/origin/{name}")
    if any(os.path.isfile(os.path.join(worktree.common_dir, ref)) for ref in refs):
        return True
    if os.path.isdir(os.path.join(worktree.common_dir, "reftable")):
        from hookfw.base.git import ask_git

        return bool(ask_git(worktree.root, "show-ref", *refs))
    try:
        with open(os.path.join(worktree.common_dir, "packed-refs"), "rb") as file:
            packed = file.read()
    except OSError:
        return False
    return any(os.fsencode(f" {ref}\n") in packed for ref in refs)
