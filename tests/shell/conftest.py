"""The commands in these tests are data, and are never run."""

import pytest

from hookfw.shell.effects import effects_of


@pytest.fixture
def root(tmp_path):
    path = tmp_path.resolve() / "work"
    path.mkdir()
    return path


@pytest.fixture
def model(root):
    """The effects of a shell command, or of another tool's input, in `root` on `feature`."""

    def model(call, tool="Bash"):
        return effects_of(tool, {"command": call} if tool == "Bash" else call, str(root), "feature")

    return model


@pytest.fixture
def runs(model):
    """The arguments of each run of a program."""
    return lambda text, name="x": [c.argv[1:] for c in model(text).commands if c.program == name]
