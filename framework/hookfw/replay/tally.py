"""Counting the verdicts that today's hooks give on past calls."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass

from hookfw.api.event import Event
from hookfw.model.hook import Hook
from hookfw.replay.batches import judge_all
from hookfw.replay.dry_run import DryRunJudge, deciding_finding, scratch_runner
from hookfw.replay.examples import Examples
from hookfw.replay.replayable import ReplayableHooks


@dataclass
class Tally:
    """`decisions` counts each call once. `by_hook` has every hook's own verdicts."""

    decisions: Counter[str]
    by_hook: dict[Hook, dict[str, Examples]]


def tally(
    replayable: ReplayableHooks, events: Iterable[Event], included: Collection[str], limit: int
) -> Tally:
    with scratch_runner() as runner:
        judge = DryRunJudge(replayable, runner, included)
        decisions = Counter({"deny": 0, "ask": 0, "approve": 0, "allow": 0})
        by_hook: dict[Hook, dict[str, Examples]] = {
            hook: defaultdict(lambda: Examples(limit)) for hook in replayable.hooks
        }
        for event, findings in judge_all(judge, events):
            decision = deciding_finding(findings)
            decisions[decision.verdict if decision else "allow"] += 1
            for finding in findings:
                by_hook[finding.hook][finding.verdict].add(event, finding)
    return Tally(decisions, by_hook)
