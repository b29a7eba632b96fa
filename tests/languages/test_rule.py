import pytest

from hookfw.authoring.sample_runs import try_event
from hookfw.compile.defined_hooks import hooks_in_config
from support.authoring import local


def rule(when, then="deny", **keys):
    return {"id": "rule", "language": "rule", "when": when, "then": then, "message": "No.", **keys}


def bash(command):
    return {"tool_name": "Bash", "tool_input": {"command": command}}


def write(path, content=""):
    return {"tool_name": "Write", "tool_input": {"file_path": path, "content": content}}


@pytest.mark.parametrize(
    ("when", "holds", "does_not"),
    [
        (
            {"command": ["terraform destroy", "kubectl delete * prod"]},
            [bash("cd a && sudo terraform -chdir=b destroy"), bash("kubectl delete ns prod")],
            [bash("echo terraform destroy"), bash("kubectl delete ns dev")],
        ),
        (
            {"path": "migrations/**"},
            [write("migrations/a/1.sql"), bash("cat migrations/1"), bash("cd migrations; rm 1")],
            [write("docs/migrations/1.sql"), bash("echo migrations/1")],
        ),
        (
            {"path": "*.py", "content": r"^import pdb"},
            [write("a/b.py", "x\nimport pdb"), bash("echo 'import pdb' >> a.py")],
            [write("a.md", "import pdb"), bash("echo 'import pdb' > a.md; echo x > a.py")],
        ),
        (
            {"command": "git commit", "branch": ["main", "release/*"]},
            [bash("git commit"), bash("git switch -c release/2 && git commit")],
            [bash("git switch -c fix && git commit"), bash("git status")],
        ),
        ({"branch": "main", "path": "*.py"}, [write("a.py")], [write("a.md")]),
        ({"branch": "other"}, [], [write("a.py")]),
        (
            {"prompt": "(?i)deploy"},
            [{"hook_event_name": "UserPromptSubmit", "prompt": "Please DEPLOY"}],
            [{"hook_event_name": "UserPromptSubmit", "prompt": "Hi"}, bash("deploy")],
        ),
    ],
)
def test_every_condition_must_hold(project, when, holds, does_not):
    project.write({".hookfw.yaml": local(rule(when)), "migrations/1": ""})
    (hook,) = hooks_in_config(str(project / ".hookfw.yaml")).hooks
    for event in (*holds, *does_not):
        outcome = try_event(hook, {"hook_event_name": "PreToolUse", **event}, str(project))
        assert outcome.kinds == ["deny" if event in holds else "allow"], event


def test_a_rule_can_ask_or_instruct(project):
    hooks = [rule({"command": then}, then, id=then) for then in ("deny", "ask", "instruct")]
    project.install(local(*hooks))
    assert project.bash("deny").reason == "Blocked by hookfw: No. [local/deny]"
    assert project.bash("ask").decision == "ask"
    reply = project.bash("instruct")
    assert (reply.decision, reply.context) == (None, "No.")


def test_a_regex_that_never_ends_costs_that_rule_alone(project):
    project.install(
        local(rule({"prompt": "(a+)+$"}, timeout=0.2), rule({"prompt": "b"}, id="next"))
    )
    reply = project.send("UserPromptSubmit", prompt="a" * 99 + "b")
    assert "local/rule failed: timed out" in reply.notice
    assert reply.reason.endswith("[local/next]")


def test_a_rule_looks_inside_scripts_only_if_it_opts_in(project):
    project.write({"Makefile": "a:\n\twipe all\nb:\n\tpurge all\nc:\n\trm db/1.sql\n"})
    project.install(
        local(
            rule({"command": "wipe"}, indirect=True),
            rule({"command": "purge"}, id="direct"),
            rule({"path": "db/**"}, id="files", indirect=True),
        )
    )
    assert "No. (Found in Makefile line 2, target a.)" in project.bash("make a").reason
    assert project.bash("make b").silent
    assert project.bash("make c").reason.endswith("[local/files]")
