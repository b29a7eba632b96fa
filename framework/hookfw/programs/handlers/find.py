"""`find`, and the commands that it, `fd`, `xargs` and `parallel` run over many items."""

from __future__ import annotations

from hookfw.base.words import UNKNOWN, Stream, derived, found, joined, unknown
from hookfw.programs.effects import Effect, Launch, writes_of
from hookfw.programs.matching import Deletion

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hookfw.base.limits import Limits
    from hookfw.programs.matching import Match

MAX_PATTERNS = 16
_RUNNING = frozenset(("-exec", "-execdir", "-ok", "-okdir"))
_FD_RUNNING = ("-x", "-X", "--exec", "--exec-batch")
_SAVING = ("-fprint", "-fprint0", "-fprintf", "-fls")
_CHANGING = frozenset(("-delete", *_SAVING))
_NAMING = ("-name", "-iname", "-path", "-ipath", "-wholename", "-regex", "-iregex")
_SINGLING_OUT = ("-empty", "-inum", "-samefile", "-size 0", "-size 0c", "-xtype l")
_VALUED = frozenset(
    ("-type", "-maxdepth", "-mindepth", "-mtime", "-mmin", "-size", "-perm", "-newer", "-printf")
)


class Search:
    """A `find` command, read without searching the disk. Patterns stand in for its matches:
    `find src -name '*.o'` finds `src/*.o`, and with no test of the name it finds `src/*`.
    """

    def __init__(self, words: list[str]) -> None:
        self.deleted: list[str] = []
        self.printed: list[str] = []
        self.saved: list[str] = []
        self.runs: list[tuple[list[str], list[str]]] = []  # a command, and what its `{}` is
        self._pending = words[:0:-1]
        self._finds_only_folders = False  # which `-delete` removes only if they are empty
        self._roots = self._read_roots()
        # For each open parenthesis: the patterns of the alternatives before, and of this one.
        self._groups: list[tuple[list[str], list[str]]] = [([], [])]
        self._negated_depth = 0
        self._read_expression()

    def _read_roots(self) -> list[str]:
        while self._pending and self._pending[-1] in ("-H", "-L", "-P", "-E", "-x", "-s", "--"):
            self._pending.pop()
        roots = []
        while self._pending and not self._pending[-1].startswith(("-", "(", "!")):
            roots.append(self._pending.pop())
        return roots or ["."]

    def _read_expression(self) -> None:
        negated = False
        while self._pending:
            word = self._pending.pop()
            if word in ("(", ")", "-o", "-or", ","):
                self._operator(word, negated)
            elif word in _NAMING or self._singles_out(word):
                pattern = self._next() if word in _NAMING else f"({word[1:]})"
                if not negated and not self._negated_depth:
                    self._narrow([_pattern(word, pattern)])
            elif word == "-type" and len(self._groups) == 1:
                self._finds_only_folders |= self._next() == "d" and not negated
            else:
                self._action(word)
            negated = word in ("!", "-not") and not negated
        if not (self.deleted or self.runs or self.printed):
            before, current = self._groups[-1]
            self.printed = self._found(before + (current or ["*"]))

    def _singles_out(self, word: str) -> bool:
        return word in _SINGLING_OUT or " ".join([word, *self._pending[-1:]]) in _SINGLING_OUT

    def _next(self) -> str:
        return self._pending.pop() if self._pending else ""

    def _operator(self, word: str, negated: bool) -> None:
        before, current = self._groups[-1]
        if word == "(":
            self._groups.append(([], []))
            self._negated_depth += negated or bool(self._negated_depth)
        elif word != ")":
            self._finds_only_folders &= len(self._groups) > 1
            self._groups[-1] = ((before + (current or ["*"]))[-MAX_PATTERNS:], [])
        elif len(self._groups) > 1:
            self._groups.pop()
            self._negated_depth -= bool(self._negated_depth)
            self._narrow(before + (current or ["*"]))

    def _narrow(self, patterns: list[str]) -> None:
        current = self._groups[-1][1]
        if "*" not in patterns and (not current or "/" in current[0]):
            current[:] = patterns

    def _action(self, word: str) -> None:
        if word in _VALUED:
            self._next()
        elif word in _SAVING:
            self.saved.append(self._next())
        elif word == "-delete":
            self.deleted += (
                self._found(["(empty)"]) if self._finds_only_folders else self._matches()
            )
        elif word in ("-print", "-print0"):
            self.printed += self._matches()
        elif word in _RUNNING:
            command: list[str] = []
            while self._pending and (argument := self._next()) != ";":
                if argument == "+" and command[-1:] == ["{}"]:
                    break
                command.append(argument)
            self.runs.append((command, self._matches()))

    def _matches(self) -> list[str]:
        narrowed = [current for _, current in self._groups[-MAX_PATTERNS:] if current]
        matches = self._found(narrowed[-1] if narrowed else ["*"])
        del self._roots[MAX_PATTERNS:]  # the first action has named them all
        return matches

    def _found(self, patterns: list[str]) -> list[str]:
        return _found_in(self._roots, patterns)


def _found_in(roots: list[str], patterns: list[str]) -> list[str]:
    return [found(derived(_below(root, pattern), root)) for root in roots for pattern in patterns]


def _pattern(test: str, text: str) -> str:
    if test.endswith("regex"):
        text = text.replace(".*", "*").replace("\\.", ".")
    return text[:256].removeprefix("*/") or "*"


def _below(root: str, pattern: str) -> str:
    prefix = root.rstrip("/") + "/"
    return pattern if pattern.startswith(prefix) else prefix + pattern


def files(match: Match) -> list[Effect]:
    command = match.command
    if _CHANGING.isdisjoint(command.argv):
        return []
    search = Search(command.argv)
    return [
        *writes_of(command, search.deleted, "deletes"),
        *writes_of(command, search.saved),
        *(Deletion(command, "tree", word) for word in search.deleted),
    ]


def commands(match: Match) -> list[Launch]:
    if _RUNNING.isdisjoint(match.command.argv):
        return []
    runs, limits = Search(match.command.argv).runs, match.command.site.limits
    return [launch for words, found in runs for launch in _each(words, "{}", found, limits)]


def fd_commands(match: Match) -> list[Launch]:
    """Return what `fd [PATTERN] [FOLDER...] -x COMMAND` runs."""
    command = match.command
    start = next((at + 1 for at, word in enumerate(command.argv) if word in _FD_RUNNING), None)
    words = command.argv[start:] if start else []
    if not words:
        return []
    text, *roots = match.operands[: -len(words)] or [""]
    name = text if command.has("-g", "--glob") else _glob_for(text)
    endings = [f".{one.lstrip('.')}" for one in command.values("-e", "--extension")]
    names = [name.removesuffix("*") + "*" + ending for ending in endings[:MAX_PATTERNS]] or [name]
    words = words[: words.index(";")] if ";" in words else words
    if not any(marker in word for word in words for marker in ("{}", "{.}", "{/")):
        words = [*words, "{}"]
    return _each(words, "{}", _found_in(roots or ["."], names), command.site.limits)


def _glob_for(expression: str) -> str:
    """Return the names in which a plain regular expression is found."""
    if expression in ("", ".", ".*"):
        return "*"
    start, end = ("" if expression[0] == "^" else "*"), ("" if expression[-1] == "$" else "*")
    return start + _pattern("-regex", expression.strip("^$")) + end


def each_item(match: Match) -> list[Launch]:
    """Return what `xargs` or `parallel` runs."""
    command, words, limits = match.command, list(match.targets), match.command.site.limits
    marker = joined(command.values("-I", "-J", "-i", "--replace")[-1:]) or "{}"
    by_line = command.has("-I", "-i", "--replace", "-0", "--null", "-d")
    if ":::" in words:
        words, items = words[: words.index(":::")], words[words.index(":::") + 1 :]
    else:
        items = _items(UNKNOWN if command.has("-a") else command.input, by_line, limits)
    if command.program == "parallel" and len(words) == 1:
        words = [*words[0].split()]
    replaces = command.program == "parallel" or command.has("-I", "-J", "-i", "--replace")
    if replaces and any(marker in word for word in words):
        return _each(words, marker, items, limits)
    if command.values("-n", "--max-args") == ["1"]:
        return _each([*words, "\0"], "\0", items, limits)
    return [_without_stdin(words + items)]


def _items(stdin: Stream, by_line: bool, limits: Limits) -> list[str]:
    """Return the arguments that `xargs` reads."""
    if stdin.names and limits.affords(len(stdin.names)):
        return list(stdin.names)
    if stdin.text is None or not limits.affords(len(stdin.text)):
        return [unknown("$(cat)", stdin.sources)]
    text = stdin.text.replace("\0", "\n")
    return [derived(item, stdin.text) for item in text.split("\n" if by_line else None) if item]


def _each(words: list[str], marker: str, items: list[str], limits: Limits) -> list[Launch]:
    """Return the command once for each item, which takes the marker's place."""
    size, markers = sum(map(len, words)) + len(words), sum(word.count(marker) for word in words)
    if not limits.affords(size * len(items) + markers * sum(map(len, items))):
        items = [unknown("$(cat)")]
    return [
        _without_stdin(
            [
                derived(word.replace(marker, item), word, item) if marker in word else word
                for word in words
            ]
        )
        for item in (items if markers else items[:1])
    ]


def _without_stdin(words: list[str]) -> Launch:
    launch = Launch("command", words)
    launch.takes_stdin = False
    return launch
