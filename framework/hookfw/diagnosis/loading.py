"""Whether each hook's code could start. Python files are imported; no hook is called."""

import os
import re
import shlex
import shutil
import subprocess

from hookfw.base.children import Child
from hookfw.base.errors import HookfwError, Place
from hookfw.base.text import one_line
from hookfw.languages import script as scripts
from hookfw.languages.python_files import load_function
from hookfw.model.hook import Hook

# What the shell would start, where a command line begins with a plain word or one of our folders.
_FOLDER = re.compile(r"^\$\{?(HOOKFW_SOURCE|CLAUDE_PLUGIN_ROOT|CLAUDE_PROJECT_DIR)\}?(?=/)")
_PLAIN_WORD = re.compile(r"[\w./+-]+")


def load_problem(hook: Hook, project_root: str) -> HookfwError | None:
    path = os.path.join(hook.root, hook.entry_file) if hook.entry_file else ""
    if path and not os.path.isfile(path):
        cause = "its file is missing"
    elif hook.language == "python":
        cause = _import_failure(hook, project_root)
    elif (program := _program(hook, path, project_root)) and not _exists(program, project_root):
        cause = f"the program `{program}` was not found"
    else:
        cause = ""
    if not cause:
        return None
    outcome = "refused" if hook.fails_closed else "not judged"
    hint = f"Fix that, or run `hookfw disable {hook.name}`. Until then its calls are {outcome}."
    return HookfwError(f"{hook.name} does not load: {cause}.", Place(path) if path else None, hint)


def _import_failure(hook: Hook, project_root: str) -> str:
    def load() -> None:
        os.chdir(project_root)
        load_function(hook, project_root)

    child = Child(load)
    child.send(b"", hook.timeout)
    child.wait()
    if child.exit_code == 0:
        return ""
    last_words = child.stderr.decode(errors="replace")[-400:].removeprefix("HookFailure: ")
    return one_line(child.failure or last_words or f"it {child.ending}")


def _program(hook: Hook, path: str, project_root: str) -> str:
    """What has to be on this machine for the hook to start; empty where that is not known."""
    if hook.language == "node":
        return "node"
    if hook.language == "script":
        first, second, *_ = [*scripts.argv(path), ""]
        is_searched = os.path.basename(first) == "env" and _PLAIN_WORD.fullmatch(second)
        return second if is_searched else first
    if hook.language not in ("system", "plugin"):
        return ""
    try:
        word = shlex.split(hook.handler.get("command") or hook.entry)[0]
    except (ValueError, IndexError):
        return ""
    if not _PLAIN_WORD.fullmatch(_FOLDER.sub("", word)):
        return ""
    return _FOLDER.sub(lambda found: project_root if "PROJECT" in found[1] else hook.root, word)


def _exists(program: str, project_root: str) -> bool:
    if "/" in program:
        return shutil.which(os.path.join(project_root, program)) is not None
    # Only the shell knows its own words, such as `exit` and `if`.
    ask = ["/bin/sh", "-c", 'command -v -- "$1"', "sh", program]
    return subprocess.run(ask, capture_output=True).returncode == 0
