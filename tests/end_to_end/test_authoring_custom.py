import json

import pytest

from support import packages
from support.authoring import local, system
from support.scratch import Repo
from support.transcripts import record

SUDO = "repos: [{repo: builtin, hooks: [{id: block-sudo}]}]\n"
HOOKS = """
    import asyncio
    from hookfw import deny, hook, instruct
    from words import WORD

    print("Loading.")

    @hook("no-word", tools=["Bash"])
    def no_word(ctx):
        return deny(WORD) if WORD in ctx.tool_input["command"] else None

    @hook("greet", events=["UserPromptSubmit"])
    async def greet(ctx):
        await asyncio.sleep(0)
        return instruct(ctx.payload["prompt"].upper())
"""
FILES = {"my hooks/all.py": HOOKS, "my hooks/words.py": "WORD = 'one'"}


@pytest.fixture
def installed(project):
    project.write({".hookfw.yaml": SUDO, **FILES})
    Repo(project / "my hooks").hookfw("install", "--custom-hooks", "all.py")
    return project


def test_custom_hooks_are_set_run_last_and_cleared(installed):
    assert "custom_hooks: my hooks/all.py\n" in (installed / ".hookfw.yaml").read_text()
    assert installed.bash("echo one").reason == "Blocked by hookfw: one [custom/no-word]"
    assert installed.bash("sudo echo one").reason.endswith("[builtin/block-sudo]")
    assert installed.send("UserPromptSubmit", prompt="hi").context == "HI"
    assert installed.bash("ls").silent
    assert "custom/greet" in installed.hookfw("list").out.partition("Custom hooks")[2]
    assert not (installed / "my hooks/__pycache__").exists()

    installed.hookfw("install", "--remove-custom-hooks")
    assert (installed / ".hookfw.yaml").read_text() == SUDO
    assert installed.bash("echo one").silent


def test_an_edit_counts_from_the_next_event(installed):
    installed.write({"my hooks/words.py": "WORD = 'two'"})
    assert installed.bash("echo two").decision == "deny"
    added = "\n    @hook('stay', events=['Stop'])\n    def stay(ctx): return deny('Go on.')\n"
    installed.write({"my hooks/all.py": HOOKS + added})
    assert "now on: custom/stay" in installed.bash("ls").notice
    assert "Stop" in json.loads((installed / ".claude/settings.local.json").read_text())["hooks"]
    assert installed.send("Stop").decision == "block"


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("all.py", None, "file is missing"),
        ("all.py", "\ndef (", "SyntaxError"),
        ("all.py", "import os; os._exit(3)", "exit code 3"),
        ("words.py", "1 / 0", "words.py:1"),
        ("words.py", None, "No module named 'words'"),
    ],
)
def test_a_file_that_does_not_load_costs_only_its_hooks(installed, name, text, cause):
    (installed / "my hooks" / name).unlink()
    installed.write({f"my hooks/{name}": text} if text else {})
    reply = installed.bash("ls")
    line = reply.notice.splitlines()[-1]
    assert reply.decision is None
    assert cause in line and "Not running: custom/no-word, custom/greet." in line
    later = installed.bash("sudo ls")
    assert (later.decision, later.other_notices) == ("deny", "")
    assert cause in installed.hookfw("list", code=None).out
    installed.write({f"my hooks/{name}": FILES[f"my hooks/{name}"]})
    assert installed.bash("echo one").decision == "deny"


def test_a_broken_file_fails_closed_only_where_its_hooks_ran(project):
    project.install("on_error: deny\ncustom_hooks: my hooks/all.py\n", FILES)
    for broken in ("def (", "def (("):
        project.write({"my hooks/all.py": broken})
        assert "SyntaxError" in project.bash("ls").reason
        assert project.tool("Read", {"file_path": "my hooks/all.py"}).decision is None


@pytest.mark.parametrize(
    ("lines", "complaint"),
    [
        ("@hook\ndef a(ctx): ...", "h.py:2: The custom hooks file does not load: TypeError: @hook"),
        ("@hook('a', events=['Stpo'])\ndef a(ctx): ...", "Did you mean `Stop`?"),
        ("@hook('a/b')\ndef a(ctx): ...", "h.py:2: The name `a/b` takes letters"),
        ("@hook('a')\ndef a(ctx): ...\n@hook('a')\ndef b(ctx): ...", "h.py:4: Two hooks"),
        ("@hook('a', side_efects=True)\ndef a(ctx): ...", "Did you mean `side_effects`?"),
        ("def a(ctx): ...", "has no hooks"),
    ],
)
def test_a_mistake_is_named_at_install(project, lines, complaint):
    project.write({"h.py": f"from hookfw import hook\n{lines}"})
    assert complaint in project.hookfw("install", "--custom-hooks", "h.py", code=1).err


def test_the_decorator_takes_a_manifests_keys(project, home):
    code = f"""
        from hookfw import deny, hook

        @hook(
            "greet", tools=["Bash"], paths=["*.txt"], mode="ask", on_error="deny", timeout=20,
            description="Waves 👋\\x7f", aliases=["hello"], side_effects=True, observer=False,
            parameters={{"to": {{"type": "string", "default": "you"}}}},
            additional_dependencies=["./{packages.WHEEL}"],
            examples=[{{"bash": "wc a.txt", "expect": "ask"}}, {{"bash": "ls", "expect": "allow"}}],
        )
        def greet(ctx):
            from greeting import WORD
            return deny(WORD + ctx.params["to"])
    """
    project.install("custom_hooks: h.py", {"h.py": code, packages.WHEEL: packages.wheel("Hi ")})
    reply = project.bash("cat a.txt")
    assert (reply.decision, reply.reason) == ("ask", "hookfw: Hi you [custom/greet]")
    assert "2 passed, 0 failed" in project.hookfw("test").out
    record(home, project, ["cat a.txt"])
    assert "Skipped (effects; see --include): custom/greet" in project.hookfw("replay").out


def test_the_first_scope_with_custom_hooks_wins(project, home):
    code = "from hookfw import *\nhook('who')(lambda ctx: instruct({!r}))"
    (home / "mine.py").write_text(code.format("user"))
    project.hookfw("install", "--scope", "user", "--custom-hooks", home / "mine.py")
    command = project.entry_command(home / ".claude/settings.json")
    assert project.bash("ls", command=command).context == "user"
    project.install(
        local(system("quiet", "true"), custom_hooks="ours.py"), {"ours.py": code.format("project")}
    )
    assert project.bash("ls").context == "project"
