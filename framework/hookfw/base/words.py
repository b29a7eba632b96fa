"""The text that a command is made of: words that remember their expansion, and output."""

from __future__ import annotations

TYPE_CHECKING = not __name__  # False, but editors still read the block
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence
    from functools import cached_property

    cached = cached_property

    from hookfw.programs.command import Command
else:

    class cached:
        """`functools.cached_property`, which is slow to import."""

        def __init__(self, method):
            self._method = method

        def __get__(self, instance, owner):
            if instance is None:
                return self
            setattr(instance, self._method.__name__, value := self._method(instance))
            return value


MAX_SOURCES = 32


class Value(str):
    """Text that remembers how it was expanded. Ordinary text is a plain `str`.

    `unknown`: part of it is an expansion left as it was typed. `glob`: the shell would expand it.
    `found`: it stands for files that `find` or `ls` would name. `sources`: the commands whose
    output is in it. `stream`: what reading it as a file gives, for `<(...)`.
    """

    unknown = False
    glob = False
    found = False
    sources: Sequence[Command] = ()
    stream: Stream | None = None


class Stream:
    """Output: its `text` if known, the file `names` it lists if known, and who produced it."""

    __slots__ = ("names", "sources", "text")

    def __init__(
        self, text: str | None = None, sources: Sequence[Command] = (), names: Sequence[str] = ()
    ) -> None:
        self.text = text
        self.sources = sources
        self.names = names


NOTHING = Stream("")
UNKNOWN = Stream()


def unknown(text: str, sources: Sequence[Command] = ()) -> Value:
    value = Value(text)
    value.unknown, value.sources = True, sources
    return value


def found(pattern: str) -> Value:
    value = Value(pattern)
    value.found, value.unknown = True, is_unknown(pattern)
    return value


def is_unknown(text: str) -> bool:
    return isinstance(text, Value) and text.unknown


def is_found(text: str) -> bool:
    return isinstance(text, Value) and text.found


def derived(text: str, *origins: str) -> str:
    """Return `text` with the marks, such as `unknown`, of the words that it was made from."""
    if Value not in map(type, origins):
        return text
    marked = [origin for origin in origins if isinstance(origin, Value)]
    value = Value(text)
    for origin in marked:
        value.unknown |= origin.unknown
        value.glob |= origin.glob
        value.found |= origin.found
    value.sources = distinct(origin.sources for origin in marked)
    return value


def shell_quoted(word: str) -> str:
    return "'" + word.replace("'", "'\\''") + "'"


def joined(pieces: Sequence[str], separator: str = "") -> str:
    return pieces[0] if len(pieces) == 1 else derived(separator.join(pieces), *pieces)


def distinct(groups: Iterable[Sequence[Command]]) -> Sequence[Command]:
    """Return the first command of each program, and the very last, whose output it is.

    A limit keeps a long pipeline cheap.
    """
    first: dict[str, Command] = {}
    last = None
    for group in groups:
        for last in group:
            if len(first) < MAX_SOURCES:
                first.setdefault(last.program, last)
    return (*(one for one in first.values() if one is not last), last) if last else ()


def is_name(text: str) -> bool:
    """Whether the text can name a shell variable."""
    return text.isidentifier() and text.isascii()


def code(text: str) -> str:
    """Quote text for a message: shortened, on one line, and in backticks."""
    line = " ".join(text[:1000].split())
    return f"`{line}`" if len(line) <= 160 else f"`{line[:159]}…`"
