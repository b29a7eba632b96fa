"""Lists of processes, and what grep, sed, awk and `Where-Object` leave of them."""

from __future__ import annotations

import re

from hookfw.base import globs
from hookfw.base.errors import CannotTell
from hookfw.base.posix_regex import python_regex
from hookfw.base.words import code, derived, is_unknown, joined
from hookfw.programs.handlers.conditions import Comparison, alternatives

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from hookfw.programs.command import Command
    from hookfw.world.processes import Process

FILTERS = ("grep", "rg", "sed", "awk", "Where-Object")
_AWK_TEST = re.compile(r'(!?)~? ?/((?:\\.|[^/\\]){1,200})/|([=!])= ?"([^"]+)"')
_SED_TEST = re.compile(r"/((?:\\.|[^/\\]){1,200})/ ?(!?)([pd])")


class Row:
    """One line of a listing: a process, and for a socket its port and its peer's."""

    def __init__(self, process: Process, port: int = 0, peer: int = 0) -> None:
        self.process = process
        self.port = port
        self.peer = peer

    @property
    def text(self) -> str:
        """The line. That of a socket has what any of lsof, ss and netstat print, in any order."""
        process = self.process
        if not self.port:
            return f"{process.user} {process.pid} {process.line}"
        state = f":{self.peer} (ESTABLISHED) ESTAB" if self.peer else "(LISTEN) LISTENING"
        ports = f"127.0.0.1:{self.port} 0.0.0.0:{self.port} *:{self.port}"
        owner = f"{process.name} {process.user} pid={process.pid}, {process.pid}/{process.name}"
        return f"tcp TCP {state} {owner} {ports} {state} {owner}"

    def field(self, name: str) -> str | None:
        """Return a field by any of its names on Windows, or None if it is not known."""
        process = self.process
        if name in ("name", "processname", "imagename", "caption"):
            return process.name.removesuffix(".exe")
        if name in ("id", "pid", "processid", "owningprocess"):
            return str(process.pid)
        if name in ("path", "executablepath"):
            return process.line.partition(" ")[0]
        if name in ("windowtitle", "mainwindowtitle"):
            return ""  # only Windows has them
        others = {
            "commandline": process.line,
            "username": process.user,
            "localport": str(self.port),
            "state": "established" if self.peer else "listen",
        }
        return others.get(name)


def regex_of(pattern: str, ignores_case: bool = False, is_extended: bool = True) -> re.Pattern[str]:
    """Compile a POSIX regular expression, or raise `CannotTell`."""
    if is_unknown(pattern):
        raise CannotTell(f"the value of {code(pattern)} is not known")
    try:
        return re.compile(python_regex(pattern, is_extended), re.IGNORECASE if ignores_case else 0)
    except (re.error, OverflowError, RecursionError):
        raise CannotTell(f"{code(pattern)} cannot be read") from None


def filtered(rows: list[Row], command: Command) -> list[Row]:
    """Return the rows that get past one of the `FILTERS`."""
    if command.program == "Where-Object":
        return meeting(rows, command.argv[1:])
    patterns = command.values("-e", "--regexp") or command.operands[:1]
    if command.pack.name == "awk":
        return _past_awk(rows, joined(patterns))
    if command.pack.name == "sed":
        return _past_sed(rows, joined(patterns, ";"), command)
    return _past_grep(rows, patterns, command)


def meeting(rows: list[Row], condition: Sequence[str]) -> list[Row]:
    """Return the rows that may meet a condition in PowerShell's words."""
    choices = alternatives(condition)
    return [row for row in rows if any(all(_holds(one, row) for one in c) for c in choices)]


def _holds(comparison: Comparison, row: Row) -> bool:
    text = row.field(comparison.field)
    if text is None:
        return True
    values = comparison.values
    if comparison.field.endswith(("name", "caption")):
        values = [re.sub(r"(?i)\\?\.exe", "", value) for value in values]
    if comparison.operator == "match":
        fits = any(regex_of(value, ignores_case=True).search(text) for value in values)
    else:
        fits = any(globs.matches(value.lower(), text.lower()) for value in values)
    return fits != comparison.is_negated


def _past_grep(rows: list[Row], patterns: Sequence[str], grep: Command) -> list[Row]:
    is_inverse = grep.has("-v", "--invert-match")
    if is_inverse:  # as in `grep -v $$`
        patterns = [pattern for pattern in patterns if not is_unknown(pattern)]
    is_extended = grep.has("-E", "--extended-regexp") or grep.program in ("egrep", "rg")
    if grep.has("-P", "--perl-regexp"):
        patterns, is_extended = [pattern.replace("\\K", "") for pattern in patterns], True
    if grep.has("-F", "--fixed-strings") or grep.program == "fgrep":
        patterns, is_extended = (
            [one if is_unknown(one) else re.escape(one) for one in patterns],
            True,
        )
    regexes = [regex_of(one, grep.has("-i", "--ignore-case"), is_extended) for one in patterns]
    return _matching(rows, regexes, is_inverse)


def _past_sed(rows: list[Row], script: str, sed: Command) -> list[Row]:
    """Only a script that is one `/a/p` or `/a/d` is taken to leave rows out."""
    test = _SED_TEST.fullmatch(script)
    if not test or (test[3] == "p") != sed.has("-n"):
        return rows
    is_inverse = (test[3] == "d") != bool(test[2])
    return _past_test(rows, _piece_of(script, test[1]), is_inverse, sed.has("-E", "-r"))


def _past_awk(rows: list[Row], program: str) -> list[Row]:
    """Only a program with one action is taken to leave rows out."""
    if len(re.findall(r"print|system", program)) > 1:
        return rows
    kept = []
    for alternative in re.split("print|system", program)[0].split("||"):
        passing = rows
        for negation, regex, operator, word in _AWK_TEST.findall(alternative):
            pattern = _piece_of(program, regex or word)
            if not regex and not is_unknown(pattern):
                pattern = rf"(^|[ /]){re.escape(word)}( |$)"
            passing = _past_test(passing, pattern, "!" in (negation, operator))
        kept += passing
    return kept


def _piece_of(script: str, piece: str) -> str:
    """Return a piece of a script, marked as unknown if the script's unknown part may be in it."""
    return derived(piece, script) if "$" in piece[:-1] or "`" in piece else piece


def _past_test(
    rows: list[Row], pattern: str, is_inverse: bool, is_extended: bool = True
) -> list[Row]:
    if is_inverse and is_unknown(pattern):
        return rows
    return _matching(rows, [regex_of(pattern, is_extended=is_extended)], is_inverse)


def _matching(rows: list[Row], regexes: list[re.Pattern[str]], is_inverse: bool) -> list[Row]:
    if is_inverse:
        return [row for row in rows if not any(regex.search(row.text) for regex in regexes)]
    # An earlier step may have cut the line down to the id or the name.
    texts = {row: (row.text, str(row.process.pid), row.process.name) for row in rows}
    return [row for row in rows if any(one.search(text) for one in regexes for text in texts[row])]
