"""Guards for the machine: root, code from the network, and commands with no way back."""

from __future__ import annotations

import os

from hookfw import Context, Verdict, allow, deny
from hookfw.base import globs
from hookfw.policies.guards.common import asks_for_help, code, quoted

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence

    from hookfw.shell.effects import Command

ELEVATORS = ("sudo", "sudoedit", "doas", "su", "pkexec", "run0")
DOWNLOADERS = ("curl", "wget", "wget2", "fetch", "http", "https", "xh", "aria2c")
VERIFIERS = ("sha256sum", "sha512sum", "shasum", "gpg", "gpgv", "cosign", "minisign")

_DISK_NAMES = "sd hd vd xvd nvme mmcblk disk rdisk md dm- mapper/ loop"
DISKS = tuple(f"/dev/{name}" for name in _DISK_NAMES.split())
FORMATTERS = ("mkfs", "mke2fs", "mkswap", "mkdosfs", "newfs", "blkdiscard")
WIPING = ("-a", "--all", "-Z", "--zap-all")
PARTITIONING = {"mklabel", "mktable", "mkpart", "rm"}
SHUTDOWNS = ("shutdown", "reboot", "halt", "poweroff")
SYSTEM_FOLDERS = "/ /bin /boot /etc /home /lib /root /sbin /usr /var /System /Users"
DATABASE_CLIENTS = frozenset(
    ("psql", "pgcli", "mysql", "mariadb", "mycli", "sqlite3", "duckdb", "sqlcmd", "sqlplus"),
).union(("clickhouse-client", "cockroach", "cqlsh", "snowsql", "usql", "dropdb", "mysqladmin"))
REMOTE_RUNNERS = ("docker", "docker-compose", "podman", "kubectl", "ssh")
FORMATS, SHUTS_DOWN = "formats a disk", "shuts the machine down"
SCRIPT_LIMIT = 10_000  # shlex takes more than linear time


def block_sudo(ctx: Context) -> Verdict:
    allowed = ctx.params["allow_patterns"]
    for command in ctx.commands:
        if command.program in ELEVATORS and not _starts_with_any(command, allowed):
            return deny(
                f"{quoted(command)} runs as another user. Do it without {command.program} (a user-"
                "level install, a folder in the project), or ask the user to run it."
            )
    return allow()


def _starts_with_any(command: Command, patterns: list[str]) -> bool:
    """Stricter than `matches`: allowing `sudo psql` must not allow `sudo -u postgres psql`."""
    words = [command.program, *command.argv[1:]]
    prefixes = filter(None, map(str.split, patterns))
    return any(globs.sequence_matches([*p, "*"], words, "*", globs.matches) for p in prefixes)


def block_curl_pipe_sh(ctx: Context) -> Verdict:
    verified = False
    for command in ctx.commands:
        verified |= command.program in VERIFIERS and command.has("-c", "--check", "--verify")
        for source in command.code_from:
            if source.program in DOWNLOADERS and not (verified and source.writes):
                return deny(
                    f"This runs whatever {quoted(source)} downloads, unread. Save it to a file, "
                    "read it, and run it in a separate step; or use a package manager."
                )
    return allow()


def block_dangerous_commands(ctx: Context) -> Verdict:
    if _has_fork_bomb(ctx.commands):
        return deny("This function keeps starting copies of itself (a fork bomb). Use a loop.")
    for command in ctx.commands:
        describe = HARMS.get("mkfs" if command.program.startswith(FORMATTERS) else command.program)
        harm = (describe and describe(command)) or _overwritten_disk(command)
        if harm and not asks_for_help(command):
            return deny(
                f"{quoted(command)} {harm}, which cannot be undone. Narrow it to what the task "
                "needs, or ask the user to run it."
            )
    return allow()


def _has_fork_bomb(commands: Sequence[Command]) -> bool:
    callers = [
        id(command.parent)
        for command in commands
        if command.parent and command.parent.argv == command.argv
    ]
    return len(callers) > len(set(callers))


def _formatted_disk(command: Command) -> str:
    paths = map(command.path, command.operands)
    return FORMATS if any(path is None or path.startswith("/dev/") for path in paths) else ""


def _overwritten_disk(command: Command) -> str:
    disks = [write.path for write in command.writes if write.path.startswith(DISKS)]
    return f"overwrites the disk {disks[0]}" if disks else ""


def _ownership_harm(command: Command) -> str:
    if not command.has("-R", "--recursive"):
        return ""
    vital = {os.path.realpath(path) for path in (*SYSTEM_FOLDERS.split(), os.path.expanduser("~"))}
    for path in filter(None, map(command.path, command.operands)):
        if (path.removesuffix("/*") or "/") in vital:
            return f"changes the owner or mode of everything in {path}"
    return ""


def _remote_words(command: Command) -> list[str]:
    """Its arguments, and the words of a script among them that starts a database client."""
    words = list(command.argv)
    for script in command.argv:
        if " " in script and not DATABASE_CLIENTS.isdisjoint(script[:SCRIPT_LIMIT].split()):
            import shlex

            try:
                words += shlex.split(script[:SCRIPT_LIMIT])
            except ValueError:
                pass  # an open quote: it is no script
    return words


def _database_harm(command: Command) -> str:
    is_remote = command.program in REMOTE_RUNNERS
    names = _remote_words(command) if is_remote else [command.program]
    if DATABASE_CLIENTS.isdisjoint(names) or ":memory:" in command.argv:
        return ""
    if "dropdb" in names or ("mysqladmin" in names and "drop" in command.argv):
        return "drops a database"
    from hookfw.policies.guards.sql import destructive_statement

    texts = [*command.argv, *names, *(value for _, value in command.options), command.stdin or ""]
    statement = next(filter(None, map(destructive_statement, texts)), "")
    return statement and f"runs {code(statement)}"


# What each program would do that cannot be undone. A false answer means that this use is harmless.
_HARM_ROWS: dict[str, Callable[[Command], object]] = {
    "mkfs": _formatted_disk,  # and all other FORMATTERS
    "wipefs sgdisk": lambda c: c.has(*WIPING) and _formatted_disk(c),
    "parted": lambda c: PARTITIONING.intersection(c.operands) and _formatted_disk(c),
    "diskutil": lambda c: c.matches("diskutil erase*") and FORMATS,
    "chmod chown chgrp": _ownership_harm,
    " ".join(SHUTDOWNS): lambda c: not c.has("-c", "-k", "--show") and SHUTS_DOWN,
    "systemctl": lambda c: "".join(c.operands[:1]) in SHUTDOWNS and SHUTS_DOWN,
    "init telinit": lambda c: c.argv[1:] in (["0"], ["6"]) and SHUTS_DOWN,
    " ".join((*DATABASE_CLIENTS, *REMOTE_RUNNERS)): _database_harm,
}
HARMS = {program: harm for programs, harm in _HARM_ROWS.items() for program in programs.split()}
