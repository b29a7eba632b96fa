"""Claude Code transcripts: the recorded ones, and more lines in their shape.

tests/transcripts holds `play` as Claude Code 2.1.358 recorded it, less the lines that carry its
prompts, and with the project at /home/dev/shop.
"""

import json
import re
import uuid
from pathlib import Path

from support.real_claude import bash

RECORDED = Path(__file__).parents[1] / "transcripts"
RECORDED_ROOT = "/home/dev/shop"
COMMIT = "git commit -m Work"
CALLS = 11


def play(claude, project):
    """A session with a subagent, and then a fork of it."""
    project.write({"src/app.py": "", ".env": "MODE=test\n"})
    agent = {"description": "Look", "prompt": "Look around", "run_in_background": False}
    steps = [
        bash(COMMIT),
        bash("git switch -c feature/x"),
        bash("cd src", before="sleep 2"),  # the client notices a new branch within a second or so
        bash(f"{COMMIT} --quiet"),
        bash("cat ../README.md"),
        {"name": "Agent", "input": agent, "steps": [bash("cat ../.env")]},
        [{"name": "Read", "input": {"file_path": name}} for name in ("app.py", "../.env")],
        {"name": "Write", "input": {"file_path": str(project / "notes.txt"), "content": "Hi\n"}},
    ]
    allow = ["Bash", "Read", "Write", "Agent"]
    session = claude(project, steps, allow=allow)["events"][0]["session_id"]
    claude(
        project, [bash("echo forked")], allow=allow, args=["--resume", session, "--fork-session"]
    )


def folder_for(home, start):
    return home / ".claude/projects" / re.sub("[^A-Za-z0-9]", "-", str(start))


def copy_recorded(home, project):
    for file in RECORDED.rglob("*.jsonl"):
        copy = folder_for(home, project) / file.relative_to(RECORDED)
        copy.parent.mkdir(parents=True, exist_ok=True)
        copy.write_text(file.read_text().replace(RECORDED_ROOT, str(project)))


def line(call, cwd, branch="feature/x", **fields):
    """`call` is a command, or a tool's name and input."""
    name, tool_input = ("Bash", {"command": call}) if isinstance(call, str) else call
    use = {"type": "tool_use", "id": "toolu_1", "name": name, "input": tool_input}
    place = {"cwd": str(cwd), "gitBranch": branch, "sessionId": "s1", "uuid": str(uuid.uuid4())}
    return (
        json.dumps({"type": "assistant", "message": {"content": [use]}, **place, **fields}) + "\n"
    )


def result(shown, failed=False, **fields):
    """The result of the call before it."""
    block = {"type": "tool_result", "tool_use_id": "toolu_1", "content": shown, "is_error": failed}
    return json.dumps({"type": "user", "message": {"content": [block]}, **fields}) + "\n"


def relayed(inner, cwd):
    """A subagent's line as some versions repeat it in the session's own file."""
    message = {key: json.loads(inner)[key] for key in ("type", "message")}
    data = {"type": "agent_progress", "agentId": "a", "message": message}
    place = {"cwd": str(cwd), "gitBranch": "feature/x", "uuid": str(uuid.uuid4())}
    return json.dumps({"type": "progress", "data": data, "sessionId": "s1", **place}) + "\n"


def record(home, start, calls, **fields):
    """A session that was started in `start`."""
    path = folder_for(home, start) / f"{uuid.uuid4()}.jsonl"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(line(call, start, **fields) for call in calls))
    return path
