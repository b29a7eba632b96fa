"""Files that several commands, clones or sandboxes have to share."""

import subprocess

from hookfw.base import places
from support.scratch import HOOKFW, Repo

SUDO = "repos: [{repo: builtin, hooks: [{id: block-sudo}]}]\n"


def test_commands_run_at_once_lose_no_edit(project):
    project.install(SUDO)
    ids = ["block-rm-rf", "block-no-verify", "block-env-files", "sanitize-api-keys"]
    started = [subprocess.Popen([HOOKFW, "enable", name], cwd=project.path) for name in ids]
    assert [process.wait() for process in started] == [0] * len(ids)
    assert all(name in (project / ".hookfw.yaml").read_text() for name in ids)
    project.hookfw("install", "--locked")


def test_uninstall_in_a_second_clone_keeps_the_users_empty_list(project, tmp_path):
    settings = '{\n  "hooks": {\n    "SessionStart": []\n  }\n}\n'
    project.commit({".claude/settings.json": settings})
    project.run_install(SUDO)
    project.commit()
    second = Repo(tmp_path / "second")
    project.git("clone", "-q", ".", str(second))
    second.hookfw("install")
    second.hookfw("uninstall")
    assert (second / ".claude/settings.json").read_text() == settings


def test_the_gate_works_where_the_state_folder_cannot_be_written(project):
    gate = "{id: require-gate, params: {commands: ['test -z \"$BROKEN\"']}}"
    project.install(f"repos: [{{repo: builtin, hooks: [{gate}]}}]\n")
    project.commit()
    Repo(places.state_dir()).write({"gates": ""})  # root could write to a read-only folder
    assert project.bash("git push").decision == "deny"
    project.hookfw("gate")
    assert project.bash("git push").silent and project.git("status", "--porcelain") == ""
    project.hookfw("gate", env={"BROKEN": "1"}, code=1)
    assert project.bash("git push").decision == "deny"
