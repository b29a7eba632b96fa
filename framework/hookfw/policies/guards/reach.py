"""What guards judge: the call itself, and what is certain to run inside the scripts it starts."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from hookfw import Context
    from hookfw.shell.effects import Command, Write

# What these do is plain even when one of their operands is not known.
_PLAIN_ANYWAY = frozenset(
    ("rm", "rimraf", "sudo", "doas", "su", "sh", "bash", "psql", "mysql", "mongosh", "ssh")
)
# The latest call's indirect and judged commands. Every guard asks for the same ones.
_latest: list[Sequence[Command]] = [(), ()]


def judged_commands(ctx: Context) -> Sequence[Command]:
    """The direct commands, each followed by the indirect ones that it is certain to run."""
    if not ctx.indirect_commands:
        return ctx.commands
    if _latest[0] is not ctx.indirect_commands:
        _latest[:] = ctx.indirect_commands, _merged(ctx)
    return _latest[1]


def _merged(ctx: Context) -> list[Command]:
    started: dict[Command, list[Command]] = {command: [command] for command in ctx.commands}
    for command in filter(_is_judged, ctx.indirect_commands):
        starter = command
        while starter.origin and starter.parent:
            starter = starter.parent
        started[starter].append(command)
    return [command for group in started.values() for command in group]


def judged_reads(ctx: Context) -> list[tuple[str, Command | None]]:
    """Each path that is read, and by which command (None for a file tool).

    A script's read counts only if it prints the file: loading settings shows the model nothing.
    """
    if not ctx.commands:
        return [(path, None) for path in ctx.reads]
    readers = (command for command in judged_commands(ctx) if command._shows_output)
    return [(path, command) for command in readers for path in command.reads]


def judged_writes(ctx: Context) -> list[tuple[Write, Command | None]]:
    """Each write, and the command that makes it (None for a file tool)."""
    if not ctx.commands:
        return [(write, None) for write in ctx.writes]
    return [(write, command) for command in judged_commands(ctx) for write in command.writes]


def _is_judged(command: Command) -> bool:
    if not command.certain:
        return False
    if command.program in _PLAIN_ANYWAY:
        return True
    return command.path(".") is not None and all(map(command.is_known, command.operands))
