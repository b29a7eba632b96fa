import json
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from hookfw.hosts import get_host
from hookfw.hosts.host import Answer
from hookfw.hosts.settings_file import SettingsFile
from support.other_hosts import GUARDS, patch, payload, send

CODEX = get_host("codex")
SUDO = {"command": "sudo true"}
COUNTING = """
from hookfw import deny, hook, instruct

@hook("count", tools=["Bash"])
def count(ctx):
    with open(ctx.project_dir + "/runs", "a") as file:
        file.write("x")
    return deny("No.") if "bad" in ctx.tool_input["command"] else instruct("Mind.")
"""
PER_FILE = """
from hookfw import approve, deny, hook, rewrite

@hook("files", events=["PreToolUse", "PermissionRequest"], tools=["Write", "Edit"])
def files(ctx):
    name = ctx.tool_input["file_path"].rpartition("/")[2]
    if ctx.writes[0].deleted:
        return deny(f"Keep {name}.")
    if name == "tabs":
        return rewrite({**ctx.tool_input, "content": "spaces"})
    return approve("Fine.") if name.endswith(".md") else None
"""


def reply(event="PreToolUse", recording="PreToolUse.Bash", **said):
    answer = Answer()
    vars(answer).update(said)
    event = CODEX.read(payload("codex", recording, "/p", hook_event_name=event), "/p")
    return CODEX.reply(event, answer)


@pytest.mark.parametrize(
    ("said", "words"),
    [
        ({"decision": "deny", "reason": "No.", "instructions": ["Mind."]}, "No.\n\nMind."),
        ({"decision": "deny", "reason": "No.", "passed_on": {"odd": 1}, "halt": "Over."}, "No."),
        ({"decision": "ask", "reason": "hookfw: Sure?"}, "Blocked by hookfw: Sure? This needs"),
        ({"decision": "defer", "reason": "hookfw: Later."}, "Blocked by hookfw: Later."),
        ({"halt": "Over."}, "Over."),
        ({"tool_input": {"cmd": "ls"}}, "cannot be applied"),
    ],
)
def test_what_codex_would_drop_is_a_deny_with_only_the_keys_it_knows(said, words):
    given = reply(**said)
    assert given.exit_code == 2 and words in given.stderr
    assert given.body == {
        "hookSpecificOutput": {
            "hookEventName": "PreToolUse",
            "permissionDecision": "deny",
            "permissionDecisionReason": given.stderr,
        }
    }


@pytest.mark.parametrize(
    ("event", "decision"), [("PreToolUse", "approve"), ("PermissionRequest", "ask")]
)
def test_silence_leaves_the_question_to_codex(event, decision):
    given = reply(event, decision=decision, reason="Why.")
    assert (given.body, given.exit_code) == ({}, 0)


def test_a_refusal_after_a_call_keeps_its_output():
    given = reply("PostToolUse", "PostToolUse.Bash", decision="deny", reason="Fix it.")
    assert given.body == {"decision": "block", "reason": "Fix it.\n\nhello\n"}


def test_output_redacted_to_nothing_is_still_hidden():
    given = reply("PostToolUse", "PostToolUse.Bash", tool_response={"stdout": ""})
    assert (given.exit_code, given.stderr) == (2, "(No output.)")


def test_an_event_that_cannot_be_blocked_says_so():
    given = reply("SessionStart", "SessionStart", decision="deny", reason="No.")
    assert given.body == {"systemMessage": "No. (A SessionStart event cannot be blocked.)"}


def test_hooks_see_each_file_of_a_patch_as_on_claude_code(project):
    project.install("hosts: [codex]\ncustom_hooks: mine.py\nrepos: []", {"mine.py": PER_FILE})

    def judge(*lines, **fields):
        tool_input = patch("\n".join(lines))
        return send(project, "codex", "PreToolUse.apply_patch", tool_input=tool_input, **fields)

    assert "Keep b." in judge("*** Add File: a", "+x", "*** Delete File: b").reason
    rewritten = judge("*** Add File: tabs", "+\t")
    assert rewritten.decision == "deny" and '"content":"spaces"' in rewritten.reason
    asking = {"hook_event_name": "PermissionRequest"}
    assert judge("*** Add File: a.md", **asking).specific["decision"] == {"behavior": "allow"}
    assert judge("*** Add File: a.md", "*** Add File: b.py", **asking).silent


def test_a_hook_knows_the_whole_patch_at_each_of_its_files(project):
    code = (
        "from hookfw import deny, hook\n"
        "@hook('last', events=['PreToolUse'])\n"
        "def last(ctx):\n"
        "    if ctx.writes[0].path.endswith('/b'):\n"
        "        return deny(f'{len(ctx.parts)} by {ctx.tool_names[-1]}, {len(ctx.hook_files)}')\n"
    )
    project.install("hosts: [codex]\ncustom_hooks: mine.py\nrepos: []", {"mine.py": code})
    tool_input = patch("*** Add File: a\n+x\n*** Add File: b\n+y")
    reply = send(project, "codex", "PreToolUse.apply_patch", tool_input=tool_input)
    assert "2 by apply_patch, 1" in reply.reason


def test_the_project_is_where_codex_started_not_where_a_call_runs(project, tmp_path):
    project.install(GUARDS)
    assert send(project, "codex", "PreToolUse.Bash", tool_input=SUDO, cwd=tmp_path).code == 2


@pytest.mark.parametrize("shell", ["sh", "bash", "zsh", "fish", "tcsh"])
def test_the_command_works_in_the_users_shell(project, shell, tmp_path):
    if not shutil.which(shell):
        pytest.skip(f"needs {shell}")
    project.install(GUARDS)
    assert send(project, "codex", "PreToolUse.Bash", tool_input=SUDO, shell=shell).code == 2
    nowhere = {"XDG_STATE_HOME": tmp_path / "none", "PATH": "/usr/bin:/bin"}
    missing = send(project, "codex", "SessionStart", shell=shutil.which(shell), env=nowhere)
    assert "not installed" in missing.notice


def test_an_event_is_judged_once_when_two_files_hold_entries(project, home):
    project.install("hosts: [codex]\ncustom_hooks: mine.py\nrepos: []", {"mine.py": COUNTING})
    (home / ".codex").mkdir()
    shutil.copy(project / ".codex/hooks.json", home / ".codex")

    def twice(command):
        fields = {"tool_input": {"command": command}}
        with ThreadPoolExecutor() as pool:
            jobs = [pool.submit(send, project, "codex", "PreToolUse.Bash", **fields) for _ in "12"]
        return [job.result() for job in jobs]

    assert sorted(one.context for one in twice("ls")) == ["", "Mind."]
    assert [one.decision for one in twice("bad")] == ["deny", "deny"]
    assert (project / "runs").read_text() == "xx"


@pytest.mark.parametrize(
    ("text", "why"),
    [
        ("\ufeff{}", "byte order mark"),
        ("{} // note", "a comment"),
        ('{"$schema": "x"}', "`$schema`"),
        ('{"hooks": {"Stop": [{"hooks": [{"type": "http"}]}]}}', "`type`"),
        ('{"hooks": {"Stop": [{"hooks": [{"type": "command"}]}]}}', "`command`"),
        (
            '{"hooks":{"Stop":[{"hooks":[{"type":"command","command":"x","timeout":1.5}]}]}}',
            "whole",
        ),
        (json.dumps({"description": "x", "hooks": {"Other": 1, "Stop": [{}]}}), None),
    ],
)
def test_what_makes_codex_ignore_a_file(tmp_path, text, why):
    (tmp_path / "hooks.json").write_text(text)
    reasons = SettingsFile(CODEX, str(tmp_path / "hooks.json")).reasons_ignored()
    assert [why in reason.message for reason in reasons] == ([True] if why else [])
