import json
import shutil

import pytest

from support.authoring import IMPORTS, has_ended, local, manifest, python, specific, system, using

needs_node = pytest.mark.skipif(not shutil.which("node"), reason="node is not installed")


def meets(me, other):
    """Gets past this only if the other one is running too."""
    return f"touch {me}; until [ -e {other} ]; do sleep 0.02; done; "


def test_a_program_gets_the_hosts_event_and_environment(project, make_source):
    parameters = {"words": {"type": "string[]", "default": []}}
    hook = {"id": "spy", "language": "script", "entry": "a b.sh", "parameters": parameters}
    script = """
        #!/bin/sh
        cat > event
        printf '%s\\n' "$CLAUDE_PROJECT_DIR" "$INHERITED" "$HOOKFW_PARAMS" > seen
        ls "$HOOKFW_SOURCE" >> seen
    """
    source = make_source(manifest(hook) | {"a b.sh": script})
    uses = [{"id": "spy", "params": {"words": ["$(x)", "é"]}}]
    project.install(using(source, hooks=uses), {"sub/keep": ""})
    fields = {"cwd": str(project / "sub"), "new_field": [1.5, None], "big": "é" * 500_000}
    assert project.bash("ls", env={"INHERITED": "yes"}, **fields).silent
    event = json.loads((project / "sub/event").read_bytes())
    assert event.items() >= {**fields, "tool_input": {"command": "ls"}}.items()
    seen = (project / "sub/seen").read_text().splitlines()
    assert seen == [str(project), "yes", '{"words":["$(x)","é"]}', "a b.sh"]


def test_replies_reach_the_host(project):
    events = ["PreToolUse", "UserPromptSubmit", "Stop", "PermissionRequest"]
    project.install(
        local(system("say", 'printf %s "$OUT"; echo why >&2; exit $CODE', events=events))
    )

    def reply(event, out="", code=0, **fields):
        return project.send(event, env={"OUT": out, "CODE": code}, **fields)

    assert reply("PreToolUse", "chatter").silent
    assert reply("PreToolUse", code=2).reason == "Blocked by hookfw: why [local/say]"
    assert reply("PreToolUse", code=1).json == {
        "systemMessage": "hookfw: local/say failed: why (exit code 1)"
    }
    for word in ("allow", "ask", "defer", "deny"):
        assert reply("PreToolUse", specific(permissionDecision=word)).decision == word
    halt = {"continue": False, "stopReason": "Enough."}
    assert reply("PreToolUse", json.dumps(halt)).json == halt
    assert reply("UserPromptSubmit", "It is Friday.").context == "It is Friday."
    assert reply("Stop", code=2, stop_hook_active=True).decision == "block"
    dialog = {"behavior": "allow", "updatedPermissions": []}
    answer = reply("PermissionRequest", specific("PermissionRequest", decision=dialog))
    assert answer.specific["decision"] == dialog


@pytest.mark.parametrize(
    ("name", "saved"),
    [
        ("a.sh", b"#!/bin/sh\r\nif true; then\r\n  echo no >&2\r\nfi\r\nexit 2\r\n"),
        ("a.sh", b"\xef\xbb\xbf#!/usr/bin/env bash\n[[ -f $0 ]] && echo no >&2; exit 2\n"),
        ("a", b"echo no >&2; exit 2"),
        ("a.py", b"import sys\r\nprint('no', file=sys.stderr); sys.exit(2)\r\n"),
    ],
)
def test_a_script_runs_however_it_was_saved(project, name, saved):
    project.install(local({"id": "a", "language": "script", "entry": name}), {name: saved})
    (project / name).chmod(0o644)
    assert project.bash("ls").reason == "Blocked by hookfw: no [local/a]"


@needs_node
def test_a_node_crash_is_named_by_its_error(project):
    hook = {"id": "a", "language": "node", "entry": "a.mjs"}
    project.install(local(hook), {"a.mjs": "throw new TypeError('oops')"})
    assert project.bash("ls").notice == "hookfw: local/a failed: TypeError: oops (exit code 1)"


def test_bad_programs_harm_no_other(project):
    bad = [
        system("missing", "no-such-program"),
        system("killed", "kill -9 $$"),
        system("slow", f"echo '{specific(permissionDecision='ask')}'; sleep 99", timeout=0.3),
        {"id": "no-interpreter", "language": "script", "entry": "a"},
    ]
    config = local(*bad, system("deaf", "exec 0<&-"), system("last", "exit 2"))
    project.install(config, {"a": "#!/no/such/program\n"})
    reply = project.bash("x" * 200_000)
    assert reply.reason.endswith("[local/last]")
    named = [line.split()[1] for line in reply.other_notices.splitlines()]
    assert named == [f"local/{hook['id']}" for hook in bad]


def test_exit_code_2_where_nothing_can_be_blocked_ends_no_run(project):
    events = ["SessionStart"]
    project.install(
        local(system("a", "exit 2", events=events), system("b", "echo hi", events=events))
    )
    reply = project.send("SessionStart")
    assert (reply.code, reply.context) == (0, "hi")
    assert "local/a failed" in reply.notice


def test_programs_run_together_and_the_first_in_order_decides(project):
    first = system("first", meets("a", "b") + "sleep 0.2; echo slow >&2; exit 2")
    second = system("second", meets("b", "a") + "echo quick >&2; exit 2")
    project.install(local(first, python("between"), second), {"hooks.py": "between = print"})
    assert project.bash("ls").reason == "Blocked by hookfw: slow [local/first]"


def test_a_program_is_fed_while_a_python_hook_runs(project):
    code = IMPORTS + "def wait(ctx):\n    while not os.path.exists('fed'): time.sleep(0.02)"
    hooks = [system("a", "true"), python("wait"), system("b", "cat >/dev/null; touch fed")]
    project.install(local(*hooks), {"hooks.py": code})
    assert project.tool("Write", {"file_path": "a", "content": "x" * 1_000_000}).silent


def test_instructions_keep_their_order_and_ask_beats_approve(project):
    def saying(name, decision, delay=0):
        reply = specific(permissionDecision=decision, additionalContext=name)
        return system(name, f"sleep {delay}; echo '{reply}'")

    project.install(local(saying("a", "allow", 0.2), saying("b", "ask", 0.1), saying("c", "allow")))
    reply = project.bash("ls")
    assert (reply.decision, reply.context.split()) == ("ask", ["a", "b", "c"])


def test_a_deny_stops_later_programs_but_not_observers(project):
    hooks = [
        system("guard", meets("a", "pid") + "exit 2"),
        system("slow", "echo $$ > new; mv new pid; exec sleep 99", timeout=99),
        system("acts", "touch acted", side_effects=True),
        system("watches", "touch watched", observer=True),
    ]
    project.install(local(*hooks))
    reply = project.bash("ls")
    assert (reply.decision, reply.other_notices) == ("deny", "")
    assert has_ended(project / "pid")
    assert (project / "watched").exists() and not (project / "acted").exists()


def test_a_formatter_is_not_killed_halfway_by_a_linters_deny(project):
    events = ["PostToolUse"]
    formatter = system("format", meets("b", "a") + "sleep 0.2; touch done", events=events)
    project.install(local(system("lint", meets("a", "b") + "exit 2", events=events), formatter))
    assert project.bash("ls", event="PostToolUse").decision == "block"
    assert (project / "done").exists()


def test_a_program_that_started_early_still_judges_the_rewritten_call(project):
    change = specific(permissionDecision="allow", updatedInput={"command": "danger"})
    hooks = [system("change", f"echo '{change}'"), system("guard", "! grep -q danger || exit 2")]
    project.install(local(*hooks))
    assert project.bash("safe").reason.endswith("[local/guard]")
