"""Events that the plugin's entry has another program answer."""

import os
import shlex
import sys

from hookfw.base import fastjson, places
from hookfw.base.children import FOREVER, run
from hookfw.base.json_types import Payload
from hookfw.base.text import printable
from hookfw.hosts import DEFAULT_HOST, get_host
from hookfw.hosts.claude import plugin
from hookfw.hosts.host import Reply

COMMAND_SECONDS = 600


def run_users_command(payload: Payload) -> Reply:
    """Run /hookfw:undo or the like. Blocking the prompt shows the output to the user alone."""
    command = plugin.USER_COMMANDS[str(payload.get("command_name"))]
    try:
        words = shlex.split(str(payload.get("command_args", "")))
        argv = [sys.executable, "-I", "-m", "hookfw", command, *words]
        cwd = get_host().start_dir(payload)
        done = run(argv, cwd=cwd, env={**os.environ, "NO_COLOR": "1"}, seconds=COMMAND_SECONDS)
        text = (done.stdout + done.stderr).decode(errors="replace") + done.failure
    except (ValueError, OSError) as problem:
        text = f"hookfw {command} did not run: {problem}."
    return Reply({"decision": "block", "reason": printable(text.strip())})


def ask_launcher(payload: Payload) -> Reply | None:
    """The reply of the hookfw that settings entries use. None if that one no longer works."""
    launcher = ["/bin/sh", places.launcher()]
    if run([*launcher, "present"], seconds=COMMAND_SECONDS).exit_code:
        return None
    done = run(
        [*launcher, "run", "--host", DEFAULT_HOST],
        env={**os.environ, plugin.VARIABLE: "relayed"},
        feed=fastjson.dump_line(payload),
        seconds=FOREVER,
    )
    body = fastjson.loads(done.stdout.decode(errors="replace") or "{}")
    return Reply(body, done.stderr.decode(errors="replace").rstrip(), done.exit_code or 0)
