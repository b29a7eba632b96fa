"""Counting calls, and keeping a few to show."""

from dataclasses import dataclass

from hookfw.api.event import Event
from hookfw.decisions.records import masked, subject_of
from hookfw.replay.dry_run import Finding


@dataclass(slots=True)
class Example:
    """A call and what a hook said of it, with secrets masked. `count` is how often it came up."""

    tool: str
    subject: str
    hook: str
    message: str
    cwd: str
    branch: str | None
    session: str
    count: int = 0


class Examples:
    """Counts every call, and keeps the first `limit` that differ."""

    def __init__(self, limit: int) -> None:
        self.count = 0
        self._limit = limit
        self._kept: dict[int, Example] = {}

    def add(self, event: Event, finding: Finding) -> None:
        self.count += 1
        subject = subject_of(event)
        key = hash((event.tool_name, subject, finding.hook.name))
        if key not in self._kept and len(self._kept) < self._limit:
            self._kept[key] = Example(
                event.tool_name,
                masked(subject),
                finding.hook.name,
                masked(finding.message),
                event.cwd,
                event.branch,
                event.session_id,
            )
        if key in self._kept:
            self._kept[key].count += 1

    @property
    def kept(self) -> list[Example]:
        return sorted(self._kept.values(), key=lambda example: -example.count)

    @property
    def not_kept(self) -> int:
        return self.count - sum(example.count for example in self._kept.values())
