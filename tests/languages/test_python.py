import contextlib
import json
import os
import signal
import subprocess

import pytest

from support.authoring import IMPORTS, eventually, has_ended, local, logged, manifest, python, using

FAILURES = {
    "1 / 0": "ZeroDivisionError: division by zero",
    "sys.exit(0)": "SystemExit: 0",
    "os._exit(0)": "exit code 0",
    "os._exit(2)": "exit code 2",
    "os.kill(os.getpid(), 9)": "signal 9",
    "raise KeyboardInterrupt": "KeyboardInterrupt",
    "raise ValueError('a\\nb\\x1b')": "ValueError: a b\\x1b",
    "return 'deny'": "returned 'deny', not a verdict",
    "return deny": "not a verdict",
    "return Verdict('halt')": "not a verdict",
    "return rewrite({'command': object()})": "not JSON data",
    "return rewrite('ls')": "a rewrite needs a dict",
    "return redact({})": "a redaction needs PostToolUse",
    "return input()": "EOFError",
    "import no_such_package": "No module named 'no_such_package'",
    "os.closerange(0, 100)": "no verdict",
}
HARMLESS = [
    'print(\'{"decision": "approve"}\')',
    "os.write(1, b'\\xff\\n'); os.system('echo stray')",
    "print('x' * 1_000_000)",
    "sys.stdout.close()",
    "sys.stdout = None",
    "ctx.tool_input['command'] = 'ls'; os.chdir('/'); sys.modules.clear(); sys.path.clear()",
    "if os.fork() == 0: return approve()",
]
LATER = """
def later(ctx):
    return deny("later") if ctx.tool_input["command"].endswith("!") else None
"""


def acting_out(project, bodies, **keys):
    """Hook `bad` runs body N for the command N; hook `later` denies a command that ends in !."""
    cases = "".join(f"    if case == {n}:\n        {body}\n" for n, body in enumerate(bodies))
    bad = f"def bad(ctx):\n    case = int(ctx.tool_input['command'].rstrip('!'))\n{cases}"
    config = local(python("bad", **keys), python("later"))
    project.install(config, {"hooks.py": IMPORTS + bad + LATER})


def test_a_failure_costs_that_hook_alone(project):
    acting_out(project, FAILURES)
    for number, cause in enumerate(FAILURES.values()):
        reply = project.bash(f"{number}")
        assert (reply.code, reply.decision, reply.err) == (0, None, ""), cause
        (line,) = reply.notice.splitlines()
        assert line.startswith("hookfw: local/bad failed: ") and cause in line
        assert project.bash(f"{number}!").reason == "Blocked by hookfw: later [local/later]"
    detail = logged("error")[0]["detail"]
    assert detail.startswith(f'Traceback (most recent call last):\n  File "{project}/hooks.py"')


def test_on_error_deny_turns_each_failure_into_a_deny(project):
    acting_out(project, FAILURES, on_error="deny")
    for number in range(len(FAILURES)):
        reply = project.bash(f"{number}")
        assert reply.decision == "deny" and reply.reason.endswith("[local/bad]")


def test_what_a_hook_does_to_its_process_stays_there(project):
    acting_out(project, HARMLESS)
    for number, body in enumerate(HARMLESS):
        assert project.bash(f"{number}").silent, body
        assert project.bash(f"{number}!").decision == "deny", body


@pytest.mark.parametrize(
    "body",
    [
        "while True: pass",
        "import re; re.match('(a+)+$', 'a' * 99 + 'b')",
        "import signal; signal.pthread_sigmask(0, signal.valid_signals()); time.sleep(99)",
    ],
)
def test_a_hook_that_never_ends_is_stopped(project, body):
    acting_out(project, [body], timeout=0.3)
    reply = project.bash("0!")
    assert reply.decision == "deny"
    assert reply.other_notices == "hookfw: local/bad failed: timed out after 0.3 s"


def test_a_timeout_also_ends_what_the_hook_started(project):
    acting_out(project, ["os.system('echo $$ > pid; exec sleep 99')"], timeout=2)
    assert "timed out" in project.bash("0").notice
    assert has_ended(project / "pid")


def test_a_child_that_is_left_running_holds_nothing_up(project):
    acting_out(project, ["os.system('sleep 99 & echo $! > pid')"])
    reply = project.bash("0!")
    os.kill(int((project / "pid").read_text()), signal.SIGKILL)  # raises if we had waited for it
    assert (reply.decision, reply.other_notices) == ("deny", "")


def test_a_hook_does_not_loop_on_after_dispatch_is_killed(project):
    body = "os.system(f'echo {os.getpid()} > new; mv new pid'); time.sleep(99)"
    acting_out(project, [body], timeout=2)
    event = {"hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": {"command": "0"}}
    argv = ["/bin/sh", "-c", project.entry_command()]
    with subprocess.Popen(argv, cwd=project.path, stdin=subprocess.PIPE) as dispatch:
        with contextlib.closing(dispatch.stdin):
            dispatch.stdin.write(json.dumps(event).encode())
        assert eventually((project / "pid").exists)
        dispatch.kill()
    assert has_ended(project / "pid")


def test_the_entry_leaves_room_for_every_hooks_timeout(project):
    config = local(python("a", timeout=900), python("b", timeout=700))
    project.run_install(config, {"hooks.py": "a = b = print"})
    (group,) = json.loads((project / ".claude/settings.json").read_text())["hooks"]["PreToolUse"]
    assert group["hooks"][0]["timeout"] > 1600


def test_each_source_has_its_own_modules(project, make_source):
    hook = {"id": "who", "language": "python", "entry": "policies/who.py:who"}
    code = """
        from dataclasses import dataclass
        import utils, secrets
        from . import utils as relative
        from shared.names import NAME
        from hookfw import instruct

        @dataclass
        class Words:
            text: "str"

        async def who(ctx):
            import utils as late
            return instruct(Words(utils.N + relative.N + late.N + secrets.N + NAME).text)
    """
    sources = [
        make_source(
            manifest(hook)
            | {"policies/who.py": code, "shared/names.py": f"NAME = {name!r}"}
            | {f"policies/{file}.py": f"N = {name!r}" for file in ("utils", "secrets")},
            name,
        )
        for name in "ab"
    ]
    project.install(using(*sources), {"utils.py": "N = 'project'"})
    assert project.bash("ls").context.split() == ["aaaaa", "bbbbb"]


def test_a_projects_own_modules_do_not_replace_the_standard_ones(project):
    code = IMPORTS + "import json\ndef dump(ctx): return deny(json.dumps([1]))"
    project.install(local(python("dump")), {"hooks.py": code, "json.py": "raise SystemExit"})
    assert "[1]" in project.bash("ls").reason


def test_packages_installed_with_hookfw_can_be_imported(project):
    code = IMPORTS + "import click\ndef plain(ctx): return deny(click.unstyle('\\x1b[1mno'))"
    project.install(local(python("plain")), {"hooks.py": code})
    assert project.bash("ls").reason == "Blocked by hookfw: no [local/plain]"


def test_a_hook_after_a_denial_is_not_even_loaded(project):
    files = {
        "hooks.py": IMPORTS + LATER,
        "last.py": "open('loaded', 'w').close()\ndef last(ctx):\n    pass\n",
    }
    project.install(local(python("later"), python("last", entry="last.py:last")), files)
    (project / "loaded").unlink(missing_ok=True)
    assert project.bash("ls !").decision == "deny" and not (project / "loaded").exists()
    assert project.bash("ls").silent and (project / "loaded").exists()


def test_a_rewritten_call_is_judged_again(project):
    code = """
def guard(ctx):
    return deny("no") if any(c.matches("rm") for c in ctx.commands) else None
def expand(ctx):
    return rewrite({"command": {"ll": "ls -l", "tidy": "rm x"}[ctx.tool_input["command"]]})
"""
    project.install(local(python("guard"), python("expand")), {"hooks.py": IMPORTS + code})
    reply = project.bash("ll")
    assert (reply.decision, reply.specific["updatedInput"]) == (None, {"command": "ls -l"})
    assert project.bash("tidy").reason.endswith("[local/guard]")


def test_redactions_add_up(project):
    code = """
def hide(ctx):
    stdout = ctx.tool_response["stdout"].replace(ctx.params["word"], "*")
    return redact({**ctx.tool_response, "stdout": stdout})
one = two = hide
"""
    hooks = [
        python(
            name, events=["PostToolUse"], parameters={"word": {"type": "string", "default": name}}
        )
        for name in ("one", "two")
    ]
    project.install(local(*hooks), {"hooks.py": IMPORTS + code})
    response = {"stdout": "one two three", "stderr": ""}
    reply = project.bash("ls", event="PostToolUse", tool_response=response)
    assert reply.specific["updatedToolOutput"] == {"stdout": "* * three", "stderr": ""}
