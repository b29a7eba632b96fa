"""The record that the gate's commands passed, one for each project in each worktree."""

import os
from collections.abc import Sequence

from hookfw.base import fastjson, places
from hookfw.base.errors import HookfwError
from hookfw.base.files import read_text, write_text
from hookfw.policies.workflow.tree import Tree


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
        write_text(_path(folder), fastjson.dumps(fields), 0o600)


def load_pass(folder: str) -> Pass | None:
    try:
        return Pass(**fastjson.loads(read_text(_path(folder))))
    except (OSError, HookfwError, ValueError, TypeError):
        return None


def forget_pass(folder: str) -> None:
    if os.path.exists(_path(folder)):
        os.unlink(_path(folder))


def _path(folder: str) -> str:
    return os.path.join(places.state_dir(), "gates", places.key_for(folder) + ".json")
