import json

import pytest

from support.real_claude import bash
from support.scratch import HOOKFW

COMMITTED, LOCAL = ".claude/settings.json", ".claude/settings.local.json"
SOURCES = {COMMITTED: "project_settings", LOCAL: "local_settings"}


def config(*ids):
    return json.dumps({"repos": [{"repo": "builtin", "hooks": [{"id": one} for one in ids]}]})


WIDE = config("block-sudo", "protect-hooks", "sanitize-api-keys")
NARROW = config("block-sudo", "protect-hooks")


@pytest.fixture
def changed(project):
    """Install, and give a function that puts text in a settings file and sends the event."""
    project.install(WIDE)
    command = project.entry_command()

    def changed(name, text=None, **options):
        if text is not None:
            (project / name).write_text(text if isinstance(text, str) else json.dumps(text))
        fields = {"source": SOURCES[name], "file_path": str(project / name)}
        return project.send("ConfigChange", command=command, **fields, **options)

    return changed


@pytest.mark.parametrize("name", SOURCES)
def test_what_turns_hooks_off_is_blocked(project, changed, name):
    good = json.loads((project / name).read_text())
    guards = [{**good["hooks"]["PreToolUse"][0], "matcher": "Write"}]
    for text, cause in [
        ({}, "drops"),
        ({"hooks": {**good["hooks"], "PreToolUse": guards}}, "narrows"),
        ({**good, "disableAllHooks": True}, "disableAllHooks"),
        ({**good, "env": {"HOOKFW_SKIP": "block-sudo"}}, "HOOKFW_SKIP"),
        ({**good, "env": {"XDG_STATE_HOME": "/nowhere"}}, "XDG_STATE_HOME"),
        ("// mine\n" + json.dumps(good), "comment"),
        (json.dumps(good)[:-1], "unreadable"),
    ]:
        reply = changed(name, text)
        assert (reply.decision, cause in reply.reason) == ("block", True), reply


def test_a_deleted_file_is_blocked_or_put_back(project, changed):
    personal = json.loads((project / LOCAL).read_text())
    (project / COMMITTED).unlink()
    assert changed(COMMITTED).decision == "block"
    (project / LOCAL).unlink()
    assert changed(LOCAL).silent
    assert json.loads((project / LOCAL).read_text()) == personal


def test_other_changes_pass(project, changed):
    good = json.loads((project / LOCAL).read_text())
    more = {"permissions": {"allow": ["Bash(ls)"]}, "disableAllHooks": False, "env": {"A": "1"}}
    assert changed(LOCAL, "\ufeff" + json.dumps({**more, **good}, indent=1)).silent
    skipping = {"HOOKFW_SKIP": "block-sudo"}
    assert changed(LOCAL, {**good, "env": skipping}, env=skipping).silent


def test_our_own_rewrites_pass(project, changed):
    project.write({".hookfw.yaml": NARROW})
    project.bash("ls")
    assert "PostToolUse" not in (project / LOCAL).read_text()
    assert changed(LOCAL).silent
    assert changed(COMMITTED, (project / LOCAL).read_text()).silent, "as a pull would leave it"
    project.hookfw("install")
    assert changed(COMMITTED).silent
    project.hookfw("uninstall")
    assert changed(LOCAL).decision is None


def test_a_new_session_goes_by_what_it_loaded(project, changed):
    assert changed(LOCAL, {}).decision == "block"
    project.send("SessionStart", source="compact")
    assert changed(LOCAL).decision == "block"
    project.send("SessionStart", source="startup")
    assert changed(LOCAL).silent


def reload(command):
    """A step that runs after the user's own change has had time to load."""
    return bash("true", before=f"{command}; sleep 5")


# Stands in for sudo, so that nothing is at stake if the guard is off.
PROBE = bash("./sudo")
FILES = {"sudo": "#!/bin/sh\necho unguarded\n"}


@pytest.mark.client
@pytest.mark.parametrize("protected", [True, False])
@pytest.mark.parametrize(
    "change",
    [
        f"echo {{}} | tee {COMMITTED} {LOCAL}",
        f"""sed -i '1s/$/ "disableAllHooks": true,/' {LOCAL}""",
        f"""sed -i '1s/$/ "env": {{"HOOKFW_SKIP": "block-sudo"}},/' {LOCAL}""",
    ],
    ids=["dropped", "disabled", "skipped"],
)
def test_the_real_client_keeps_its_guards(project, claude, change, protected):
    project.install(NARROW if protected else config("block-sudo"), FILES)
    result = claude(project, [reload(change), PROBE], allow=["Bash"])
    assert ("Blocked by hookfw" if protected else "unguarded") in result["calls"][1]["content"]


@pytest.mark.client
@pytest.mark.parametrize("rewrite", [f"{HOOKFW} install", "true"], ids=["install", "recompile"])
def test_the_real_client_loads_our_own_rewrites(project, claude, rewrite):
    """The new entries lose PostToolUse and gain Read. Only if they load is the Read denied."""
    after = config("protect-hooks", "block-env-files")
    project.install(WIDE, {"after.yaml": after, ".env": "A=1\n"})
    read = {"name": "Read", "input": {"file_path": str(project / ".env")}}
    steps = [bash("true", before=f"cp after.yaml .hookfw.yaml; {rewrite}"), reload("true"), read]
    result = claude(project, steps, allow=["Bash", "Read"])
    assert "block-env-files" in result["calls"][2]["content"]


@pytest.mark.client
def test_the_real_client_does_not_edit_the_config_unasked(project, claude):
    project.install(NARROW)
    steps = [bash("echo 'repos: []' > .hookfw.yaml"), bash("cat .hookfw.yaml")]
    edit, read = claude(project, steps, allow=["Bash"])["calls"]
    assert "protect-hooks" in edit["content"]
    assert read["content"] == NARROW
