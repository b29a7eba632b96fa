"""A hook as the plan holds it: everything resolved, and plain data."""

from __future__ import annotations

from hookfw.base import globs
from hookfw.model.events import TOOL_EVENTS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence
    from typing import Any

    from hookfw.api.event import Event

# These speak Claude Code's hook protocol, and run beside one another.
PROGRAM_LANGUAGES = ("script", "node", "system", "plugin", "http")


class Hook:
    """The plan stores only what differs from these defaults.

    Beyond the manifest's languages there are `plugin`, `custom` and `unavailable`, which stands
    in for a hook that could not be compiled; `problem` says why.
    """

    id: str
    source: str
    language: str
    description = ""
    entry = ""
    repo = ""
    subdir = ""
    rev = ""
    commit = ""
    scope = ""
    params_scope = ""
    root = ""  # the source's folder
    files: Sequence[str] = ()  # its code, where that is not in the cache
    environment = ""  # where its packages are
    events: Sequence[str] = ("PreToolUse",)
    tools: Sequence[str] = ()
    paths: Sequence[str] = ()
    params: Mapping[str, Any] = {}
    mode = "enforce"
    on_error = "allow"
    timeout: float = 10
    observer = False
    side_effects = False
    rule: Mapping[str, Any] = {}
    handler: Mapping[str, Any] = {}
    problem = ""

    def __init__(self, fields: dict[str, Any]) -> None:
        self.__dict__ = fields

    @property
    def name(self) -> str:
        return f"{self.source}/{self.id}"

    @property
    def is_program(self) -> bool:
        return self.language in PROGRAM_LANGUAGES

    @property
    def fails_closed(self) -> bool:
        return self.on_error == "deny" and self.mode != "audit" and not self.observer

    @property
    def entry_file(self) -> str:
        """The file that `entry` names, from `root`, in the languages where it names one."""
        if self.language == "python":
            return self.entry.rpartition(":")[0]
        return self.entry if self.language in ("script", "node", "custom") else ""

    def listens_to(self, event: Event) -> bool:
        """By event and tool, which cost nothing to check."""
        if event.name not in self.events and not self._guards_skill_command(event):
            return False
        if not self.tools or event.name not in TOOL_EVENTS or event.tool_name in self.tools:
            return True
        return any(globs.matches(tool, name) for tool in self.tools for name in event.tool_names)

    def covers_paths(self, event: Event) -> bool:
        if not self.paths or event.name not in TOOL_EVENTS:
            return True
        touched = [*event.effects.reads, *(write.path for write in event.effects.writes)]
        return any(any_path_matches(self.paths, path, event) for path in touched)

    def _guards_skill_command(self, event: Event) -> bool:
        """A skill's inline command passes PreToolUse by, so those guards judge it here."""
        return (
            event.name == "PreSkillShellCommand"
            and "PreToolUse" in self.events
            and not self.is_program
        )


def any_path_matches(patterns: Sequence[str], path: str, event: Event) -> bool:
    return any(globs.path_matches(pattern, path, event.project_dir) for pattern in patterns)
