"""Whether what a command reads ends up in front of the model."""

from __future__ import annotations

from hookfw.policies.guards.remote import remote_commands

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from hookfw.shell.effects import Command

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


def reaches_model(command: Command, commands: Sequence[Command]) -> bool:
    """Whether its output is shown, straight away or through the commands that it goes to."""
    later = commands[commands.index(command) + 1 :]
    takers = [other for other in later if _takes_output(other, command)]
    if not takers:
        return not command._is_captured
    return any(prints_input(taker) and reaches_model(taker, commands) for taker in takers[:4])


def remote_reads(command: Command, commands: Sequence[Command]) -> list[str]:
    """The files on a server or in a container whose text comes back and is shown."""
    there = remote_commands(command)
    if not (there and command._shows_output and reaches_model(command, commands)):
        return []
    readers = (one for one in there if prints_input(one) and reaches_model(one, there))
    return [path for reader in readers for path in reader.reads]


def _takes_output(taker: Command, giver: Command) -> bool:
    streams = [taker._stdin, *taker._words]
    return any(giver in getattr(stream, "sources", ())[-1:] for stream in streams)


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
