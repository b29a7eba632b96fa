"""keep-copies as an agent meets it: through the entries in its settings file."""

import json
import os
import shutil
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import hookfw
from hookfw.base import places
from support import other_hosts, real_codex, real_gemini
from support.real_claude import bash
from support.scratch import run
from support.undoing import files_in, shell, undo
from support.workflow import turn_on

CONFIG = """
hosts: [claude, codex, gemini]
repos:
  - repo: builtin
    hooks: [{id: keep-copies}]
  - repo: local
    hooks:
      - {id: no-make, language: rule, when: {command: make}, then: deny, message: Not now.}
"""
LINE = "destroyed uncommitted content in notes.md. `hookfw undo` restores it"


@pytest.fixture
def copies(home):
    return home / ".local/state/hookfw/copies/1"


def test_every_host_keeps_copies_and_tells_both_user_and_model(project, copies):
    project.install(CONFIG)
    assert project.bash("make").decision == "deny" and not copies.exists()
    call = {"tool_input": {"command": "./tidy"}}

    def claude(tool):
        return lambda event: project.send(event, tool_name=tool, tool_use_id="t1", **call)

    def other(host):
        return lambda recording: other_hosts.send(project, host, recording, **call)

    for send, before, after in (
        (claude("Bash"), "PreToolUse", "PostToolUseFailure"),
        (claude("PowerShell"), "PreToolUse", "PostToolUse"),
        (other("codex"), "PreToolUse.Bash", "PostToolUse.Bash"),
        (other("gemini"), "BeforeTool.run_shell_command", "AfterTool.run_shell_command"),
    ):
        project.write({"notes.md": before})
        assert send(before).silent
        (project / "notes.md").unlink()
        reply = send(after)
        assert LINE in reply.notice and LINE in reply.context
        assert "Restored notes.md" in undo(project)
        assert (project / "notes.md").read_text() == before


def test_a_full_disk_a_kill_and_parallel_calls(project, copies):
    turn_on(project, "keep-copies")
    project.write({f"data/{number}": os.urandom(400_000) for number in range(60)})
    before, repository = files_in(project), files_in(project / ".git")
    entry = project.entry_command()
    reply = project.bash("./a", command=f"ulimit -f 100; {entry}")  # writes fail as on a full disk
    assert reply.code == 0 and not reply.decision and "no copy is kept of data/" in reply.notice

    event = {"hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": {"command": "./b"}}
    options = {"cwd": project.path, "stdin": subprocess.PIPE, "start_new_session": True}
    with subprocess.Popen(["sh", "-c", entry], **options) as process:
        process.stdin.write(json.dumps(event).encode())
        process.stdin.close()
        while process.poll() is None and not os.listdir(copies / "contents"):
            time.sleep(0.001)
        if process.returncode is None:
            os.killpg(process.pid, signal.SIGKILL)

    def send(event):
        with ThreadPoolExecutor() as pool:
            return list(pool.map(lambda n: project.bash("./c", event=event, tool_use_id=n), "123"))

    assert all(reply.silent for reply in send("PreToolUse"))
    shutil.rmtree(project / "data")
    assert all("and 55 more" in reply.notice for reply in send("PostToolUse"))
    project.hookfw("undo")
    assert files_in(project) == before and files_in(project / ".git") == repository


def test_gc_drops_what_has_expired_and_clean_leaves_all(project, copies):
    for name in ("old", "new"):
        project.write({name: name})
        shell(project, f"rm {name}")
    _, old = undo(project, "--list", "--json")
    os.utime(copies / "calls" / old["id"], (0, time.time() - 15 * 86_400))
    project.hookfw("clean")
    assert len(undo(project, "--list", "--json")) == 2
    assert project.hookfw("gc", "--json").json["copies"] == 1
    assert [path.read_text() for path in copies.glob("contents/*")] == ["new"]
    assert "Restored new" in undo(project)


def test_with_nothing_new_it_imports_nothing_heavy(project):
    turn_on(project, "keep-copies").write({"notes.md": "notes\n"})
    time.sleep(0.05)
    shell(project, "make")
    script = (
        f"import sys; sys.path.append({str(Path(hookfw.__file__).parents[1])!r}); import os;"
        "before = set(sys.modules); from hookfw.runtime.dispatch import dispatch;"
        "dispatch('claude'); print(*set(sys.modules) - before)"
    )
    for name in ("PreToolUse", "PostToolUse"):
        event = {"hook_event_name": name, "tool_name": "Bash", "tool_input": {"command": "make"}}
        argv = [sys.executable, "-I", "-S", "-c", script]
        imported = run(argv, project.path, json.dumps(event)).out.split()
        assert "hookfw.copies.recording" in imported
        others = {name for name in imported if not name.startswith("hookfw")}
        assert others <= {"_json", "__future__", "gc", "select", "fcntl"}


@pytest.mark.client
def test_claude_code_destroys_work_and_undo_brings_it_back(project, claude):
    project.set_up("init", "--no-input", "--install")
    project.commit({"tidy.sh": "rm notes.md README.md\nexit $1\n"})
    for code in (0, 1):
        project.write({"notes.md": f"draft {code}\n"})
        before = files_in(project)
        result = claude(
            project, [bash(f"sh tidy.sh {code}"), bash("sh -n tidy.sh")], allow=["Bash"]
        )
        assert result["calls"][0]["is_error"] == bool(code) and not (project / "notes.md").exists()
        assert LINE in json.dumps(result["requests"][-1]["messages"])
        project.hookfw("undo")
        assert files_in(project) == before


@pytest.mark.client
@pytest.mark.parametrize("client", [real_codex, real_gemini], ids=["codex", "gemini"])
def test_the_other_clients_calls_are_undone_even_when_rewritten(project, client):
    files = {"mine.py": other_hosts.VERDICTS, "notes.md": "notes"}
    project.install(f"custom_hooks: mine.py{CONFIG}", files)
    if client is real_codex:
        client.approve(project)
    session = client.run(project, [client.shell("rm notes.md; exit 3"), client.shell("touch old")])
    assert session.model_saw(LINE) and (project / "new").exists()
    assert "Restored notes.md" in undo(project)
    assert not list(Path(places.state_dir()).glob("copies/1/running/*"))
