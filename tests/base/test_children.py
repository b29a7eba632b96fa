"""Running programs: their input, their deadline, and what they leave behind."""

import os

import pytest

from hookfw.base.children import run, run_contained
from hookfw.base.git import ask_git


def sh(script, **options):
    return run(["/bin/sh", "-c", script], **{"seconds": 20, **options})


def test_a_program_gets_its_input_folder_and_variables(tmp_path):
    feed = os.urandom(3 << 20)
    done = sh('cat; echo "$A $(pwd -P)" >&2; exit 3', cwd=str(tmp_path), env={"A": "a"}, feed=feed)
    assert (done.exit_code, done.stdout) == (3, feed)
    assert done.stderr.decode() == f"a {tmp_path.resolve()}\n"
    assert sh("test -p /dev/stdin").exit_code == 1  # some tools would read a pipe, not the files


def test_a_program_that_cannot_start_raises(tmp_path):
    with pytest.raises(FileNotFoundError):
        run([str(tmp_path / "missing")], seconds=20)
    with pytest.raises(FileNotFoundError):
        run_contained(["true"], str(tmp_path / "missing"), os.environ, 100)
    assert sh("exit 127").exit_code == 127


def test_a_late_program_is_killed():
    done = sh("sleep 60", seconds=0.1)
    assert (done.exit_code, done.failure) == (-9, "timed out after 0.1 s")


def test_git_is_asked_about_the_folder_whatever_the_variables_say(project, monkeypatch):
    project.write({"new.txt": ""})
    monkeypatch.setenv("GIT_DIR", "/nowhere")
    assert "?? new.txt\n" in ask_git(str(project), "status", "--porcelain")
    assert ask_git(str(project), "rev-parse", "--verify", "no-such-branch") is None
