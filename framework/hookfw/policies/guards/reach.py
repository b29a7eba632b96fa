"""What guards judge: the call itself, and what is certain to run inside the scripts it starts."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Sequence
    from typing import TypeVar

    from hookfw import Context
    from hookfw.shell.effects import Command, Effects, Write

    Result = TypeVar("Result")

# What these do is plain even when one of their operands is not known.
_PLAIN_ANYWAY = frozenset(
    ("rm", "rimraf", "sudo", "doas", "su", "sh", "bash", "psql", "mysql", "mongosh", "ssh")
)


def once(ctx: Context, work: Callable[[Effects], Result]) -> Result:
    """What `work` makes of the call, shared by all guards. The result must not be changed."""
    return ctx._event.effects.once(work)


def judged_commands(ctx: Context) -> Sequence[Command]:
    """The direct commands, each followed by the indirect ones that it is certain to run."""
    return once(ctx, commands_in_reach)


def judged_programs(ctx: Context) -> set[str]:
    return ctx._event.effects.once(_programs)


def judged_runs(ctx: Context, programs: Iterable[str]) -> Sequence[Command]:
    """The judged commands of these programs. Most calls have none, and that is quick to tell."""
    if not (present := ctx._event.effects.once(_programs).intersection(programs)):
        return ()
    return [command for command in judged_commands(ctx) if command.program in present]


def judged_reads(ctx: Context) -> Sequence[tuple[str, Command | None]]:
    """Each path that is read, and by which command (None for a file tool).

    A script's read counts only if it prints the file: loading settings shows the model nothing.
    """
    return once(ctx, _reads)


def judged_writes(ctx: Context) -> Sequence[tuple[Write, Command | None]]:
    """Each write, and the command that makes it (None for a file tool)."""
    return once(ctx, _writes)


def commands_in_reach(call: Effects) -> Sequence[Command]:
    if not call.indirect_commands:
        return call.commands
    started: dict[Command, list[Command]] = {command: [command] for command in call.commands}
    for command in filter(_is_judged, call.indirect_commands):
        starter = command
        while starter.origin and starter.parent:
            starter = starter.parent
        started[starter].append(command)
    return [command for group in started.values() for command in group]


def _programs(call: Effects) -> set[str]:
    return {command.program for command in call.once(commands_in_reach)}


def _reads(call: Effects) -> Sequence[tuple[str, Command | None]]:
    if not call.commands:
        return [(path, None) for path in call.reads]
    readers = (command for command in call.once(commands_in_reach) if command._shows_output)
    return [(path, command) for command in readers for path in command.reads]


def _writes(call: Effects) -> Sequence[tuple[Write, Command | None]]:
    if not call.commands:
        return [(write, None) for write in call.writes]
    return [(write, one) for one in call.once(commands_in_reach) for write in one.writes]


def _is_judged(command: Command) -> bool:
    if not command.certain:
        return False
    if command.program in _PLAIN_ANYWAY:
        return True
    return command.path(".") is not None and all(map(command.is_known, command.operands))
