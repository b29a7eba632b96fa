"""When hookfw itself fails, the user is told, and every hook that still can run does."""

import os
import time

import pytest

from hookfw.install import recompile
from hookfw.install.recompile import current_plan
from hookfw.model.plan import RETRY_SECONDS, load_plan, save_plan
from hookfw.model.project import Project
from support.scratch import HOOKFW, Repo

CONFIG = "repos: [{repo: builtin, hooks: [{id: block-sudo}%s]}]\n"
EDITED = {".hookfw.yaml": CONFIG % ", {id: block-rm-rf}"}


@pytest.fixture
def installed(project):
    project.install(CONFIG % "")
    return Project(str(project))


def test_a_crash_is_one_line_and_a_failing_exit_code(project, installed):
    plan = load_plan(installed.plan_path)
    plan.watched = None  # which no release writes, so nothing expects it
    save_plan(installed.plan_path, plan)
    reply = project.bash("sudo id")
    assert (reply.code, reply.out) == (1, "")
    assert reply.err.startswith("hookfw judged nothing (AttributeError: ")
    assert reply.err.endswith("Run `hookfw doctor`.\n") and reply.err.count("\n") == 1


def test_a_compile_that_crashes_leaves_the_last_good_plan(project, installed, tmp_path):
    packages = Repo(tmp_path / "packages")
    packages.write({"ruamel/__init__.py": "raise ImportError('half upgraded')"})
    broken = {"command": f"'{HOOKFW}' run", "env": {"PYTHONPATH": packages}}
    project.write(EDITED)
    reply = project.bash("sudo id", **broken)
    assert reply.decision == "deny"
    assert "half upgraded. The last good plan still holds." in reply.notice
    assert project.bash("rm -rf ~", **broken).silent  # told once, and the new hook is not on yet

    project.write(EDITED)  # saving the config tries again at once
    assert project.bash("rm -rf ~").decision == "deny"

    os.unlink(installed.plan_path)
    reply = project.bash("sudo id", session_id="s2", **broken)
    assert reply.decision is None and "No hook is running" in reply.notice


def test_a_compile_that_hangs_is_stopped_and_tried_again_later(project, installed, monkeypatch):
    monkeypatch.setattr(recompile, "COMPILE_SECONDS", 0.2)
    project.write(EDITED)
    with installed.lock():
        plan = current_plan(installed)
    assert [hook.id for hook in plan.hooks] == ["block-sudo"]
    assert "could not be compiled" in plan.problems[0]
    assert load_plan(installed.plan_path).is_fresh()
    later = time.time() + RETRY_SECONDS + 1
    monkeypatch.setattr(time, "time", lambda: later)
    assert not load_plan(installed.plan_path).is_fresh()


def fallen_back(project, monkeypatch, edits):
    """Return the plan that holds when the compile after these edits hangs."""
    monkeypatch.setattr(recompile, "COMPILE_SECONDS", 0.2)
    project.write(edits)
    installed = Project(str(project))
    with installed.lock():
        return current_plan(installed)


def test_the_last_good_plan_keeps_its_subfolders(project, monkeypatch):
    project.commit({".hookfw.yaml": CONFIG % "", "apps/a/.hookfw.yaml": "repos: []\n"})
    project.set_up("install")
    assert fallen_back(project, monkeypatch, EDITED).subfolders == ["apps/a"]


def test_it_runs_no_hook_of_a_custom_file_that_has_changed(project, monkeypatch):
    code = "from hookfw import hook\n" + "".join(
        f"@hook('{name}', events=['PreToolUse'])\ndef {name}(ctx): pass\n"
        for name in ("one", "two")
    )
    project.install("custom_hooks: my.py\n", {"my.py": code})
    plan = fallen_back(project, monkeypatch, {"my.py": code + "# edited\n"})
    assert [(hook.id, hook.is_unavailable) for hook in plan.hooks] == [("one", True), ("two", True)]
