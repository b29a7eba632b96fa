"""Reading scripts' files within limits, and the `Script` that each reader makes of them."""

from __future__ import annotations

import os
import stat

from hookfw.world.disk import upwards

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

    from hookfw.base.limits import Limits
    from hookfw.world.state import World

MAX_FILE_BYTES = 256 * 1024
MAX_TOTAL_BYTES = 1024 * 1024
MAX_FILES = 200
MAX_VALUE = 4096  # characters in a value that a reader works out
_HEAD_BYTES = 1024  # enough to tell a script from a program


class Script:
    """Shell `code` to follow, as text or as one command's words, and the place it comes from.

    `title` names its part of the file, such as `target clean`. `arguments` are `$0`, `$1` ...
    A script that fails stops those after it, unless it `may_fail`.
    """

    arguments: Sequence[str] = ()
    language = ""  # of a POSIX shell
    certain = True
    may_fail = False
    shows_output = True
    is_sourced = False

    def __init__(
        self, code: str | list[str], cwd: str, file: str, line: int = 1, title: str = ""
    ) -> None:
        self.code = code
        self.cwd = cwd
        self.file = file
        self.line = line
        self.title = title
        self.env: dict[str, str] = {}


class ScriptFiles:
    """Reads files as the call will find them. `written` holds what its earlier steps write."""

    def __init__(self, limits: Limits, world: World) -> None:
        self._world = world
        self.written: dict[str, str | None] = {}
        self.left_out = ""
        self.limits = limits
        self._bytes_left = MAX_TOTAL_BYTES
        self._on_disk: dict[str, str | None] = {}

    def leave_out(self, why: str) -> None:
        """Note that reading stopped at a limit. The user is told of the first."""
        self.left_out = self.left_out or why

    def read(self, path: str) -> str | None:
        """Return a file's text, or None if it is missing, not plain text, or past a limit."""
        name = os.path.basename(path)
        if name.startswith(".env") or name.endswith(".env"):
            return None  # its values must not end up in a message
        if path not in self.written and path not in self._on_disk and self._world.may_assume():
            self._on_disk[path] = self._load(path)
        text = self.written.get(path, self._on_disk.get(path))
        self.limits.charge(len(text or "") // 4)  # its reader goes through it each time
        return text

    def first(self, folder: str, names: Sequence[str]) -> str | None:
        """Return the path of the first of these files that the folder has."""
        for name in names:
            path = os.path.join(folder, name)
            if path in self.written or (self._world.may_assume() and os.path.isfile(path)):
                return path
        return None

    def nearest(self, folder: str, names: Sequence[str]) -> str | None:
        """Return the first of these files in the folder, or else in the closest one above it."""
        return next(filter(None, (self.first(above, names) for above in upwards(folder))), None)

    def _load(self, path: str) -> str | None:
        try:
            status = os.stat(path)
            if not stat.S_ISREG(status.st_mode):
                return None
            limit = self._limit_passed(path, status.st_size)
            # It must not block even if a FIFO has just taken the file's place.
            with open(os.open(path, os.O_RDONLY | os.O_NONBLOCK), "rb", buffering=0) as file:
                data = file.read(_HEAD_BYTES if limit else status.st_size) or b""
        except (OSError, ValueError):
            return None
        text = data.decode(errors="replace").removeprefix("\ufeff").replace("\r\n", "\n")
        if not limit:
            self._bytes_left -= len(data)
        elif "\0" not in text and is_shell_script(text):  # a program would not be read anyway
            self.leave_out(limit)
        return None if limit or "\0" in text else text

    def _limit_passed(self, path: str, size: int) -> str:
        if size > MAX_FILE_BYTES:
            return f"{os.path.basename(path)} is over {MAX_FILE_BYTES // 1024} KB"
        if size > self._bytes_left or len(self._on_disk) >= MAX_FILES:
            return f"the scripts are over {MAX_FILES} files or {MAX_TOTAL_BYTES >> 20} MB"
        return ""


def is_shell_script(text: str) -> bool:
    """Whether a shell runs this file: its `#!` line names one, or it has no such line."""
    if not text.startswith("#!"):
        return True
    names = {word.rpartition("/")[2] for word in text.partition("\n")[0][2:].split()}
    return not names.isdisjoint(("sh", "bash", "zsh", "dash", "ksh"))


def continued_lines(text: str) -> Iterator[tuple[int, str]]:
    """Yield each line and its number. One that ends in a backslash comes with the next."""
    held: list[str] = []
    for number, line in enumerate([*text.split("\n"), ""], 1):
        held.append(line)
        if not line.endswith("\\"):
            yield number - len(held) + 1, "\n".join(held)
            held = []
