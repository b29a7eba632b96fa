"""Which project an event is about, and whose code may run."""

import shutil

import pytest

from support.scratch import Repo

CONFIG = """
    custom_hooks: mine.py
    repos:
      - repo: builtin
        hooks: [{id: block-sudo}]
      - repo: local
        hooks: [{id: mark, language: system, entry: 'touch "$HOME/ran"'}]
"""
MINE = """
    import os, hookfw
    open(os.path.expanduser("~/ran"), "w").close()
    hookfw.hook("idle")(lambda ctx: None)
"""


@pytest.fixture
def installed(project, home):
    project.install(CONFIG, {"mine.py": MINE})
    project.commit({"src/deep/file": ""})
    (home / "ran").unlink()
    return project


def clone(project, path):
    project.git("clone", "-q", str(project), str(path))
    return Repo(path)


def test_a_fresh_clone_runs_nothing_and_says_so(installed, home, tmp_path):
    fresh = clone(installed, tmp_path / "fresh")
    assert "hookfw install" in fresh.send("SessionStart").notice
    reply = fresh.bash("sudo id")
    assert reply.decision is None and "hookfw install" in reply.notice
    assert not (home / "ran").exists()
    fresh.hookfw("install")
    assert fresh.bash("sudo id").decision == "deny"


def test_a_fresh_clone_that_fails_closed_refuses_guarded_calls(project, home, tmp_path):
    project.install("on_error: deny\nrepos: [{repo: builtin, hooks: [{id: block-sudo}]}]")
    project.commit()
    fresh = clone(project, tmp_path / "fresh")
    assert "hookfw install" in fresh.bash("ls").reason
    assert fresh.tool("Read", {"file_path": "README.md"}).decision is None


def test_a_user_entry_runs_the_users_hooks_and_not_the_clones(installed, home, tmp_path):
    user_config = "repos: [{repo: builtin, hooks: [{id: block-rm-rf}]}]"
    Repo(home).write({".config/hookfw/config.yaml": user_config})
    fresh = clone(installed, tmp_path / "fresh")
    fresh.hookfw("install", "--scope", "user")
    assert fresh.bash("rm -rf ~").decision == "deny" and fresh.bash("sudo id").decision is None
    assert not (home / "ran").exists()


def test_another_clone_at_the_same_path_is_not_trusted(installed, home, tmp_path):
    other = clone(installed, tmp_path / "other")
    shutil.rmtree(installed.path)
    other.path.rename(installed.path)
    assert "hookfw install" in installed.bash("ls").notice and not (home / "ran").exists()


def test_a_git_file_cannot_borrow_a_clones_trust(installed, home, tmp_path):
    unpacked = clone(installed, tmp_path / "unpacked")
    shutil.rmtree(unpacked / ".git")
    unpacked.write({".git": f"gitdir: {installed}/.git\n"})
    assert "hookfw install" in unpacked.bash("ls").notice and not (home / "ran").exists()


def test_a_renamed_project_asks_for_install(installed, tmp_path):
    renamed = Repo(installed.path.rename(tmp_path / "renamed"))
    assert "hookfw install" in renamed.bash("sudo id").notice
    renamed.hookfw("install")
    assert renamed.bash("sudo id").decision == "deny"


def test_guards_hold_after_cd_and_from_a_subdirectory(installed, tmp_path):
    elsewhere = Repo.create(tmp_path / "elsewhere", {".hookfw.yaml": "repos: []"})
    assert installed.bash("sudo id", cwd=str(elsewhere)).decision == "deny"
    deep = Repo(installed / "src/deep")
    assert deep.bash("sudo id", command=installed.entry_command()).decision == "deny"


def test_a_linked_worktree_shares_the_receipt_and_has_its_own_config(installed, tmp_path):
    installed.git("worktree", "add", "-q", str(tmp_path / "linked"))
    linked = Repo(tmp_path / "linked")
    reply = linked.bash("sudo id")
    assert (reply.decision, reply.other_notices) == ("deny", "")
    linked.write({".hookfw.yaml": "repos: [{repo: builtin, hooks: [{id: block-rm-rf}]}]"})
    assert linked.bash("rm -rf ~").decision == "deny"
    assert installed.bash("rm -rf ~").decision is None


def test_the_search_for_a_config_ends_at_the_git_root(installed):
    inner = Repo.create(installed / "vendor", {"file": ""})
    assert inner.bash("sudo id", command=installed.entry_command()).silent


def test_a_local_config_in_a_subfolder_cannot_turn_off_the_project(project):
    project.install("repos: [{repo: builtin, hooks: [{id: block-sudo}]}]")
    project.write({"api/.hookfw.local.yaml": "repos: []"})
    api, command = Repo(project / "api"), project.entry_command()
    assert api.bash("sudo id", command=command).decision == "deny"
    told = f"{api}/.hookfw.local.yaml is not read. Move it to {project}"
    assert told in api.send("SessionStart", command=command).notice
    assert told in api.hookfw("list").err


def test_a_folder_outside_git_works(tmp_path):
    folder = Repo(tmp_path / "plain")
    folder.install("repos: [{repo: builtin, hooks: [{id: block-sudo}]}]", {"src/file": ""})
    assert folder.bash("sudo id").decision == "deny"
    below = Repo(folder / "src")
    assert below.bash("sudo id", command=folder.entry_command()).decision == "deny"
