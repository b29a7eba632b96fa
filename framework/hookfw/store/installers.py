"""Running uv, pip and npm."""

import os
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Iterator
from pathlib import Path

from hookfw.base.errors import HookfwError
from hookfw.store.git import NO_PROMPTS, REPOSITORY_VARIABLES
from hookfw.store.processes import Deadline, Finished, last_lines, wait, without_secrets

PIP_OPTIONS = ("--no-input", "--no-user", "--disable-pip-version-check", "--compile")
NPM_OPTIONS = ("--ignore-scripts", "--omit=dev", "--install-links", "--no-save", "--no-audit")
QUIET = {"PIP_REQUIRE_VIRTUALENV": "0", "npm_config_update_notifier": "false", "NO_COLOR": "1"}


def install_python(dependencies: list[str], target: str, cwd: str, deadline: Deadline) -> None:
    if uv := shutil.which("uv"):
        command = [uv, "pip", "install", "--python", sys.executable, "--compile-bytecode"]
    else:
        command = [*_find_pip(deadline), "install", *PIP_OPTIONS]
    done = _run([*command, "--target", target, "--", *dependencies], cwd, deadline)
    _check(done, ", ".join(dependencies))


def install_node(dependencies: list[str], folder: str, deadline: Deadline) -> None:
    npm = shutil.which("npm")
    if npm is None:
        hint = "Install Node.js, then run `hookfw install`."
        raise HookfwError("This hook has packages to install, and npm is not on PATH.", hint=hint)
    command = [npm, "install", *NPM_OPTIONS, "--no-fund", "--prefix", ".", "--", *dependencies]
    _check(_run(command, folder, deadline), ", ".join(dependencies) or "the source's packages")


def _find_pip(deadline: Deadline) -> list[str]:
    for pip in _possible_pips():
        if _run([*pip, "--version"], os.sep, deadline).code == 0:
            return pip
    hint = "Install uv or pip, then run `hookfw install`."
    raise HookfwError("This hook has packages to install, and there is no uv or pip.", hint=hint)


def _possible_pips() -> Iterator[list[str]]:
    """pipx and `uv tool` make environments without pip, but Python itself usually ships one."""
    yield [sys.executable, "-P", "-m", "pip"]
    bundled = Path(sysconfig.get_path("stdlib"), "ensurepip", "_bundled")
    # Debian and Fedora keep it elsewhere.
    for wheel in Path(sysconfig.get_config_var("WHEEL_PKG_DIR") or bundled).glob("pip-*.whl"):
        yield [sys.executable, "-P", str(wheel / "pip")]
    for program in filter(None, map(shutil.which, ("pip3", "pip"))):
        yield [program, "--python", sys.executable]


def _run(command: list[str], cwd: str, deadline: Deadline) -> Finished:
    # A dependency may be a git URL.
    inherited = {name: os.environ[name] for name in os.environ if name not in REPOSITORY_VARIABLES}
    with subprocess.Popen(
        command,
        cwd=cwd,
        env={**inherited, **NO_PROMPTS, **QUIET},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        start_new_session=True,
    ) as process:
        try:
            return wait(process, deadline)
        except TimeoutError:
            hint = "Run `hookfw install`."
            raise HookfwError("Installing the hook's packages took too long.", hint=hint) from None


def _check(done: Finished, what: str) -> None:
    if done.code:
        said = "".join(f"\n  {line}" for line in last_lines(done.err or done.out, 8))
        raise HookfwError(f"Cannot install {without_secrets(what)}:{said}")
