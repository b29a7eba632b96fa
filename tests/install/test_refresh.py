"""What dispatch does when the files behind its plan change."""

import json
import shutil
from pathlib import Path

import pytest

from hookfw.base import places
from support.releases import config, enforced, entry, release

SUDO = "repos:\n  - repo: builtin\n    hooks:\n      - id: block-sudo\n"


def plan_files():
    return list(Path(places.state_dir()).glob("plans/*/*.json"))


def test_an_edit_applies_at_once_and_is_told_once(project):
    project.install(SUDO)
    committed = (project / ".claude/settings.json").read_bytes()
    project.write({".hookfw.yaml": SUDO.replace("block-sudo", "block-env-files")})
    reply = project.bash("cat .env")
    assert reply.decision == "deny"
    assert "now on: builtin/block-env-files; now off: builtin/block-sudo" in reply.notice
    assert project.bash("sudo id").silent
    personal = json.loads((project / ".claude/settings.local.json").read_text())
    assert "Read" in personal["hooks"]["PreToolUse"][0]["matcher"]
    assert (project / ".claude/settings.json").read_bytes() == committed


def test_a_new_rev_is_fetched_but_a_new_source_waits_for_install(project, make_source):
    source = make_source(release("one"))
    project.install(config(source))
    source.commit(release("two"), "v2.0.0")
    stranger = make_source(release("stranger"), "stranger")
    project.write({".hookfw.yaml": "repos:\n" + entry(stranger) + entry(source, "v2.0.0")})
    assert enforced(project) == "two"
    assert "stranger is not installed" in project.send("SessionStart").notice
    project.hookfw("install")
    assert enforced(project) == "stranger"


@pytest.mark.parametrize(
    "mistake",
    ["repos: [", SUDO + "      - id: nope\n", SUDO + "        mode: 5\n", "<<<<<<< HEAD\n"],
)
def test_a_broken_config_keeps_the_last_good_plan_and_says_so(project, mistake):
    project.install(SUDO + "      - id: block-rm-rf\n")
    project.write({".hookfw.yaml": mistake})
    reply = project.bash("rm -rf ~")
    assert reply.decision == "deny" and ".hookfw.yaml:" in reply.notice
    assert "last good plan" in project.bash("ls", session_id="next").notice
    project.write({".hookfw.yaml": SUDO})
    assert project.bash("rm -rf ~").decision is None and project.send("SessionStart").silent


def test_a_rev_that_cannot_be_fetched_keeps_the_old_one(project, make_source):
    source = make_source(release("one"))
    project.install(config(source))
    shutil.rmtree(source.path)
    project.write({".hookfw.yaml": SUDO + entry(source, "v2.0.0")})
    assert enforced(project) == "one" and project.bash("sudo id").decision == "deny"
    assert "last good hooks still hold" in project.send("SessionStart").notice


@pytest.mark.parametrize("on_error", ["allow", "deny"])
def test_a_source_that_is_gone_everywhere_is_told_and_on_error_applies(
    project, make_source, on_error
):
    source = make_source(release("one"))
    project.install(f"on_error: {on_error}\n{SUDO}{entry(source)}")
    shutil.rmtree(source.path)
    shutil.rmtree(places.cache_dir())
    reply = project.bash("deploy")
    assert "policies/no-deploy" in reply.notice
    assert reply.decision == ("deny" if on_error == "deny" else None)
    assert "block-sudo" in project.bash("sudo id").reason


@pytest.mark.parametrize(
    "damage",
    [
        lambda text: "",
        lambda text: text[: len(text) // 2],
        lambda text: "[1, 2]",
        lambda text: text.replace('"hooks":[', '"hooks":[5,'),
        lambda text: text.replace("block_sudo", "block_sodu"),
        lambda text: text.replace('["Bash"]', '["Bush"]'),
        lambda text: json.dumps({**json.loads(text), "hooks": []}),
    ],
)
def test_a_damaged_plan_is_compiled_again(project, damage):
    project.install(SUDO)
    [plan] = plan_files()
    plan.write_text(damage(plan.read_text()))
    assert project.bash("sudo id").decision == "deny"


def test_a_deleted_config_is_announced_and_still_holds(project):
    project.install(SUDO)
    (project / ".hookfw.yaml").unlink()
    reply = project.bash("sudo id")
    assert reply.decision == "deny" and ".hookfw.yaml is missing" in reply.notice


@pytest.mark.parametrize("other", [None, "", SUDO.replace("block-sudo", "sanitize-api-keys")])
def test_the_personal_entries_outlast_a_branch_without_the_guards(project, other):
    """They are all that an agent in a subfolder has, and only they can notice the switch back."""
    project.commit({} if other is None else {".hookfw.yaml": other})
    project.git("branch", "old")
    project.install(SUDO + "      - id: sanitize-api-keys\n")
    project.commit()
    command, personal = project.entry_command(), project / ".claude/settings.local.json"
    before = personal.read_text()
    project.git("switch", "-q", "old")
    reply = project.bash("sudo id", command=command)
    assert reply.decision == "deny" and "builtin/block-sudo" in reply.notice
    assert personal.read_text() == before


def test_the_personal_entries_come_back_after_git_clean(project):
    project.install(SUDO)
    project.commit()
    personal = project / ".claude/settings.local.json"
    before = personal.read_text()
    for _ in range(2):  # under the plan that install made, then under a recompiled one
        project.git("clean", "-fdxq")
        assert not personal.exists()
        assert project.bash("ls").silent
        assert personal.read_text() == before


def test_a_lost_lock_does_not_move_the_pin(project, make_source):
    source = make_source(release("one"))
    project.install(config(source))
    lock = (project / ".hookfw.lock").read_text()
    source.commit(release("moved"))
    source.git("tag", "-f", "v1.0.0")
    (project / ".hookfw.lock").unlink()
    assert enforced(project) == "one" and (project / ".hookfw.lock").read_text() == lock
