"""Hooks that were written for Claude Code, and not for hookfw."""

import json
import os
import shlex
import shutil
from pathlib import Path

import pytest

from support.authoring import local, specific, system
from support.clients import callers_home
from support.real_claude import bash
from support.scratch import Repo, run

pytestmark = pytest.mark.client

DENY = specific(permissionDecision="deny", permissionDecisionReason="REASON")
OUTPUTS = [
    "",
    "text",
    "{}",
    "{oops}",
    DENY,
    DENY[:-1],
    f"\ufeff{DENY}\r\n",
    f"stray\n{DENY}",
    DENY.replace('"REASON"', "null"),
    DENY.replace("PreToolUse", "Stop"),
    DENY.replace("{", '{"unknown": 1, '),
    '{"decision": "block", "reason": "REASON"}',
    '{"decision": "deny"}',
    specific(permissionDecision="allow"),
    specific(permissionDecision="ask", permissionDecisionReason="REASON"),
    specific(additionalContext="CONTEXT"),
    specific(updatedInput={"command": "echo REWRITTEN"}),
]
REPLIES = [(output, code) for output in OUTPUTS for code in (0, 1, 2)]


def test_the_client_does_the_same_with_hookfw_in_between(project, tmp_path, claude):
    cases = [
        f"*case-{number}-*) printf %s {shlex.quote(output.replace('CONTEXT', f'CONTEXT{number}.'))}"
        f"; echo STDERR >&2; exit {code};;"
        for number, (output, code) in enumerate(REPLIES)
    ]
    script = {"hook.sh": "\n".join(["case $(cat) in", *cases, "esac"])}
    entry = {"PreToolUse": [{"hooks": [{"type": "command", "command": "sh hook.sh"}]}]}
    settings = {".claude/settings.json": json.dumps({"hooks": entry})}
    direct = Repo.create(tmp_path / "direct", script | settings)
    project.install(local(system("hook", "sh hook.sh")), script)

    def outcomes(folder):
        steps = [bash(f"echo case-{number}-") for number in range(len(REPLIES))]
        calls = claude(folder, steps, allow=["Bash"])["calls"]
        return {
            REPLIES[number]: (
                call["is_error"],
                [word for word in ("REASON", "STDERR", "REWRITTEN") if word in call["content"]],
                f"CONTEXT{number}." in call["context"],
            )
            for number, call in enumerate(calls)
        }

    expected = outcomes(direct)
    assert expected[DENY, 0] == (True, ["REASON"], False)
    # Both block this. The client gives its own complaint as the reason, and hookfw the hook's.
    expected[DENY.replace("PreToolUse", "Stop"), 2][1].append("STDERR")
    assert outcomes(project) == expected


@pytest.fixture
def safety_net():
    if not shutil.which("npm"):
        pytest.skip("needs npm")
    prefix = Path(os.environ["HOOKFW_TEST_CACHE"], "cc-safety-net-2.4.5")
    program = prefix / "node_modules/.bin/cc-safety-net"
    if not program.exists():
        npm = ["npm", "install", "--ignore-scripts", "--no-audit", "--no-fund", "--prefix", prefix]
        with callers_home():
            done = run([*npm, "cc-safety-net@2.4.5"], None)
        assert done.code == 0, done.text
    return program


def test_cc_safety_net_runs_unchanged(project, safety_net, monkeypatch):
    monkeypatch.setenv("PATH", str(safety_net.parent), prepend=os.pathsep)
    project.install(local(system("safety-net", "cc-safety-net hook --claude-code", tools=["Bash"])))
    reply = project.bash("git reset --hard")
    assert reply.decision == "deny" and reply.reason.endswith("[local/safety-net]")
    assert "git reset --hard" in reply.reason
    assert project.bash("git status").silent
