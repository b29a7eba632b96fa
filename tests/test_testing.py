import os
from importlib import resources

import pytest

from hookfw import Context
from hookfw.testing import make_context


def test_a_command_is_read_as_dispatch_reads_it(tmp_path):
    ctx = make_context(bash="sudo cat a > b", branch="fix", params={"n": 1}, project_dir=tmp_path)
    assert isinstance(ctx, Context)
    assert (ctx.event, ctx.tool_name, ctx.params) == ("PreToolUse", "Bash", {"n": 1})
    assert [(c.program, c.branch) for c in ctx.commands] == [("sudo", "fix"), ("cat", "fix")]
    assert list(ctx.reads) == [str(tmp_path / "a")]
    assert [write.path for write in ctx.writes] == [str(tmp_path / "b")]


def test_a_file_path_arrives_absolute():
    ctx = make_context(tool="Write", input={"file_path": "a/../b.py", "content": "x"})
    assert ctx.tool_input["file_path"] == os.path.join(ctx.project_dir, "b.py")
    assert ctx.writes[0].content == "x"


def test_the_event_fits_the_arguments():
    assert make_context(prompt="Hi").event == "UserPromptSubmit"
    assert make_context(bash="ls", response={"stdout": ""}).event == "PostToolUse"
    assert make_context(event="Stop").payload["stop_hook_active"] is False
    assert make_context(event="Stop", payload={"stop_hook_active": 1}).payload["stop_hook_active"]
    assert make_context(branch=None).branch is None


def test_state_is_temporary_and_goes_with_the_project(tmp_path, home):
    assert make_context().state_dir != make_context().state_dir
    assert len({make_context(project_dir=tmp_path).state_dir for _ in range(2)}) == 1
    assert list(home.iterdir()) == []


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        ({"bash": "ls", "tool": "Read"}, "not both"),
        ({"input": {}}, "needs a `tool`"),
        ({"event": "stop"}, "Did you mean `Stop`"),
    ],
)
def test_a_mistake_is_named(arguments, complaint):
    with pytest.raises((TypeError, ValueError), match=complaint):
        make_context(**arguments)


def test_the_package_is_marked_as_typed():
    assert (resources.files("hookfw") / "py.typed").is_file()
