"""Telling a command's options from its operands."""

from hookfw.base import globs
from hookfw.shell.programs.option_table import ALIASES, VALUED
from hookfw.shell.programs.spellings import ABBREVIATED
from hookfw.shell.values import derived

_NO_NAMES: frozenset[str] = frozenset()
_grammars: dict[str, frozenset[str]] = {}
_patterns: "dict[tuple[str, ...], Arguments]" = {}


def family(program: str) -> str:
    """The name that the tables know a program by: `python3.12` is `python`, `egrep` is `grep`."""
    if program[:1] == "p" and program.startswith(("python", "pip", "pypy")):
        program = program.rstrip("0123456789.")
    return ALIASES.get(program, program)


def _grammar(key: str) -> frozenset[str]:
    if key not in VALUED:
        return _NO_NAMES
    if key not in _grammars:
        _grammars[key] = frozenset(VALUED[key].split())
    return _grammars[key]


class Arguments:
    """A command's options and operands. `after_dashes` counts the operands before any `--`.

    Git's own options, the ones before its subcommand, are named `git -c`, `git -C` and so on,
    because its subcommands use the same letters for other things.
    """

    __slots__ = ("after_dashes", "names", "operands", "options", "program", "words")

    def __init__(self, program: str, words: list[str]) -> None:
        self.program = family(program)
        self.words = words
        self.operands: list[str] = []
        self.options: list[tuple[str, str]] = []
        self.after_dashes: int | None = None
        self.names = _NO_NAMES
        if "-" in "".join(words):
            self._read()
            self.names = frozenset(dict(self.options))
        else:
            self.operands += words

    def start_with(self, pattern: list[str]) -> bool:
        if len(pattern) == 1 and pattern[0].isalpha():
            return pattern[0] in self.operands[:1]
        if _is_prefix(pattern, self.words):
            return True
        wanted = parsed_pattern(self.program, *pattern)
        return _is_prefix(wanted.operands, self.operands) and all(
            any(
                name == given and (not value or globs.matches(value, given_value))
                for given, given_value in self.options
            )
            for name, value in wanted.options
        )

    def _read(self) -> None:
        grammar = _grammar(self.program)
        pending = self.words[::-1]
        while pending:
            word = pending.pop()
            if word == "--":
                self.after_dashes = len(self.operands)
                break
            if word[:1] == "-" and word != "-":
                self._option(word, pending, grammar)
                if self.options[-1][0] + "!" in grammar:
                    break
                continue
            self.operands.append(word)
            if len(self.operands) == 1:
                grammar = self._enter(word, grammar)
            if "stop" in grammar or ("stop2" in grammar and len(self.operands) == 2):
                break
        self.operands += pending[::-1]

    def _enter(self, subcommand: str, grammar: frozenset[str]) -> frozenset[str]:
        own = _grammar(f"{self.program} {subcommand}")
        if self.program != "git":
            return grammar | own if own else grammar
        self.options = [("git " + name, value) for name, value in self.options]
        return own

    def _in_full(self, name: str) -> str:
        key = f"git {self.operands[0]}" if self.program == "git" and self.operands else self.program
        known = ABBREVIATED.get(key, "").split()
        if name in known or len(name) < 3:
            return name
        return next((option for option in known if option.startswith(name)), name)

    def _option(self, word: str, pending: list[str], grammar: frozenset[str]) -> None:
        if word[1] == "-" or "long" in grammar:
            name, equals, value = word.partition("=")
            name, value = self._in_full(name), derived(value, word)
            if not equals and name in grammar and pending:
                value = pending.pop()
            if name + ":2" in grammar:
                del pending[-2:]
            self.options.append((name, value))
            return
        for end, letter in enumerate(word[1:], 2):
            name = "-" + letter
            if name in grammar or name + "?" in grammar:
                takes_next = end == len(word) and name in grammar and pending
                self.options.append(
                    (name, pending.pop() if takes_next else derived(word[end:], word))
                )
                return
            self.options.append((name, ""))


def parsed_pattern(program: str, *words: str) -> Arguments:
    if (key := (program, *words)) not in _patterns:
        _patterns[key] = Arguments(program, list(words))
    return _patterns[key]


def _is_prefix(pattern: list[str], words: list[str]) -> bool:
    return globs.sequence_matches([*pattern, "*"], words, "*", globs.matches)
