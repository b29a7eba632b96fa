"""`World`: how things stand around a call. Guards look at the disk only through it.

It is passed in with the event. A past call met a state that is gone, so a replay passes a
`ReplayWorld`. A command that runs on another machine gets a `BlindWorld`.
"""

from __future__ import annotations

import os

from hookfw.base.errors import CannotTell
from hookfw.world import secrets
from hookfw.world.scratch import ScratchPlaces

TYPE_CHECKING = not __name__  # False, but editors still read the block
if TYPE_CHECKING:
    from collections.abc import Callable

    from hookfw.programs.command import Command


class World(ScratchPlaces):
    """The present. Every path given to it is absolute, with links resolved."""

    is_live = True
    is_env_file = staticmethod(secrets.is_env_file)
    is_template = staticmethod(secrets.is_template)
    is_key_file = staticmethod(secrets.is_key_file)
    kind_of_store = staticmethod(secrets.kind_of_store)

    def around(self, project_dir: str) -> World:
        """Return the same world, as another project sees it."""
        world = object.__new__(type(self))
        world.__dict__ = {**vars(self), "project_dir": project_dir}
        return world

    def require_live_state(self) -> None:
        """Call this before any look at the disk that no other method covers.

        It raises `CannotTell` where the state cannot be seen, and the call is then stopped.
        """

    def may_assume(self) -> bool:
        """Call this before a look at the project's set-up, such as its scripts or git's settings.

        Today's set-up stands in for a past call's. If this is false, find nothing there.
        """
        return True

    def assumed(self, key: object, read: Callable[[], str | None]) -> str | None:
        """Return what `read` finds of the project's set-up."""
        return read() if self.may_assume() else None

    def exists(self, path: str) -> bool:
        self.require_live_state()
        return os.path.lexists(path)

    def read_text(self, path: str, limit: int = 1 << 20) -> str | None:
        """Return the first `limit` bytes of a regular file, or None if there is none to read."""
        self.require_live_state()
        return _text_of(path, limit)

    def setup_text(self, path: str, limit: int) -> str | None:
        """Return the start of a file that is part of the project's set-up, or None."""
        return self.assumed(path, lambda: _text_of(path, limit))

    def scheduled_jobs(self) -> list[str]:
        """Return the jobs in the user's crontab."""
        from hookfw.base import children

        self.require_live_state()
        try:
            listing = children.run(["crontab", "-l"], seconds=2, cwd="/")
        except OSError:
            return []
        lines = map(str.strip, listing.stdout.decode(errors="replace").splitlines())
        return [line for line in lines if line.startswith(tuple("@*0123456789"))]

    def refspecs(self, push: Command) -> list[str]:
        """Return where a `git push` goes, each as `source:branch`, after a `+` if it is forced."""
        from hookfw.world.pushes import refspecs_of

        return refspecs_of(push)

    def blobs_in_git(self, git: Command, path: str) -> tuple[str, str]:
        """Return a file's committed and staged blobs, in the repository that a command acts on."""
        from hookfw.world.repository import Repository

        repository = Repository(git)
        name = os.path.relpath(path, repository.root)
        found = (
            repository.ask("rev-parse", "-q", "--verify", tree + name) for tree in ("HEAD:", ":0:")
        )
        committed, staged = ((blob or "").strip() for blob in found)
        return committed, staged


class BlindWorld(World):
    """Another machine or a container, of which nothing can be seen."""

    is_live = False

    def require_live_state(self) -> None:
        raise CannotTell("it runs somewhere else")

    def may_assume(self) -> bool:
        return False


class Looks:
    """Counts the looks that a replay has `refused`, and those for which it `assumed` today's."""

    def __init__(self) -> None:
        self.refused = self.assumed = 0

    def take(self) -> bool:
        """Return whether there were any, and start counting again."""
        any_looks = bool(self.refused or self.assumed)
        self.refused = self.assumed = 0
        return any_looks


class ReplayWorld(World):
    """The past, of which only the project's set-up is known. `hides_setup` hides that too."""

    is_live = False

    def __init__(self, project_dir: str = "/", *, hides_setup: bool = False) -> None:
        super().__init__(project_dir)
        self.looks = Looks()
        self._hides_setup = hides_setup
        self._remembered: dict[object, str | None] = {}

    def require_live_state(self) -> None:
        self.looks.refused += 1
        raise CannotTell("the state that it ran in is gone")

    def may_assume(self) -> bool:
        self.looks.assumed += 1
        return not self._hides_setup

    def assumed(self, key: object, read: Callable[[], str | None]) -> str | None:
        if self.may_assume() and key not in self._remembered:
            self._remembered[key] = read()
        return self._remembered.get(key)


def _text_of(path: str, limit: int) -> str | None:
    try:
        if not os.path.isfile(path):  # opening a pipe would wait for ever
            return None
        with open(path, "rb") as file:
            return file.read(limit).decode("utf-8-sig", "replace")
    except OSError:
        return None
