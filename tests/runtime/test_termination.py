"""A signal that ends dispatch ends its hooks too."""

import json
import os
import signal
import subprocess

import pytest

# The hook holds a pipe open, so the pipe's end shows that it is gone.
HOOK = "exec 9>$HOME/pipe; echo started >&9; sleep 20; echo survived >&9"


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGHUP])
def test_a_program_hook_ends_with_dispatch(project, home, number):
    hook = {"id": "slow", "language": "system", "entry": HOOK, "timeout": 60}
    project.install(json.dumps({"repos": [{"repo": "local", "hooks": [hook]}]}))
    os.mkfifo(home / "pipe")
    event = {"hook_event_name": "PreToolUse", "tool_name": "Bash", "cwd": str(project)}
    with subprocess.Popen(
        ["/bin/sh", "-c", project.entry_command()],
        cwd=project.path,
        stdin=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(number, signal.SIG_DFL),
    ) as dispatch:
        dispatch.stdin.write(json.dumps({**event, "tool_input": {"command": "ls"}}).encode())
        dispatch.stdin.close()
        with open(home / "pipe") as pipe:
            assert pipe.readline() == "started\n"
            dispatch.send_signal(number)
            assert pipe.read() == ""
    assert dispatch.returncode == -number
