"""What a command does: its effects, and the commands or code that it starts."""

from __future__ import annotations

import os

from hookfw.base.words import UNKNOWN, Stream, Value, derived
from hookfw.world.secrets import kind_of_secret

TYPE_CHECKING = not __name__  # False, but editors still read the block
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence

    from hookfw.programs.command import Command

KINDS = ("runs", "reads", "writes", "destroys", "publishes", "elevates", "reveals", "kills")
HERE, CONTAINER, REMOTE = "here", "container", "remote"
SENDS = "sends"  # how a read goes if its file is uploaded
MERGE, BRANCH = "merge", "branch"  # what a forge publishes: a pull request, or commits on a branch


class Effect:
    """One thing that a call does. docs/programs.md lists the kinds, and each kind's `what`.

    `command` is None for a file tool. `loss` may be given as a function, if it is costly to find.
    """

    how = ""
    is_shown = False  # for a read: whether the file's text reaches the model
    is_declared = False  # by a user's pack, so it must never excuse another effect

    def __init__(
        self,
        kind: str,
        command: Command | None,
        what: str = "",
        target: str = "",
        loss: str | Callable[[], str] = "",
    ) -> None:
        self.kind = kind
        self.command = command
        self.what = what
        self.target = target
        self._loss = loss

    def __repr__(self) -> str:
        return f"Effect({self.kind!r}, what={self.what!r}, target={self.target!r})"

    @property
    def place(self) -> str:
        return self.command.place if self.command else HERE

    @property
    def origin(self) -> str:
        """The script and line that it comes from. Empty for the call's own commands."""
        return self.command.origin if self.command else ""

    @property
    def certain(self) -> bool:
        """False for a script's command that may not run, or whose target is not known."""
        return self.command is None or self.command.has_certain_effects

    @property
    def loss(self) -> str:
        """What is lost by it, as the end of a sentence. Empty if nothing worth keeping is."""
        if not isinstance(self._loss, str):
            self._loss = self._loss()
        return self._loss


class Write(Effect):
    """A change to the file at `path`, and the `content` that is added where that is known.

    `how` is one of `edits`, `appends`, `creates`, `replaces`, `mirrors` (replaces a folder, and
    deletes what its source lacks), `shreds`, `deletes`, `removes` (to a trash or to git) and
    `moves`.
    """

    source: str | None = None  # for a copy: the original, or "" if that is on another machine
    edited_text: Callable[[], str | None] | None = None  # works out the result of an Edit
    is_unmatched = False  # the path is a glob that names no file

    def __init__(
        self, path: str, command: Command | None, how: str = "edits", content: str | None = None
    ) -> None:
        super().__init__("writes", command, "file", path)
        self.path = path
        self.how = how
        self.content = content if content is None else str(content)
        self.deleted = how in ("deletes", "removes", "moves")

    def __repr__(self) -> str:
        return f"Write({self.path!r}, {self.content!r}, deleted={self.deleted})"

    @property
    def resulting_text(self) -> str | None:
        """All that the file would hold afterwards, or None if that is not known."""
        if self.edited_text:
            return self.edited_text()
        return self.content if self.how == "replaces" else None

    @property
    def erases(self) -> bool:
        """Whether it deletes a file, and leaves its content nowhere."""
        return self.how in ("deletes", "shreds") and not self.is_unmatched


def reads_of(command: Command, words: Sequence[str]) -> list[Effect]:
    paths = [path for word in words for path in command.files(word)]
    return [Effect("reads", command, "file", path) for path in paths]


def uploads_of(command: Command, words: Sequence[str]) -> list[Effect]:
    """Return the reads of files that are sent away. `-` is the command's input."""
    reads = reads_of(command, words)
    if "-" in words:
        reads.append(Effect("reads", command, "input"))
    for read in reads:
        read.how = SENDS
    return reads


def writes_of(
    command: Command, words: Sequence[str], how: str = "edits", content: str | None = None
) -> list[Write]:
    writes = []
    for word in words:
        for path in command.files(word, follow=how not in ("deletes", "removes", "moves")):
            writes.append(Write(path, command, how, content))
            if _is_shell_glob(word) and command.site.disk.globs_are_exact:
                writes[-1].is_unmatched = not os.path.lexists(path)
    return writes


def revelations(effects: Sequence[Effect]) -> list[Effect]:
    """Return a `reveals` for each read that shows the model a file which is named as a secret."""
    revealed = []
    for read in effects:
        if read.is_shown and (what := kind_of_secret(read.target, is_here=read.place == HERE)):
            revealed.append(Effect("reveals", read.command, what, read.target))
    return revealed


def _is_shell_glob(word: str) -> bool:
    return isinstance(word, Value) and word.glob and not (word.found or word.unknown)


class Launch:
    """Something that a command starts.

    `kind` is `command` for an argument list, `shell` for a script in a new shell, `inline` for a
    script in this one, `exit` for one that runs on leaving, and `other` for another language.
    The code is `code`, or else in the `file`. A script's `words` are its `$0` and arguments.
    """

    folder = ""
    env: Sequence[tuple[str, str]] = ()
    takes_stdin = True
    is_fed = False  # its code is the command's input
    place = ""  # empty if it stays where the command is
    destination = ""  # the machine or container
    is_tool = False  # it is started by name, as in `yarn prisma`
    is_aside = False  # it changes nothing in the shell, and its output is not the command's

    def __init__(
        self, kind: str, words: Sequence[str] = (), code: Stream = UNKNOWN, file: str = ""
    ) -> None:
        self.kind = kind
        self.words = list(words)
        self.code = code
        self.file = file


def script_launch(text: str, kind: str = "shell", words: Sequence[str] = ()) -> Launch:
    return Launch(kind, words, Stream(text, getattr(text, "sources", ())))


def aside_launch(text: str, program: str) -> Launch:
    """Return a shell script that a `program` in another language runs."""
    launch = script_launch(derived(text, program))
    launch.is_aside = True
    return launch
