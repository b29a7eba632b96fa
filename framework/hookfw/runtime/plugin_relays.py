"""Events that the plugin's entry has another program answer."""

import os
import shlex
import sys

from hookfw.base import fastjson, places
from hookfw.base.children import FOREVER, run
from hookfw.base.errors import HookfwError
from hookfw.base.json_types import Payload
from hookfw.base.text import printable
from hookfw.decisions import denials
from hookfw.hosts import DEFAULT_HOST, get_host
from hookfw.hosts.claude import own_plugin
from hookfw.hosts.host import Reply
from hookfw.model.project import Project

COMMAND_SECONDS = 600


def run_users_command(payload: Payload, project: Project) -> Reply:
    """Run /hookfw:undo or the like. Blocking the prompt shows the output to the user alone."""
    command = own_plugin.USER_COMMANDS[str(payload.get("command_name"))]
    try:
        words = shlex.split(str(payload.get("command_args", "")))
        if command == "allow" and len(words) < 2:  # the way past a guard must need no download
            text = denials.allow(project.root, *words)
        else:
            text = _output([command, *words], get_host().start_dir(payload))
    except HookfwError as problem:
        text = str(problem)
    except (ValueError, OSError) as problem:
        text = f"hookfw {command} did not run: {problem}."
    return Reply({"decision": "block", "reason": printable(text.strip())})


def _output(words: list[str], folder: str) -> str:
    argv = [sys.executable, "-I", "-m", "hookfw", *words]
    done = run(argv, cwd=folder, env={**os.environ, "NO_COLOR": "1"}, seconds=COMMAND_SECONDS)
    return (done.stdout + done.stderr).decode(errors="replace") + done.failure


def ask_launcher(payload: Payload) -> Reply | None:
    """The reply of the hookfw that settings entries use. None if that one no longer works."""
    launcher = ["/bin/sh", places.launcher()]
    if run([*launcher, "present"], seconds=COMMAND_SECONDS).exit_code:
        return None
    done = run(
        [*launcher, "run", "--host", DEFAULT_HOST],
        env={**os.environ, own_plugin.VARIABLE: "relayed"},
        feed=fastjson.dump_line(payload),
        seconds=FOREVER,
    )
    body = fastjson.loads(done.stdout.decode(errors="replace") or "{}")
    return Reply(body, done.stderr.decode(errors="replace").rstrip(), done.exit_code or 0)
