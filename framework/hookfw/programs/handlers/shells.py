"""Shells and interpreters, and the wrappers whose command takes more than a row to find."""

from __future__ import annotations

from hookfw.base.words import joined
from hookfw.programs.effects import Launch, script_launch
from hookfw.programs.matching import command_launches
from hookfw.programs.options import Arguments
from hookfw.programs.pack import builtin_pack

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from hookfw.programs.matching import Match

_STDIN = ("-", "/dev/stdin", "/dev/fd/0")
_BATCH_VERBS = {"cd": "cd", "rm": "rm", "delete": "rm", "mdelete": "rm"}
_RUNS_STDIN = ("exec(sys.stdin", "eval(sys.stdin", "exec(open(0", "eval(STDIN", "eval STDIN")


def _fed(match: Match, kind: str, words: Sequence[str] = ()) -> list[Launch]:
    launch = Launch(kind, words, match.command.input)
    launch.is_fed, launch.takes_stdin = True, False
    return [launch]


def input_script(match: Match) -> list[Launch]:
    return _fed(match, "shell")


def input_code(match: Match) -> list[Launch]:
    return _fed(match, "other")


def shell(match: Match) -> list[Launch]:
    command, operands = match.command, match.operands
    if command.has("-c"):
        return [script_launch(operands[0], words=operands[1:])] if operands else []
    if operands and operands[0] not in _STDIN and not command.has("-s"):
        return [Launch("shell", operands, file=operands[0])]
    return _fed(match, "shell", [command.program, *operands])


def source(match: Match) -> list[Launch]:
    file = joined(match.operands[:1])
    return _fed(match, "inline") if file in _STDIN else [Launch("inline", file=file)]


def evaluate(match: Match) -> list[Launch]:
    return [script_launch(joined(match.operands, " "), "inline")]


def trap(match: Match) -> list[Launch]:
    return [script_launch(match.operands[0], "exit")] if match.operands[1:] else []


def su(match: Match) -> list[Launch]:
    if match.command.values("-u", "--user"):
        return command_launches(match.operands)
    scripts = match.command.values("-c", "--command")
    return [script_launch(scripts[-1])] if scripts else _fed(match, "shell")


def env(match: Match) -> list[Launch]:
    split = " ".join(match.command.values("-S", "--split-string")).split()
    return command_launches([*split, *match.operands])


def interpreter(match: Match) -> list[Launch]:
    """Return the code that an interpreter runs. The row's `script` has the options for it."""
    command, operands = match.command, match.operands
    if inline := command.values(*match.row.script):
        if any(call in code for code in inline for call in _RUNS_STDIN):
            return _fed(match, "other")
        return [script_launch(code, "other") for code in inline]
    has_only_arguments = command.pack.name == "php" and command.arguments.after_dashes == 0
    if operands and operands[0] not in _STDIN and not has_only_arguments:
        return [Launch("other", file=operands[0])]
    return _fed(match, "other")


def first_as_code(match: Match) -> list[Launch]:
    return [script_launch(code, "other") for code in match.operands[:1]]


def without_prefix(match: Match) -> list[Launch]:
    """Return `rm` for `grm`."""
    return [Launch("command", [match.command.program[1:], *match.command.argv[1:]])]


def python_module(match: Match) -> list[Launch]:
    return [Launch("command", [*match.command.values("-m"), *match.operands])]


def as_cat(match: Match) -> list[Launch]:
    return [Launch("command", ["cat", *match.operands])]


def tmux(match: Match) -> list[Launch]:
    words = match.operands
    if match.command.operands[0].startswith("send"):
        return [script_launch(joined(words[:-1]))] if words[-1:] in (["Enter"], ["C-m"]) else []
    return [script_launch(words[0])] if len(words) == 1 else command_launches(words)


def batch_deletes(match: Match) -> list[Launch]:
    """Return the deletes among the lines that `sftp` or `ftp` is fed, as a script."""
    lines = (
        line.lstrip("-@ \t").partition(" ") for line in (match.command.stdin or "").split("\n")
    )
    steps = [f"{_BATCH_VERBS[verb]} {rest}" for verb, _, rest in lines if verb in _BATCH_VERBS]
    return [script_launch("\n".join(steps))] if steps else []


def after_ssh_options(match: Match) -> list[Launch]:
    """Return the command among the words after `--`, which the program hands on to ssh."""
    argv = match.command.argv
    handed_on = argv[argv.index("--") + 1 :] if "--" in argv else []
    words = Arguments(builtin_pack("ssh"), ["host", *handed_on]).operands[1:]
    return [script_launch(joined(words, " ") or "sh")]
