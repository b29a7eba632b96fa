import json

import pytest

from hookfw.base import places
from support.real_claude import bash
from support.scratch import HOOKFW
from support.workflow import turn_on

pytestmark = pytest.mark.client


def write(path, content):
    return {"name": "Write", "input": {"file_path": str(path), "content": content}}


def test_commit_refused_then_gate_then_commit_allowed(project, claude):
    project.git("config", "user.name", "Test")
    project.git("config", "user.email", "test@example.com")
    sets = ["--set", "workflow_hooks=require-gate", "--set", "gate_commands=cat app.py"]
    project.hookfw("init", "--no-input", "--install", *sets)
    project.write({"app.py": "checked text\n"})
    gate, commit = f"{places.launcher()} gate", bash("git add -A && git commit -m Gated")
    refused, gated, allowed = claude(project, [commit, bash(gate), commit], allow=["Bash"])["calls"]
    assert refused["is_error"] and f"`{gate}`" in refused["content"]
    assert "checked text" in gated["content"] and "Gate passed" in gated["content"]
    assert not allowed["is_error"], allowed["content"]
    assert project.git("log", "--format=%s").split() == ["Gated", "Change"]


def test_the_slash_command_gives_the_model_a_command_that_works(project, claude):
    sets = ["--set", "workflow_hooks=require-gate", "--set", "gate_commands=true"]
    project.hookfw("init", "--no-input", "--install", *sets)
    command = (project / ".claude/commands/gate.md").read_text().split("```")[1][3:].strip()
    result = claude(project, [bash(command)], prompt="/gate", allow=["Bash"])
    assert json.dumps(command)[1:-1] in json.dumps(result["requests"][0]["messages"])
    assert "Gate passed" in result["calls"][0]["content"]


def test_a_stop_is_refused_once_for_a_failing_check(project, claude):
    turn_on(project, "check-before-stop", commands=["! grep -Hn wrong *.py"])
    result = claude(project, [write(project / "app.py", "wrong\n")], allow=["Write"])
    told = ["app.py:1:wrong" in json.dumps(request["messages"]) for request in result["requests"]]
    assert told == [False, False, True] and result["exit_code"] == 0


def test_the_model_reads_a_linters_findings(project, claude):
    turn_on(project, "lint-on-save", commands=["! grep -n wrong"])
    [call] = claude(project, [write(project / "a b.py", "wrong\n")], allow=["Write"])["calls"]
    assert not call["is_error"] and "1:wrong" in f"{call['content']}{call['context']}"


def test_serve_prints_the_events_of_a_session(project, claude, home):
    # Inside the client's own network, so that the port is free.
    url = "http://localhost:8000/claude_code/hooks"
    turn_on(project, "forward-events", beside=["block-sudo"], url=url)
    start = f"{HOOKFW} serve --json --port 8000 >~/events 2>~/said & "
    setup = start + "until grep -q POST ~/said; do sleep 0.1; done"
    arrived = {"text": "Done.", "before": "until [ -s ~/events ]; do sleep 0.1; done"}
    result = claude(project, [bash("sudo ls"), arrived], allow=["Bash"], setup=setup)
    assert result["calls"][0]["is_error"]
    first = json.loads((home / "events").read_text().splitlines()[0])
    assert first["tool_input"] == {"command": "sudo ls"}
