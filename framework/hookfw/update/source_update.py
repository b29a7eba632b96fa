"""The update of one git source: where it is, where it would go, and what stands in the way."""

from dataclasses import dataclass, field, replace

from hookfw.base.errors import HookfwError
from hookfw.config.model import Source
from hookfw.store.request import SourceRequest
from hookfw.update.comparison import (
    Changes,
)
from hookfw.update.releases import PinnedRev


@dataclass
class Update:
    """One git source. `old` and `new` are None if it could not be reached."""

    index: int  # in the config's `repos`
    source: Source
    wanted: SourceRequest  # as the config and the lock have it now
    old: PinnedRev | None = None
    new: PinnedRev | None = None
    changes: Changes = field(default_factory=Changes)
    deprecated: dict[str, str] = field(default_factory=dict)  # of the hooks in use
    ids: dict[str, str] = field(default_factory=dict)  # the source's `ids` at the new release
    problems: list[HookfwError] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    @property
    def status(self) -> str:
        if self.old is None:
            return "failed"
        if self.problems:
            return "refused"
        return "current" if self.old == self.new else "updated"

    def old_and_new(self) -> list[SourceRequest]:
        ends = filter(None, (self.old, self.new))
        return [replace(self.wanted, rev=end.rev, commit=end.commit) for end in ends]

    def add_problem(self, problem: HookfwError) -> None:
        place = problem.place or self.source.place
        self.problems.append(HookfwError(problem.message, place, problem.hint))
