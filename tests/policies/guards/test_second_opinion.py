"""The `model` param of auto-approve-readonly."""

import json

import pytest

from hookfw.policies.guards import second_opinion
from support import real_claude
from support.real_claude import bash

CONFIG = """
    repos:
      - repo: builtin
        hooks:
          - {id: auto-approve-readonly, params: {model: judge}}
      - repo: local
        hooks:
          - {id: no, language: rule, when: {command: ./report denied}, then: deny, message: Never.}
          - {id: eh, language: rule, when: {command: ./report asked}, then: ask, message: Sure?}
"""


@pytest.fixture
def ask(scene, tmp_path, monkeypatch):
    """Judge a command with a stand-in for the CLI, alone on PATH. Gives (verdict, was it asked)."""
    folder = tmp_path / "bin"
    folder.mkdir()
    monkeypatch.setenv("PATH", str(folder))

    def ask(command, script="echo read-only", model="judge"):
        if script:
            (folder / "claude").write_text(f"#!/bin/sh\n: > '{folder}/asked'\n{script}\n")
            (folder / "claude").chmod(0o755)
        verdict = scene.judge("auto-approve-readonly", command, params={"model": model})
        return verdict.kind, (folder / "asked").exists()

    return ask


@pytest.mark.parametrize("script", ["echo read-only", "echo Read-only."])
def test_a_clear_answer_approves(ask, script):
    assert ask("docker ps | head", script) == ("approve", True)


@pytest.mark.parametrize(
    "script",
    ["echo no", "echo not read-only", "echo read-only, mostly", ":", "echo read-only; exit 1"],
)
def test_any_other_answer_is_silence(ask, script):
    assert ask("docker ps", script) == ("allow", True)


def test_a_missing_or_slow_cli_is_silence(ask, monkeypatch):
    assert ask("docker ps", None) == ("allow", False)
    monkeypatch.setattr(second_opinion, "SECONDS", 0.2)
    assert ask("docker ps", "exec /bin/sleep 30")[0] == "allow"


@pytest.mark.parametrize(
    "command",
    ["docker ps > a", "docker ps; rm a", "npm install", "git commit", "x /etc/passwd", "x $A"],
)
def test_it_is_not_asked_about_what_writes_or_leaves_the_project(ask, command):
    assert ask(command) == ("allow", False)


def test_it_is_not_asked_needlessly(ask):
    assert ask("git status") == ("approve", False)
    assert ask("docker ps", model="") == ("allow", False)


@pytest.mark.client
def test_with_the_real_client(project, claude, home):
    counter = {"type": "command", "command": "echo prompt >> ~/prompts"}
    (home / ".claude").mkdir()
    (home / ".claude/settings.json").write_text(
        json.dumps({"hooks": {"UserPromptSubmit": [{"hooks": [counter]}]}})
    )
    project.install(CONFIG, {"report": '#!/bin/sh\necho "ran $1"\n'})
    answers = {"yes": "read-only", "no": "no", "denied": "read-only", "asked": "read-only"}
    result = claude(
        project,
        [bash(f"./report {name}") for name in answers],
        asides=[{"text": text} for text in answers.values()],
        path=[real_claude.install().parent],
    )
    approved, unapproved, denied, asked = (call["content"] for call in result["calls"])
    assert approved == "ran yes"
    assert "approval" in unapproved
    assert "Never." in denied
    assert "Sure?" in asked
    questions = [request for request in result["requests"] if request["model"] == "judge"]
    assert "./report yes" in str(questions[0]["messages"])
    assert not any(question.get("tools") for question in questions)
    assert (home / "prompts").read_text() == "prompt\n", "no hook fires for the questions"
