import importlib
import os
import shutil
import tempfile
from functools import cache
from pathlib import Path

import pytest
from ruamel.yaml import YAML

from hookfw import Context
from hookfw.api.event import Event
from hookfw.base import globs
from hookfw.policies import guards


@cache
def manifest():
    path = Path(guards.__file__).with_name(".hookfw-hooks.yaml")
    return {hook["id"]: hook for hook in YAML(typ="safe").load(path)}


class Scene:
    """A project and a home, and one guard at a time judging calls in them."""

    def __init__(self, root):
        self.project, self.home = root / "work" / "project", root / "home"
        (self.project / ".git/refs/heads").mkdir(parents=True)
        (self.project / ".git/refs/heads/main").touch()
        self.home.mkdir(exist_ok=True)

    def fill(self, value):
        if isinstance(value, dict):
            return {key: self.fill(item) for key, item in value.items()}
        if isinstance(value, list):
            return [self.fill(item) for item in value]
        if not isinstance(value, str):
            return value
        return value.replace("{project}", str(self.project)).replace("{home}", str(self.home))

    def judge(self, policy, call, tool="Bash", params=None, branch="feature/x", files=(), cwd=""):
        (self.project / ".git/HEAD").write_text(f"ref: refs/heads/{branch}\n")
        for name in files:
            (self.project / name).parent.mkdir(parents=True, exist_ok=True)
            (self.project / name).touch()
        cwd = self.fill(cwd or "{project}")
        os.makedirs(cwd, exist_ok=True)
        hook = manifest()[policy]
        if not any(globs.matches(pattern, tool) for pattern in hook["tools"]):
            return None
        tool_input = self.fill({"command": call} if isinstance(call, str) else call)
        payload = {"hook_event_name": "PreToolUse", "tool_name": tool, "tool_input": tool_input}
        defaults = {name: spec["default"] for name, spec in hook.get("parameters", {}).items()}
        event = Event({**payload, "cwd": cwd}, str(self.project))
        module, function = hook["entry"].split(".py:")
        guard = getattr(importlib.import_module(f"{guards.__name__}.{module}"), function)
        return guard(Context(event, {**defaults, **self.fill(params or {})}, policy))


@pytest.fixture
def scene(monkeypatch):
    """Outside /tmp, where anything may be deleted."""
    root = Path(tempfile.mkdtemp(prefix="hookfw-", dir="/var/tmp")).resolve()
    monkeypatch.setenv("HOME", str(root / "home"))
    yield Scene(root)
    shutil.rmtree(root)


@pytest.fixture
def scene_in_tmp(monkeypatch):
    root = Path(tempfile.mkdtemp(prefix="hookfw-", dir="/tmp")).resolve()
    monkeypatch.setenv("HOME", str(root / "home"))
    yield Scene(root)
    shutil.rmtree(root)


@pytest.fixture
def hooks():
    return manifest()
