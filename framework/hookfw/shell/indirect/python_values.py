"""The values of Python expressions that build paths. A path is text, and None is not known."""

from __future__ import annotations

import os

from hookfw.shell.values import Value, derived

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable


def joined_path(*parts: str) -> str:
    return derived(os.path.join(*parts or ["."]), *parts)


def matching(*parts: str) -> list[str]:
    """One pattern that stands for all the files which a glob or a listing gives."""
    pattern = Value(os.path.join(*parts))
    pattern.glob = True
    return [pattern]


def _same(text: str) -> str:
    return text


def _variable(name: str, default: str = "") -> str | None:
    return os.path.expanduser("~") if name == "HOME" else None


# By full name, or by `.name` for a method, whose first argument is then its object.
FUNCTIONS: dict[str, Callable[..., object]] = {
    **dict.fromkeys(("pathlib.Path", "os.path.join", ".joinpath"), joined_path),
    **dict.fromkeys(("str", "os.fspath", "os.path.abspath", "os.path.realpath"), _same),
    **dict.fromkeys(("os.path.normpath", ".resolve", ".absolute", ".as_posix"), _same),
    **dict.fromkeys(("os.path.expanduser", ".expanduser"), os.path.expanduser),
    **dict.fromkeys(("os.getenv", "os.environ.get"), _variable),
    **dict.fromkeys(("glob.glob", "glob.iglob", ".glob"), matching),
    **dict.fromkeys(("os.getcwd", "pathlib.Path.cwd"), lambda: "."),
    **dict.fromkeys(("shlex.split", ".split"), lambda t: None if {*t} & {*"'\""} else t.split()),
    "os.path.expandvars": lambda text: (
        None if "$" in (text := text.replace("$HOME", os.path.expanduser("~"))) else text
    ),
    "os.path.dirname": lambda path: os.path.join(path, ".."),
    "os.listdir": lambda folder=".": matching("*"),
    "pathlib.Path.home": lambda: os.path.expanduser("~"),
    "tempfile.gettempdir": lambda: "/tmp",
    ".iterdir": lambda folder: matching(folder, "*"),
}
FILE_TESTS: dict[str, Callable[[str], bool]] = {
    **dict.fromkeys(("os.path.exists", ".exists"), os.path.exists),
    **dict.fromkeys(("os.path.isdir", ".is_dir"), os.path.isdir),
    **dict.fromkeys(("os.path.isfile", ".is_file"), os.path.isfile),
}
# What each does to its first argument, in the shell's words.
FILE_ACTIONS = {
    "shutil.rmtree": "rm -r",
    **dict.fromkeys(("os.remove", "os.unlink", ".unlink"), "rm"),
    **dict.fromkeys((".read_text", ".read_bytes", "dotenv.dotenv_values"), "cat"),
    **dict.fromkeys((".write_text", ".write_bytes"), "tee"),
}
OPENERS = ("open", "io.open", "codecs.open", ".open")
RUNNERS = frozenset(
    f"subprocess.{name}"
    for name in ("run", "call", "check_call", "check_output", "Popen", "getoutput")
) | {"os.system", "os.popen"}


def opening_action(mode: str) -> str:
    return "tee" if "w" in mode else "tee -a" if "a" in mode or "x" in mode else "cat"
