"""The state that each command of a call will meet: today's, changed by the steps before it."""

from __future__ import annotations

from hookfw.policies.guards.git_state.commits import Refs
from hookfw.policies.guards.git_state.files import Files
from hookfw.shell.programs.git_repository import Repository

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from hookfw.shell.effects import Command


class Forecast:
    """Ask about commands in the order they run. Each step is taken to succeed."""

    def __init__(self, commands: Sequence[Command]) -> None:
        self._commands = commands
        self._positions = {command: index for index, command in enumerate(commands)}
        self._files: dict[str, Files] = {}
        self._refs: dict[str, Refs] = {}
        self._followed: dict[Files | Refs, int] = {}

    def files(self, repository: Repository) -> Files:
        files = self._files[repository.root] = self._files.get(repository.root) or Files(repository)
        for step in self._steps(files, repository.command):
            makes_work = step.program not in ("git", "mkdir")
            for write in step.writes if makes_work else step._redirected_writes:
                files.follow_write(write)
            if (other := _repository_of(step)) and other.root == repository.root:
                files.follow(step)
        return files

    def refs(self, repository: Repository) -> Refs:
        refs = self._refs[repository.store] = self._refs.get(repository.store) or Refs(repository)
        for step in self._steps(refs, repository.command):
            if (other := _repository_of(step)) and other.store == repository.store:
                refs.follow(step)
        return refs

    def _steps(self, state: Files | Refs, command: Command) -> Sequence[Command]:
        start, end = self._followed.get(state, 0), self._positions[command]
        self._followed[state] = end
        return self._commands[start:end]


def _repository_of(step: Command) -> Repository | None:
    acts = step.program == "git" and step.path(".") and not step.has("--dry-run", "--help")
    return Repository(step) if acts else None
