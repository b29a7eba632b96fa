"""Judging events with no trace: hooks get a state folder that is thrown away, and no log."""

import os
import shutil
import tempfile
from collections import defaultdict
from collections.abc import Collection, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass

from hookfw.api.event import Event
from hookfw.base import places
from hookfw.model.hook import Hook
from hookfw.replay.replayable import ReplayableHooks, is_stateless
from hookfw.runtime.judge import STRENGTH, Judgement, is_program, listens_to
from hookfw.runtime.runner import Runner

# A hook that times out on every call would make a replay last for days.
FAILING_SECONDS = 30


@dataclass(frozen=True, slots=True)
class Finding:
    """What one hook said of one call. `verdict` is `error` for a failure."""

    hook: Hook
    verdict: str
    message: str

    @property
    def is_audit(self) -> bool:
        return self.hook.mode == "audit" and self.verdict != "error"


def findings_of(judgement: Judgement) -> list[Finding]:
    found = []
    for result in judgement.results:
        if result.failure:
            found.append(Finding(result.hook, "error", result.failure.summary))
        if result.failure or result.verdicts:
            found += [Finding(result.hook, v.kind, v.message) for v in judgement.recorded(result)]
    return found


def deciding_finding(findings: list[Finding]) -> Finding | None:
    """The first of the strongest verdicts that are enforced; None where no hook decides."""
    decisions = [one for one in findings if one.verdict in STRENGTH and not one.is_audit]
    return max(decisions, key=lambda one: STRENGTH[one.verdict], default=None)


@contextmanager
def scratch_runner(state_of: str | None = None) -> Iterator[Runner]:
    """Hooks start with no state, or with a copy of what they have in the project `state_of`."""
    with tempfile.TemporaryDirectory(prefix="hookfw-", ignore_cleanup_errors=True) as folder:
        key = places.key_for(state_of or "")
        if state_of and os.path.isdir(state := os.path.join(places.state_dir(), "hooks", key)):
            shutil.copytree(state, os.path.join(folder, key), symlinks=True)
        with closing(Runner(folder)) as runner:
            yield runner


class DryRunJudge:
    """Runs past calls through the hooks that can be replayed, and drops any that keeps failing."""

    def __init__(
        self, replayable: ReplayableHooks, runner: Runner, included: Collection[str]
    ) -> None:
        replayable.skip(lambda hook: "PreToolUse" not in hook.events, "not on PreToolUse")
        replayable.skip_effects(lambda hook: hook.side_effects or is_program(hook), included)
        replayable.skip(lambda hook: hook.is_unavailable, "unable to run")
        self.by_name = {hook.name: hook for hook in replayable.hooks}
        self.is_stateless = all(is_stateless(hook) for hook in replayable.hooks)
        self._replayable = replayable
        self._runner = runner
        self._failing: dict[Hook, float] = defaultdict(float)
        self._by_tool: dict[tuple[str, ...], list[Hook]] = {}

    def judge(self, event: Event) -> list[Finding]:
        if (hooks := self._by_tool.get(event.tool_names)) is None:
            hooks = [hook for hook in self._replayable.hooks if listens_to(hook, event)]
            self._by_tool[event.tool_names] = hooks
        event.hook_files = self._replayable.files
        judgement = Judgement(hooks, event, self._runner, past_deny=True)
        for result in judgement.results:
            if result.failure:
                self._failing[result.hook] += result.seconds
                why = f"dropped partway, after {FAILING_SECONDS} s spent failing"
                self._replayable.skip(lambda hook: self._failing[hook] > FAILING_SECONDS, why)
                self._by_tool.clear()
        return findings_of(judgement)
