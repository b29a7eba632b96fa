"""What `status` found in one repository."""

from collections.abc import Callable
from dataclasses import dataclass, field

from hookfw.base.errors import HookfwError, error_line
from hookfw.config.model import Source, Waiver
from hookfw.update.releases import PinnedRev


@dataclass
class SourceStatus:
    """`now` and `newest` are None if the source could not be reached."""

    source: Source
    now: PinnedRev | None = None
    newest: PinnedRev | None = None

    @property
    def is_behind(self) -> bool:
        return self.now != self.newest


@dataclass
class Row:
    """One repository. Whether a file agrees with the config is None if that is not known."""

    repository: str
    fault: str = ""  # why no config was read: "unreachable" or "no config"
    sources: list[SourceStatus] = field(default_factory=list)
    audit: list[str] = field(default_factory=list)
    waived: dict[str, Waiver] = field(default_factory=dict)
    lock_agrees: bool | None = None
    entries_agree: bool | None = None
    problems: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    @property
    def status(self) -> str:
        if self.fault or self.problems:
            return self.fault or "broken"
        return "behind" if any(source.is_behind for source in self.sources) else "current"

    def passes(self, check: Callable[[], None]) -> bool:
        try:
            check()
        except (HookfwError, OSError) as problem:
            self.problems.append(error_line(problem))
            return False
        return True
