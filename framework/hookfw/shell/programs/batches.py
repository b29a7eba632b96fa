"""The commands that `find`, `xargs` and `parallel` run over many items."""

from __future__ import annotations

from hookfw.shell.values import UNKNOWN, Launch, Stream, derived, joined, unknown

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hookfw.shell.command import Command
    from hookfw.shell.limits import Limits


def of_find(command: Command, limits: Limits) -> list[Launch]:
    runs = command._search.runs
    return [launch for words, found in runs for launch in _each(words, "{}", found, limits)]


def of_xargs(command: Command, limits: Limits) -> list[Launch]:
    words = list(command.operands) or ["echo"]
    marker = joined(command.values("-I", "-J", "-i", "--replace")[-1:]) or "{}"
    by_line = command.has("-I", "-i", "--replace", "-0", "--null", "-d")
    if ":::" in words:
        words, items = words[: words.index(":::")], words[words.index(":::") + 1 :]
    else:
        items = _items(UNKNOWN if command.has("-a") else command._stdin, by_line, limits)
    if command.program == "parallel" and len(words) == 1:
        words = [*words[0].split()]
    replaces = command.program == "parallel" or command.has("-I", "-J", "-i", "--replace")
    if replaces and any(marker in word for word in words):
        return _each(words, marker, items, limits)
    if command.values("-n", "--max-args") == ["1"]:
        return _each([*words, "\0"], "\0", items, limits)
    return [_without_stdin(words + items)]


def _items(stdin: Stream, by_line: bool, limits: Limits) -> list[str]:
    """The arguments that `xargs` reads."""
    if stdin.names and limits.affords(len(stdin.names)):
        return list(stdin.names)
    if stdin.text is None or not limits.affords(len(stdin.text)):
        return [unknown("$(cat)", stdin.sources)]
    text = stdin.text.replace("\0", "\n")
    return [derived(item, stdin.text) for item in text.split("\n" if by_line else None) if item]


def _each(words: list[str], marker: str, items: list[str], limits: Limits) -> list[Launch]:
    """The command once for each item, which takes the marker's place."""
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
