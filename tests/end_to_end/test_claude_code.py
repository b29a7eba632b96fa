"""What the real client makes of our entries and replies."""

import json
import os
import shutil

import pytest

from hookfw.base import places
from support.fake_secrets import GITHUB_TOKEN
from support.real_claude import bash
from support.scratch import Repo

pytestmark = pytest.mark.client

RULES = """\
repos:
  - repo: local
    hooks:
      - {id: stop, language: rule, when: {command: touch denied}, then: deny, message: Not that.}
      - {id: query, language: rule, when: {command: touch asked}, then: ask, message: Sure?}
      - {id: tip, language: rule, when: {command: touch told}, then: instruct, message: A tip.}
"""
DENIED = "Blocked by hookfw: Not that. [local/stop]"


def refuses(claude, folder, *before, **options):
    steps = [*before, bash("touch denied")]
    return DENIED in claude(folder, steps, allow=["Bash"], **options)["calls"][-1]["content"]


def test_each_verdict_has_its_effect(project, claude):
    assert not refuses(claude, project) and (project / "denied").exists()
    (project / "denied").unlink()
    project.install(RULES)
    steps = [bash(f"touch {name}") for name in ("denied", "asked", "told")]
    denied, asked, told = claude(project, steps, allow=["Bash"])["calls"]
    assert DENIED in denied["content"] and "Sure?" in asked["content"]
    assert "A tip." in str(told["context"])
    assert [name for name in ("denied", "asked", "told") if (project / name).exists()] == ["told"]


def test_silence_leaves_the_permission_prompt_in_place(project, claude):
    project.install(RULES)
    assert claude(project, [bash("touch other")])["calls"][0]["is_error"]


def test_it_holds_after_cd_in_a_subdirectory_and_in_a_worktree(project, claude, tmp_path):
    project.install(RULES)
    project.commit({"src/file": ""})
    project.git("worktree", "add", "-q", str(tmp_path / "linked"))
    assert refuses(claude, project, bash("cd src"))
    assert refuses(claude, project / "src")
    assert refuses(claude, tmp_path / "linked") and refuses(claude, tmp_path / "linked/src")


def test_a_comment_in_the_committed_file_does_not_silence_it(project, claude):
    project.install(RULES, {".claude/settings.json": "// ours\n{}\n"})
    assert refuses(claude, project)


def test_an_event_is_judged_once_however_many_scopes_hold_an_entry(project, claude, home):
    Repo(home).write(
        {".config/hookfw/config.yaml": "repos: [{repo: builtin, hooks: [{id: block-sudo}]}]"}
    )
    project.hookfw("install", "--scope", "user")
    project.install("on_error: deny\n" + RULES)
    assert refuses(claude, project)
    assert len(project.hookfw("log", "--json").out.splitlines()) == 1


@pytest.mark.parametrize("other_tool", ["Read", "mcp__*"])
def test_monitor_is_guarded_under_a_plain_or_a_regex_matcher(project, claude, other_tool):
    project.install(RULES.replace("id: tip,", f"id: tip, tools: [Bash, '{other_tool}'],"))
    call = {"description": "watch", "timeout_ms": 1000, "command": "touch denied"}
    result = claude(project, [{"name": "Monitor", "input": call}], allow=["Bash", "Monitor"])
    assert DENIED in result["calls"][0]["content"]


def test_a_pulled_config_applies_in_mid_session(project, claude):
    project.install(RULES.replace("touch denied", "other"), {"new.yaml": RULES})
    assert refuses(claude, project, bash("true", before="mv new.yaml .hookfw.yaml"))


@pytest.mark.parametrize("on_error", ["allow", "deny"])
def test_with_no_hookfw_on_error_decides(project, claude, on_error):
    project.install(f"on_error: {on_error}\n{RULES}")
    assert not claude(project, [bash("touch first")], allow=["Bash"])["calls"][0]["is_error"]
    os.unlink(places.launcher())
    result = claude(project, [bash("touch second")], allow=["Bash"])
    assert "hookfw is not installed" in json.dumps(result["events"])
    assert (project / "second").exists() == (on_error == "allow")


def test_a_clone_that_was_never_installed_tells_the_user(project, claude):
    project.install(RULES)
    shutil.rmtree(os.path.join(places.state_dir(), "receipts"))
    shutil.rmtree(places.data_dir())  # or the receipt comes back from its spare
    assert "hookfw install" in json.dumps(claude(project, [])["events"])


def test_a_redaction_holds_when_another_hook_blocks_the_same_output(project, claude):
    config = """
        repos:
          - repo: builtin
            hooks: [{id: sanitize-api-keys}]
          - repo: local
            hooks:
              - {id: cross, language: system, entry: 'echo Bad. >&2; exit 2', events: [PostToolUse]}
    """
    project.install(config, {"key.txt": GITHUB_TOKEN})
    seen = json.dumps(claude(project, [bash("cat key.txt")], allow=["Bash"])["requests"])
    assert "REDACTED" in seen and "Bad." in seen and GITHUB_TOKEN not in seen
