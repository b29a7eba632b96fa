"""`language: node`: a JavaScript file, run with its source's npm packages."""

import os

from hookfw.languages.programs import Program
from hookfw.model.hook import Hook


class Node(Program):
    package_manager, copies_source = "npm", True

    def needed_program(self, hook: Hook) -> str:
        return "node"

    def argv(self, hook: Hook, variables: dict[str, str]) -> list[str]:
        # A working folder's environment holds links to its files, which node must not resolve.
        linked = hook.environment and not hook.commit
        flags = ["--preserve-symlinks", "--preserve-symlinks-main"] if linked else []
        return ["node", *flags, os.path.join(hook.environment or hook.root, hook.entry)]


LANGUAGE = Node()
