"""Running the project's own checks and linters."""

import os

from hookfw.base.children import run_contained
from hookfw.base.git import clean_environment

NOT_FOUND = 127
_OUTPUT_KEPT = 1 << 20
_TOOL_FOLDERS = ("node_modules/.bin", ".venv/bin", "venv/bin")


def environment(*folders: str) -> dict[str, str]:
    """Our variables, with the tools that are installed in those folders first on PATH."""
    env = clean_environment()
    tools = [os.path.join(folder, name) for folder in folders for name in _TOOL_FOLDERS]
    env["PATH"] = os.pathsep.join([*filter(os.path.isdir, tools), *os.get_exec_path()])
    return env


def run_check(argv: list[str], cwd: str, env: dict[str, str]) -> tuple[int, str]:
    """A check's exit code and the start of its output. Nothing that it starts outlives it."""
    check = run_contained(argv, cwd, {**env, "NO_COLOR": "1"}, _OUTPUT_KEPT)
    return check.exit_code or 0, check.stdout.decode(errors="replace")
