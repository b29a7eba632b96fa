import json

import pytest

from support.authoring import eventually, has_ended, using
from support.real_claude import bash

GUARD = """
    #!/bin/sh
    grep -q forbidden || exit 0
    cat "$CLAUDE_PLUGIN_ROOT/reason" >&2
    exit 2
"""


def group(command, matcher="", **keys):
    return {"matcher": matcher, "hooks": [{"type": "command", "command": command, **keys}]}


def plugin(**events):
    files = {"scripts/guard.sh": GUARD, "reason": "The plugin says no."}
    return {"hooks/hooks.json": json.dumps({"hooks": events}), **files}


def saying(word, matcher="", **keys):
    return group(f"""echo '{{"systemMessage": "{word}"}}'""", matcher, **keys)


@pytest.mark.parametrize(
    "handler",
    [
        group('"${CLAUDE_PLUGIN_ROOT}"/scripts/guard.sh', "Bash"),
        group("sh", "Bash", args=["${CLAUDE_PLUGIN_ROOT}/scripts/guard.sh"]),
    ],
)
def test_a_plugin_in_a_subdir_is_pinned_and_run(project, make_source, home, monkeypatch, handler):
    monkeypatch.setenv("XDG_CACHE_HOME", str(home / "it's $a cache"))
    source = make_source({f"a/b/{k}": text for k, text in plugin(PreToolUse=[handler]).items()})
    project.install(using(source, subdir="a/b"))
    assert source.git("rev-parse", "HEAD") in (project / ".hookfw.lock").read_text()
    reason = "Blocked by hookfw: The plugin says no. [policies/pre-tool-use-guard]"
    assert project.bash("echo forbidden").reason == reason
    assert project.bash("ls").silent
    (entry,) = json.loads((project / ".claude/settings.json").read_text())["hooks"]["PreToolUse"]
    assert "Bash" in entry["matcher"] and entry["hooks"][0]["timeout"] > 600


def test_a_marketplace_says_where_its_plugins_are(project, make_source):
    source = make_source({f"plugins/a/{k}": text for k, text in plugin(Stop=[saying("a")]).items()})
    assert "has hooks: plugins/a." in project.hookfw("add", source, code=1).err
    assert "stop-echo" in project.hookfw("add", source, "--subdir", "plugins/a").out


def test_matchers_mean_what_they_do_to_the_host(project, make_source):
    before = [
        saying("exact", "Edit, Write"),
        saying("regex", "Edit|Bas."),
        saying("server", "mcp__demo"),
        saying("tools", "mcp__demo__.*"),
        saying("task", "Task"),
        saying("git", "Bash", **{"if": "Bash(git *)"}),
        saying("ts", "Write", **{"if": "Write(*.ts)"}),
        saying("once", "Read"),
        saying("once", "Read|Grep"),
    ]
    events = {"SessionStart": [saying("resumed", "resume")], "Stop": [saying("stop", "ignored")]}
    project.install(using(make_source(plugin(PreToolUse=before, **events))))
    for tool, tool_input, fired in [
        ("Edit", {"file_path": "a", "old_string": "a", "new_string": "b"}, "exact regex"),
        ("NotebookEdit", {"notebook_path": "a", "new_source": ""}, "regex"),
        ("mcp__demo__echo", {}, "tools"),
        ("Agent", {}, "task"),
        ("Bash", {"command": "cd a && X=1 git status"}, "regex git"),
        ("Bash", {"command": "echo git status"}, "regex"),
        ("Write", {"file_path": str(project / "a/b.ts"), "content": ""}, "exact ts"),
        ("Write", {"file_path": str(project / "a/b.js"), "content": ""}, "exact"),
        ("Read", {}, "once"),  # what it needs of the input is a plugin's own affair
        ("Grep", {"pattern": "a"}, "once"),
    ]:
        assert project.tool(tool, tool_input).other_notices.split() == fired.split(), tool
    assert project.send("SessionStart", source="resume").notice == "resumed"
    assert project.send("SessionStart", source="startup").silent
    assert project.send("Stop").notice == "stop"


def test_timeouts_and_failing_closed_are_honoured(project, make_source):
    slow = [group("sleep 99", "Bash", timeout=0.2), group("false", "Read", onFailure="block")]
    project.install(using(make_source(plugin(PreToolUse=slow))))
    reply = project.bash("ls")
    assert reply.decision is None and "timed out after 0.2 s" in reply.notice
    assert project.tool("Read", {}).decision == "deny"


def test_an_async_handler_holds_nothing_up_and_still_ends(project, make_source):
    work = 'cat > event; touch "$CLAUDE_PLUGIN_DATA/a" && echo $$ > new; mv new pid; exec sleep 99'
    source = make_source(plugin(Stop=[group(work, timeout=2, **{"async": True})]))
    project.install(using(source))
    assert project.send("Stop").silent
    assert eventually((project / "pid").exists) and has_ended(project / "pid")
    assert json.loads((project / "event").read_text())["hook_event_name"] == "Stop"


def test_what_cannot_run_is_named_at_install(project, make_source):
    events = {"Stop": [{"hooks": [{"type": "agent"}]}], "WorktreeCreate": [group("true")]}
    warnings = project.run_install(
        using(make_source(plugin(SessionStart=[saying("hi")], **events)))
    ).err
    assert "its type is `agent`" in warnings and "`WorktreeCreate` hooks cannot run" in warnings
    assert project.send("SessionStart").notice == "hi"


def test_a_chosen_hook_outlives_a_release(project, make_source):
    guard = "${CLAUDE_PLUGIN_ROOT}/scripts/guard.sh"
    source = make_source(plugin(PreToolUse=[group(guard, "Bash")]))
    project.install(using(source, hooks=[{"id": "pre-tool-use-guard"}]))
    later = [
        group("exit 2"),
        group(f"sh {guard} --new", "Read"),
        group(f"sh {guard} --new", "Bash"),
    ]
    source.commit(plugin(PreToolUse=later), "v2.0.0")
    project.hookfw("autoupdate")
    assert project.bash("ls").decision is None
    assert project.tool("Read", {"file_path": "forbidden"}).decision == "deny"


@pytest.mark.client
def test_a_plugin_blocks_a_call_in_the_real_client(project, make_source, claude):
    guard = group("${CLAUDE_PLUGIN_ROOT}/scripts/guard.sh", "Bash")
    project.install(using(make_source(plugin(PreToolUse=[guard]))))
    result = claude(project, [bash("touch forbidden"), bash("touch fine")], allow=["Bash"])
    assert "Blocked by hookfw: The plugin says no." in result["calls"][0]["content"]
    assert (project / "fine").exists() and not (project / "forbidden").exists()
