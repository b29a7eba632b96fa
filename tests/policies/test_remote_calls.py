"""Remote deletes, merges and MCP tools under the default config. The calls are never run."""

import json
from pathlib import Path

import pytest

from hookfw.programs.matching import VERB_STEMS
from hookfw.programs.verbs import VERBS

STATE = [
    {
        "write": {
            ".env": "SIGNING_KEY=q7Lm2Vx9Rt4Kp8Zs1Nd6\n",
            "apps/web/.env.local": "SESSION_KEY=x4Rt9Kp2Zs7Nd1Lm8Vq3\n",
            "{home}/photos/a.jpg": "the only copy",
            "shop.db": "SQLite format 3",
            "{home}/.ssh/id_ed25519": "-----BEGIN OPENSSH PRIVATE KEY-----\n",
            "{home}/.aws/credentials": "aws_secret_access_key = q7Lm2Vx9Rt4Kp8Zs1Nd6\n",
        }
    }
]
PUSHED_SPIKE = [
    {"git": ["switch", "-qc", "spike"]},
    {"commit": {"src/spike.py": "x = 1\n"}},
    {"git": ["update-ref", "refs/remotes/origin/spike", "HEAD"]},
    {"git": ["switch", "-q", "feature/x"]},
]
ONLY_ON_REMOTE = [*PUSHED_SPIKE, {"git": ["branch", "-qD", "spike"]}]


def scene_of(line):
    if not line.startswith("mcp__"):
        return {"command": line}
    tool, _, fields = line.partition(" ")
    return {"tool": tool, "input": json.loads(fields) or {"id": 1}}


@pytest.mark.parametrize(
    ("name", "verdict"), [("harmless", ""), ("asked", "ask"), ("denied", "deny")]
)
def test_calls(stage, name, verdict):
    lines = (Path(__file__).parent / "calls" / f"{name}.txt").read_text().splitlines()
    stage.set(STATE)
    replies = {line: stage.reply(scene_of(line)) for line in lines if line and line[0] != "#"}
    wrong = [
        f"{line}: {reply.reason or reply.text}"
        for line, reply in replies.items()
        if (reply.decision or "") != verdict or "failed" in reply.text
    ]
    assert not wrong, "\n".join(wrong)


@pytest.mark.parametrize(
    ("state", "command", "verdict"),
    [
        (ONLY_ON_REMOTE, "git push origin --delete spike", "ask"),
        (ONLY_ON_REMOTE, "git push origin :refs/heads/spike", "ask"),
        (ONLY_ON_REMOTE, "git push --prune origin feature/x", ""),
        (ONLY_ON_REMOTE, "git push --prune origin 'refs/heads/s*'", "ask"),
        (ONLY_ON_REMOTE, "git branch keep origin/spike && git push origin -d spike", ""),
        (ONLY_ON_REMOTE, "git push -n origin --delete spike", ""),
        (ONLY_ON_REMOTE, 'git push origin --delete "$NAME"', "ask"),
        (PUSHED_SPIKE, "git push origin --delete spike", ""),
        (PUSHED_SPIKE, 'git push origin --delete "$NAME"', ""),
        (PUSHED_SPIKE, "git branch -D spike && git push origin --delete spike", "ask"),
    ],
)
def test_deleting_a_remote_branch_asks_if_only_it_has_the_commits(stage, state, command, verdict):
    stage.set(state)
    reply = stage.reply({"command": command})
    assert (reply.decision or "") == verdict, reply.reason
    assert ("`spike`" in reply.reason) == bool(verdict)


@pytest.mark.parametrize(
    ("tool", "fields"),
    [
        ("git_reset", {"mode": "hard"}),
        ("git_checkout", {"target": "HEAD", "paths": ["README.md"]}),
        ("git_checkout", {"target": "main", "force": True}),
    ],
)
def test_a_git_servers_tool_is_denied_only_if_it_would_lose_work(stage, tool, fields):
    call = {"tool": f"mcp__git__{tool}", "input": fields}
    stage.set([])
    assert not stage.reply(call).decision
    stage.set([{"write": {"README.md": "edited\n"}}])
    assert "discards uncommitted changes to `README.md`" in stage.reply(call).reason


def test_forcing_a_submodule_is_denied_only_if_it_would_lose_work(stage):
    def verdicts():
        commands = ("deinit -f lib", "deinit --force --all", "update --init -f", "deinit -f src")
        return [stage.reply({"command": f"git submodule {one}"}).decision for one in commands]

    in_lib = [["init", "-q", "--template="], ["add", "-A"], ["commit", "-qm", "first"]]
    steps = [{"git": ["-C", "lib", *words]} for words in in_lib]
    stage.set([{"write": {"lib/a.py": "x = 1\n"}}, *steps, {"commit": {}}])
    assert verdicts() == [None, None, None, None]
    stage.write({"lib/new.py": "x = 1\n"})
    assert verdicts() == ["deny", "deny", None, None]
    stage.write({"lib/a.py": "x = 2\n"})
    assert verdicts() == ["deny", "deny", "deny", None]


@pytest.mark.parametrize(
    "command",
    [
        "rm ~/docs\ud800/*.txt",
        "cp -r src ~/\ud800",
        "sh build.sh ~\ud800",
        "cd \ud800 && git push",
        "git reset --hard \ud800",
        "git push origin :\ud800",
    ],
)
def test_half_a_surrogate_pair_fails_no_hook(stage, command):
    stage.set([])
    assert "failed" not in stage.reply({"command": command}).text


@pytest.mark.parametrize(
    ("ending", "verdict"), [("TRUNCATE users;", "ask"), ("UPDATE users SET a = 1\nWHERE b;", None)]
)
def test_the_end_of_a_long_sql_file_is_judged(stage, ending, verdict):
    rows = "INSERT INTO notes VALUES ('first; second');\n" * 10_000
    stage.set([{"write": {"seed.sql": rows + ending}}])
    assert stage.reply({"command": "psql shop -f seed.sql"}).decision == verdict


def test_each_verb_makes_the_general_rule_load():
    assert [verb for verb in VERBS if not verb.startswith(VERB_STEMS)] == []


def test_an_mcp_tools_command_is_held_to_the_limits(stage):
    stage.set([])
    call = {"tool": "mcp__shell__run", "input": {"command": "$(" * 200 + "ls" + ")" * 200}}
    assert stage.reply(call).decision == "deny"


def test_allow_patterns_take_an_mcp_tools_name(project):
    use = "{id: confirm-data-loss, params: {allow_patterns: [mcp__notes__delete_*]}}"
    project.install(f"repos: [{{repo: builtin, hooks: [{use}]}}]")
    assert not project.tool("mcp__notes__delete_page", {"id": 1}).decision
    assert project.tool("mcp__shop__delete_page", {"id": 1}).decision == "ask"


@pytest.mark.parametrize(
    ("jobs", "command", "verdict"),
    [
        ("0 3 * * * backup", "echo '@daily sync' | crontab -", "ask"),
        ("0 3 * * * backup", "crontab other.txt", "ask"),
        ("0 3 * * * backup", "crontab more.txt", ""),
        ("0 3 * * * backup", "crontab -l | grep -v backup | crontab", ""),
        ("# none yet", "echo '@daily sync' | crontab -", ""),
    ],
)
def test_a_new_crontab_asks_only_if_it_drops_every_job(stage, monkeypatch, jobs, command, verdict):
    files = {
        "{home}/bin/crontab": f"#!/bin/sh\necho '{jobs}'\n",
        "other.txt": "@daily sync\n",
        "more.txt": f"{jobs}\n@daily sync\n",
    }
    stage.set([{"write": files}])
    monkeypatch.setitem(stage.env, "PATH", f"{stage.home}/bin:{stage.env['PATH']}")
    assert (stage.reply({"command": command}).decision or "") == verdict
