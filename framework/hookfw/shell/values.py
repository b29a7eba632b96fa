"""The values that reading a command yields: words, streams, writes and launches."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence

    from hookfw.shell.command import Command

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


class Write:
    """A file that is created, changed or `deleted`, and the `content` added where that is known."""

    __slots__ = ("appended", "content", "deleted", "path")

    def __init__(self, path: str, content: str | None = None, deleted: bool = False) -> None:
        self.path = path
        self.content = content if content is None else str(content)
        self.deleted = deleted
        self.appended = False  # by a redirection that keeps what the file holds

    def __repr__(self) -> str:
        return f"Write({self.path!r}, {self.content!r}, deleted={self.deleted})"


class Launch:
    """Something that a command starts.

    `kind` is `command` for an argument list, `shell` for a script in a new shell, `here` for a
    script in this one, `exit` for one run on leaving, and `other` for code in another language.
    The code is `code`, or else in the `file`. A script's `words` are its `$0` and arguments.
    """

    def __init__(
        self, kind: str, words: Sequence[str] = (), code: Stream = UNKNOWN, file: str = ""
    ) -> None:
        self.kind = kind
        self.words = list(words)
        self.code = code
        self.file = file
        self.folder = ""
        self.env: list[tuple[str, str]] = []
        self.takes_stdin = True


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
    """`text`, with the marks (unknown, glob, found, sources) of the words it was made from."""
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


def joined(pieces: Sequence[str], separator: str = "") -> str:
    return pieces[0] if len(pieces) == 1 else derived(separator.join(pieces), *pieces)


def distinct(groups: Iterable[Sequence[Command]]) -> Sequence[Command]:
    """The first command of each program, up to a limit that keeps a long pipeline cheap."""
    first: dict[str, Command] = {}
    for group in groups:
        for command in group:
            if len(first) < MAX_SOURCES:
                first.setdefault(command.program, command)
    return tuple(first.values())
