"""Whether what a command reads ends up in front of the model."""

from __future__ import annotations

from hookfw.policies.guards.reach import commands_in_reach, once
from hookfw.policies.guards.remote import remote_commands

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from hookfw import Context
    from hookfw.shell.effects import Command, Effects

SEARCHERS = ("grep", "egrep", "fgrep", "rg", "ag", "ack")
# These print what they are given. Any other program is taken to use it.
_PRINTERS = (
    "cat tac head tail less more most bat batcat nl cut paste join column comm diff sdiff colordiff"
    " od hexdump xxd strings rev fold fmt expand pr zcat view sort shuf uniq base64 iconv sed awk"
    " gawk gsed jq yq json.tool perl ruby tr tee echo printf dd git openssl sqlite3 plutil vi vim"
    " nvim nano pygmentize grep rg ag ack"
)
# With one of these options, a printer prints none of it.
_QUIET = {
    **dict.fromkeys(
        SEARCHERS,
        "-q -c -l -L --quiet --silent --count --files --files-with-matches --files-without-match",
    ),
    "sed": "-i --in-place",
    "yq": "-i --inplace",
    "perl": "-i",
    "diff": "-q --brief",
    "base64": "-o --output",
}
_MOST_TAKERS = 4
_JSON_OUTLINES = ("keys", "keys[]", "keys_unsorted", "length", "type", "empty")
_CONTEXT_OPTIONS = ("-A", "-B", "-C", "--context", "--after-context", "--before-context")


def prints_input(command: Command) -> bool:
    program = command._arguments.program
    if program == "openssl":
        is_key_tool = command.operands[:1] in (["rsa"], ["pkey"], ["ec"], ["pkcs8"], ["base64"])
        is_quiet = command.has("-noout", "-pubout", "-out") and not command.has("-text")
        return is_key_tool and not is_quiet
    if program in ("jq", "yq") and command.operands:
        return command.operands[0].rpartition("|")[2].strip() not in _JSON_OUTLINES
    if program == "dd":
        return not command.writes
    if program == "git":
        return bool(command.reads)
    return program in _PRINTERS.split() and not command.has(*_QUIET.get(program, "").split())


def reaches_model(command: Command, ctx: Context) -> bool:
    """Whether its output is shown, straight away or through the commands that it goes to."""
    return command in once(ctx, _shown_in_call)


def remote_reads(command: Command, ctx: Context) -> list[str]:
    """The files on a server or in a container whose text comes back and is shown."""
    there = remote_commands(command)
    if not (there and command._shows_output and reaches_model(command, ctx)):
        return []
    shown = _shown(there)
    return [path for one in there if one in shown and prints_input(one) for path in one.reads]


def _shown_in_call(call: Effects) -> set[Command]:
    return _shown(call.once(commands_in_reach))


def _shown(commands: Sequence[Command]) -> set[Command]:
    """Goes backwards, so that all who take a command's output are known when its turn comes."""
    shown: set[Command] = set()
    takers: dict[Command, list[Command]] = {}
    for command in reversed(commands):
        nearest = takers.get(command, [])[-_MOST_TAKERS:]
        passed_on = any(taker in shown and prints_input(taker) for taker in nearest)
        if passed_on or not (nearest or command._is_captured):
            shown.add(command)
        sources = (getattr(stream, "sources", ()) for stream in (command._stdin, *command._words))
        for giver in {group[-1] for group in sources if group}:
            takers.setdefault(giver, []).append(command)
    return shown


def line_patterns(command: Command) -> Sequence[str]:
    """The patterns of a search that prints only the lines that match. Empty for anything else."""
    widens = command.has(*_CONTEXT_OPTIONS, "-v", "--invert-match", "-f", "-z", "-U", "--passthru")
    if (
        command.program not in SEARCHERS
        or widens
        or any(o[1:].isdigit() for o, _ in command.options)
    ):
        return ()
    patterns = command.values("-e", "--regexp") or command.operands[:1]
    return patterns if all(map(command.is_known, patterns)) else ()
