"""Starting git and the project's commands from inside dispatch."""

from __future__ import annotations

import os
import selectors
import signal
import subprocess

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

NOT_FOUND = 127
_OUTPUT_KEPT = 1 << 20
_TOOL_FOLDERS = ("node_modules/.bin", ".venv/bin", "venv/bin")
# Left set, as they are inside a git hook, these turn git on another repository or index.
_REPOSITORY_VARIABLES = (
    *("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY"),
    *("GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_PREFIX", "GIT_NAMESPACE", "GIT_LITERAL_PATHSPECS"),
)


def environment(*folders: str) -> dict[str, str]:
    """Ours, with the tools that are installed in those folders first on PATH."""
    env = {name: value for name, value in os.environ.items() if name not in _REPOSITORY_VARIABLES}
    tools = [os.path.join(folder, name) for folder in folders for name in _TOOL_FOLDERS]
    env["PATH"] = os.pathsep.join([*filter(os.path.isdir, tools), *os.get_exec_path()])
    return env


def capture(
    argv: Sequence[str], cwd: str, env: dict[str, str], feed: bytes = b""
) -> tuple[int, bytes, bytes]:
    """The exit code, stdout and stderr of a program that is known to behave."""
    process = _start(argv, cwd, env, subprocess.PIPE, subprocess.PIPE)
    try:
        out, err = process.communicate(feed)
        return process.returncode, out, err
    finally:
        if process.returncode is None:
            _kill(process)


def run_check(argv: Sequence[str], cwd: str, env: dict[str, str]) -> tuple[int, str]:
    """A check's exit code and the start of its output. Nothing that it starts outlives it."""
    process = _start(argv, cwd, {**env, "NO_COLOR": "1"}, subprocess.DEVNULL, subprocess.STDOUT)
    try:
        output = _read(process)
        return process.wait(), output.decode(errors="replace")
    finally:
        _kill(process)


def _start(
    argv: Sequence[str], cwd: str, env: dict[str, str], stdin: int, stderr: int
) -> subprocess.Popen[bytes]:
    return subprocess.Popen(
        argv,
        cwd=cwd,
        env=env,
        stdin=stdin,
        stdout=subprocess.PIPE,
        stderr=stderr,
        start_new_session=True,
    )


def _read(process: subprocess.Popen[bytes]) -> bytes:
    """Until the process ends, not until the pipe closes: a server that it left may hold that."""
    assert process.stdout
    output = bytearray()
    with process.stdout as pipe, selectors.DefaultSelector() as selector:
        selector.register(pipe, selectors.EVENT_READ)
        while True:
            ended = process.poll() is not None
            if selector.select(0 if ended else 0.05):
                chunk = os.read(pipe.fileno(), _OUTPUT_KEPT)
                output += chunk[: _OUTPUT_KEPT - len(output)]
                ended = ended or not chunk
            if ended:
                return bytes(output)


def _kill(process: subprocess.Popen[bytes]) -> None:
    try:
        os.killpg(process.pid, signal.SIGKILL)
    except OSError:
        pass  # the whole group has ended
    process.wait()
