"""Matching a command against the rows of tools.py, without knowing which options take a value."""

from collections.abc import Sequence
from itertools import pairwise

from hookfw.base import globs
from hookfw.policies.guards.data_loss.tools import HTTP_CLIENTS, PROGRAMS, TABLES, tool_name

_CARRYING = frozenset(("ssh", "exec", "run"))
_REHEARSALS = (
    "--help|-help|--dry-run|--dryrun|--dryRun|--pretend|--preview-only|--what-if|--dump-sql"
)


def may_destroy(argv: Sequence[str], stdin: str) -> bool:
    """A first look, which spares `docker ps` and `rails test` the loading of everything else."""
    programs = [index for index, word in enumerate(argv[:8]) if tool_name(word) in PROGRAMS]
    if not _CARRYING.isdisjoint([tool_name(argv[0]), *argv[1:]]):
        return True
    if tool_name(argv[0]) in HTTP_CLIENTS.split() and "delete" in "".join([*argv, stdin]).lower():
        return True
    return any(match(table, argv[index:]) is not None for index in programs for table in TABLES)


def match(table: dict[str, str], argv: Sequence[str]) -> list[str] | None:
    """The operands after the subcommand, if one of the program's patterns fits."""
    program, words = tool_name(argv[0]), argv[1:]
    rows = [row for programs, row in table.items() if program in programs.split()]
    if not rows or has(words, _REHEARSALS) or words[-1:] == ["-h"] or "help" in words[:1]:
        return None
    patterns = (pattern.split() for row in rows for pattern in row.split(", "))
    return next((rest for p in patterns if (rest := _rest(p, words)) is not None), None)


def has(words: Sequence[str], choices: str) -> bool:
    """Whether any of the choices is among the words. `-v` is also found in `-fv`."""
    for word in words:
        name, _, value = word.partition("=")
        is_bundle = name[:1] == "-" and name[1:].isalpha() and len(name) <= 4
        names = [name, *(f"-{letter}" for letter in name[1:] if is_bundle)]
        if value not in ("false", "none") and any(_fits(choices, name) for name in names):
            return True
    return False


def values(words: Sequence[str], options: str) -> list[str]:
    """What is given to any of these options, as `--name value` or as `--name=value`."""
    names = options.split()
    given = [value for name, value in pairwise(words) if name in names]
    joined = (word.partition("=") for word in words)
    return given + [value for name, equals, value in joined if equals and name in names]


def _rest(pattern: list[str], words: Sequence[str]) -> list[str] | None:
    for piece in pattern:
        if piece[0] in "-!" and has(words, piece.lstrip("!")) == (piece[0] == "!"):
            return None
    wanted = [piece for piece in pattern if piece[0] not in "-!"]
    rest: list[str] = []
    maybe_values: list[str] = []
    skips = False
    for before, word in pairwise(["", *words]):
        if wanted[:1] == ["**"]:
            wanted, skips = wanted[1:], True
        may_be_value = before[:1] == "-" and "=" not in before
        if word[:1] == "-":
            continue
        if not wanted:
            (maybe_values if may_be_value else rest).append(word)
        elif _fits(wanted[0], word) and not (wanted[0] == "*" and may_be_value):
            wanted, skips = wanted[1:], False
        elif not (skips or may_be_value):
            return None
    return None if wanted else rest or maybe_values[-1:]


def _fits(choices: str, word: str) -> bool:
    return any(globs.matches(choice, word) for choice in choices.split("|"))
