"""What `install` leaves behind: that a clone is trusted, and how to undo its entries."""

import json
import os
from dataclasses import dataclass, field

from hookfw.base import files, places
from hookfw.base.errors import HookfwError
from hookfw.base.json_types import JsonObject
from hookfw.model.project import Project

FORMAT = 1
# In the git folder, so that another clone at the same path is not trusted in this one's name.
MARKER = "hookfw-installed"


@dataclass
class Receipt:
    """`settings` has each file that we wrote to: its `host`, its `scope`, and what we `found`."""

    path: str
    marker: str = ""
    exists: bool = False
    sources: list[str] = field(default_factory=list)
    settings: dict[str, JsonObject] = field(default_factory=dict)

    @property
    def watched(self) -> list[str]:
        return [path for path in (self.path, self.marker) if path]

    @property
    def personal_files(self) -> list[str]:
        """The settings files that we wrote and git ignores, as far as they are there."""
        paths = [path for path, record in self.settings.items() if record["scope"] == "local"]
        return [path for path in paths if os.path.exists(path)]

    def save(self) -> None:
        record = {"version": FORMAT, "sources": self.sources, "settings": self.settings}
        if self.marker and not os.path.exists(self.marker):
            files.write_text(self.marker, "`hookfw install` has been run in this clone.\n")
        if record != _read(self.path):
            files.write_text(self.path, json.dumps(record, indent=2) + "\n", 0o600)
        self.exists = True

    def delete(self) -> None:
        for path in filter(os.path.exists, self.watched):
            os.unlink(path)
        self.exists = False


def clone_receipt(project: Project) -> Receipt:
    """A clone's linked worktrees share it."""
    worktree = project.worktree
    if worktree is None:
        return _load(places.key_for(project.root), "")
    clone = worktree.common_dir if worktree.is_linked else os.path.join(worktree.root, ".git")
    return _load(places.key_for(clone.removesuffix("/.git")), f"{worktree.common_dir}/{MARKER}")


def user_receipt() -> Receipt:
    return _load("user", "")


def user_lock() -> files.Lock:
    """Held while the user's receipt or settings entries change."""
    return files.Lock(os.path.join(places.state_dir(), "receipts", "user.lock"))


def receipt_for(project: Project, scope: str) -> Receipt:
    return user_receipt() if scope == "user" else clone_receipt(project)


def _load(name: str, marker: str) -> Receipt:
    path = os.path.join(places.state_dir(), "receipts", name + ".json")
    record = _read(path)
    if record is None or (marker and not os.path.exists(marker)):
        return Receipt(path, marker)
    return Receipt(path, marker, True, record["sources"], record["settings"])


def _read(path: str) -> JsonObject | None:
    """A damaged receipt is no receipt: the user is told to install, which writes a new one."""
    try:
        record = json.loads(files.read_text(path))
    except (FileNotFoundError, NotADirectoryError, ValueError, HookfwError):
        return None
    return record if isinstance(record, dict) and {"sources", "settings"} <= set(record) else None
