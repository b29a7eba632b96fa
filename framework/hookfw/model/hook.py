"""A hook as the plan holds it: everything resolved, and plain data."""

from __future__ import annotations

from hookfw.base import globs
from hookfw.model.events import TOOL_EVENTS
from hookfw.model.scopes import ScopeName

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence
    from typing import Any

    from hookfw.api.event import Event
    from hookfw.base.json_types import Mode, OnError, Rule, Trait


class Hook:
    """The plan stores only the fields that differ from these defaults."""

    id: str
    source: str
    language = ""
    description = ""
    entry = ""
    repo = ""
    subdir = ""
    rev = ""
    commit = ""
    scope: ScopeName = ""
    params_scope: ScopeName = ""
    required = False  # by `scope`: no other scope, subfolder or variable can weaken it
    waived_until = ""  # a waiver's last day. Through it the hook only audits
    mode_after_waiver: Mode = "enforce"
    root = ""  # the source's folder
    files: Sequence[str] = ()  # its code, where that is not in the cache
    environment = ""  # where its packages are
    events: Sequence[str] = ("PreToolUse",)
    tools: Sequence[str] = ()
    paths: Sequence[str] = ()
    params: Mapping[str, Any] = {}
    mode: Mode = "enforce"
    on_error: OnError = "allow"
    timeout: float = 10
    observer = False
    side_effects = False
    traits: Sequence[Trait] = ()
    rule: Rule = {}  # noqa: RUF012
    handler: Mapping[str, Any] = {}  # a plugin's own JSON for this hook
    problem = ""  # why the hook is unavailable

    def __init__(self, fields: dict[str, object]) -> None:
        self.__dict__ = fields

    def changed(self, **fields: object) -> Hook:
        return Hook({**vars(self), **fields})

    def made_unavailable(self, problem: str) -> Hook:
        return self.changed(problem=problem, language="", traits=[])

    @property
    def is_unavailable(self) -> bool:
        """It cannot run. It stays in the plan so that its `on_error` still applies."""
        return bool(self.problem)

    @property
    def name(self) -> str:
        return f"{self.source}/{self.id}"

    @property
    def fails_closed(self) -> bool:
        return self.on_error == "deny" and self.mode != "audit" and not self.observer

    def covers_paths(self, event: Event) -> bool:
        if not self.paths or event.name not in TOOL_EVENTS:
            return True
        touched = [*event.effects.reads, *(write.path for write in event.effects.writes)]
        return any(any_path_matches(self.paths, path, event) for path in touched)


def any_path_matches(patterns: Sequence[str], path: str, event: Event) -> bool:
    return any(globs.path_matches(pattern, path, event.project_dir) for pattern in patterns)
