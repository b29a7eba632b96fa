"""`language: system`: a command line, run by the shell."""

from hookfw.languages.programs import Program
from hookfw.model.hook import Hook


class System(Program):
    entry_is, entry_help, entry_checks = "command", "A command line.", dict[str, str]()

    def argv(self, hook: Hook, variables: dict[str, str]) -> list[str]:
        return ["/bin/sh", "-c", hook.entry]


LANGUAGE = System()
