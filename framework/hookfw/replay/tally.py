"""Counting the verdicts that today's hooks give on past calls."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass

from hookfw.api.event import Event
from hookfw.decisions.records import masked, subject_of
from hookfw.model.hook import Hook
from hookfw.replay.batches import judge_all
from hookfw.replay.dry_run import DryRunJudge, Finding, deciding_finding, scratch_runner
from hookfw.replay.replayable import ReplayableHooks


@dataclass(slots=True)
class CountedCall:
    """A call and what a hook said of it, with secrets masked. `count` is how often it came up."""

    tool: str
    subject: str
    hook: str
    message: str
    cwd: str
    branch: str | None
    session: str
    count: int = 0


class CallCounter:
    """Counts every call, and keeps the first `limit` that differ."""

    def __init__(self, limit: int) -> None:
        self.count = 0
        self._limit = limit
        self._kept: dict[int, CountedCall] = {}

    def add(self, event: Event, finding: Finding) -> None:
        self.count += 1
        subject = subject_of(event)
        key = hash((event.tool_name, subject, finding.hook.name))
        if key not in self._kept and len(self._kept) < self._limit:
            self._kept[key] = CountedCall(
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
    def kept(self) -> list[CountedCall]:
        return sorted(self._kept.values(), key=lambda example: -example.count)


@dataclass
class Tally:
    """`decisions` counts each call once. `by_hook` has every hook's own verdicts."""

    replayable: ReplayableHooks
    decisions: Counter[str]
    by_hook: dict[Hook, dict[str, CallCounter]]


def tally(
    replayable: ReplayableHooks, events: Iterable[Event], included: Collection[str], limit: int
) -> Tally:
    with scratch_runner() as runner:
        judge = DryRunJudge(replayable, runner, included)
        decisions = Counter({"deny": 0, "ask": 0, "approve": 0, "allow": 0})
        by_hook: dict[Hook, dict[str, CallCounter]] = {
            hook: defaultdict(lambda: CallCounter(limit)) for hook in replayable.hooks
        }
        for event, findings in judge_all(judge, events):
            decision = deciding_finding(findings)
            decisions[decision.verdict if decision else "allow"] += 1
            for finding in findings:
                by_hook[finding.hook][finding.verdict].add(event, finding)
    return Tally(replayable, decisions, by_hook)
