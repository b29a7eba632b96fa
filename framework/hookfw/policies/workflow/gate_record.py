"""The record that the gate's commands passed, one for each project in each worktree."""

import os
from collections.abc import Sequence

from hookfw.base import fastjson, places
from hookfw.base.errors import HookfwError, Place
from hookfw.base.files import read_text, write_text
from hookfw.policies.workflow.tree import Tree

PASS_IN_PROJECT = ".hookfw-gate/pass.json"


class Pass:
    __slots__ = ("commands", "content", "head")

    def __init__(self, commands: Sequence[str], content: str, head: str) -> None:
        self.commands = list(commands)
        self.content = content
        self.head = head

    def covers(self, tree: Tree) -> bool:
        return tree.content == self.content and tree.only_committed_since(self.head)

    def save(self, folder: str) -> None:
        fields = {name: getattr(self, name) for name in self.__slots__}
        _record(folder, fastjson.dumps(fields))


def load_pass(folder: str) -> Pass | None:
    try:
        latest = max(filter(os.path.exists, _paths(folder)), key=os.path.getmtime)
        return Pass(**fastjson.loads(read_text(latest)))
    except (OSError, HookfwError, ValueError, TypeError):
        return None


def forget_pass(folder: str) -> None:
    if load_pass(folder):
        _record(folder, "")


def _record(folder: str, text: str) -> None:
    usual, in_project = _paths(folder)
    try:
        write_text(usual, text, 0o600)
    except OSError:  # an agent's sandbox lets it write to the project, and not always to .git
        ignore = os.path.join(os.path.dirname(in_project), ".gitignore")
        for path, content in ((ignore, "*\n"), (in_project, text)):
            if os.path.realpath(path) != path:  # a branch could aim a link at any file
                raise HookfwError(
                    "The gate's pass is not saved through a link.", Place(path)
                ) from None
            write_text(path, content)


def _paths(folder: str) -> tuple[str, str]:
    """Where a pass is kept, and where it goes when the state folder is read-only."""
    usual = os.path.join(places.state_dir(), "gates", places.key_for(folder) + ".json")
    return usual, os.path.join(os.path.realpath(folder), PASS_IN_PROJECT)
