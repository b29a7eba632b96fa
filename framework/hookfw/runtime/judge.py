"""Running an event's hooks in order, and combining their verdicts into one answer."""

from __future__ import annotations

from hookfw.api.event import Event
from hookfw.api.verdicts import Verdict
from hookfw.base import globs
from hookfw.base.text import one_line, shorten
from hookfw.hosts.host import Answer
from hookfw.languages import get_language
from hookfw.model.events import GUARD_EVENTS, LATE_EVENTS, STOP_EVENTS, TOOL_EVENTS
from hookfw.model.hook import KEEP_COPIES, MODES, Hook
from hookfw.runtime.runner import Result, Runner

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator, Sequence

    Overrule = Callable[[Hook, Verdict], Verdict]

OBJECTIONS = ("deny", "ask")
STRENGTH = {"": 0, "approve": 1, "ask": 2, "defer": 3, "deny": 4}
REASON_LIMIT = 40_000  # the host cuts a longer one, and the hook's name with it


class Judgement:
    """Runs the hooks that listen to an event. `event` ends up as rewritten or redacted.

    With `past_deny`, hooks after the first deny run too, so that `explain` can show them all.
    `overrule` returns what counts in place of an objection to a call, such as the user's pass.
    `earlier` has results for this same event, which serve any use that shares their run.
    """

    def __init__(
        self,
        hooks: list[Hook],
        event: Event,
        runner: Runner,
        *,
        past_deny: bool = False,
        overrule: Overrule | None = None,
        earlier: Sequence[Result] = (),
    ) -> None:
        self.original = self.event = event
        event.hook_files = event.hook_files or tuple([f for hook in hooks for f in hook.files])
        self.results: list[Result] = []
        self.skipped: set[Hook] = set()  # those that would have asked, had anyone been there
        self.code = ""  # by which `hookfw allow` knows the call
        self._overrule = overrule
        self._runner = runner
        self._past_deny = past_deny
        self._earlier = earlier
        self._rewrites: list[Result] = []
        listening = [hook for hook in hooks if listens_to(hook, event)]
        event.keeps_copies |= any(hook.name == KEEP_COPIES and not hook.paths for hook in listening)
        self._independent: list[Result] = []
        try:
            if independent := [hook for hook in hooks if hook.independent and not hook.observer]:
                self._run_independent(independent, listening)
                listening = [hook for hook in listening if hook not in independent]
            while self._run_round([hook for hook in listening if not hook.observer]):
                pass
            runner.cancel()
            observers = [hook for hook in listening if hook.observer]
            if observers and event.name in GUARD_EVENTS and self.answer().decision == "deny":
                observers = [hook for hook in observers if "prepares" not in hook.traits]
            self.results += self._run_in_turn(observers)
        finally:
            runner.cancel()

    def _run_independent(self, hooks: list[Hook], listening: list[Hook]) -> None:
        """Run these hooks on the event as it came, then apply their changes for the other hooks."""
        for hook in hooks:
            if hook.is_async and self.event.name in LATE_EVENTS:
                result = self._runner.late_result(hook, self.event)
                if result.verdicts:
                    self._independent.append(result)
        self._independent += self._run_in_turn([hook for hook in hooks if hook in listening])
        verdicts = [verdict for result in self._independent for verdict in self.enforced(result)]
        for verdict in verdicts:
            if verdict.kind == "rewrite":
                self._change(tool_input=verdict.value)
            elif verdict.kind == "redact":
                self._change(tool_response=verdict.value)

    def _run_round(self, hooks: list[Hook]) -> bool:
        """Run the hooks once. Return True if one rewrote the call, so that all judge it again."""
        self.results = [*self._independent, *self._rewrites]
        latest = self._rewrites[-1].hook if self._rewrites else None
        denied = False  # then no later rewrite may bring a second verdict
        for result in self._run_in_turn([hook for hook in hooks if not _share_a_run(hook, latest)]):
            self.results.append(result)
            if not result.verdicts and not result.failure:
                continue
            verdicts = {verdict.kind: verdict for verdict in self.enforced(result)}
            if "redact" in verdicts:
                self._change(tool_response=verdicts["redact"].value)
            denied = denied or "deny" in verdicts
            if denied and not self._past_deny:
                break
            if not denied and "rewrite" in verdicts and self._rewrite(result, verdicts["rewrite"]):
                return True
        return False

    def _run_in_turn(self, waiting: list[Hook]) -> Iterator[Result]:
        """Run each hook. Uses that share a run take the result of the first that the call suits."""
        shared = {
            one.hook.shared_run: one for one in self._earlier if one.hook.shared_run and one.has_run
        }
        while waiting:
            hook = waiting.pop(0)
            if not (first := shared.get(hook.shared_run)):
                result = self._runner.run(hook, self.event, waiting)
                if hook.shared_run and result.has_run:
                    shared[hook.shared_run] = result
                yield result
            elif _makes_more_of(first, hook):
                yield first.for_use(hook, self.event)

    def _rewrite(self, result: Result, verdict: Verdict) -> bool:
        """Apply a rewrite. A hook gets only one, or two hooks could take turns for ever."""
        again = any(_share_a_run(earlier.hook, result.hook) for earlier in self._rewrites)
        if again or verdict.value == self.event.tool_input:
            result.verdicts.remove(verdict)
            return False
        for earlier in self._rewrites:  # what it said of the old call no longer counts
            earlier.verdicts = [kept for kept in earlier.verdicts if kept.kind == "rewrite"]
        self._rewrites.append(result)
        self._change(tool_input=verdict.value)
        return True

    def _change(self, **fields: object) -> None:
        self._runner.cancel()
        self.event = self.event.changed(**fields)

    def enforced(self, result: Result) -> list[Verdict]:
        """Return a result's verdicts, with `mode`, `on_error` and `stop_hook_active` applied."""
        hook, verdicts = result.hook, result.verdicts
        if hook.mode == "audit":
            return []
        if result.failure:
            from hookfw.runtime.failures import verdicts_for_failure

            verdicts = verdicts_for_failure(hook, result.failure, self.original)
        stop_refused = self.event.name in STOP_EVENTS and self.event.payload.get("stop_hook_active")
        if stop_refused and (result.failure or not is_program(hook)):
            verdicts = [v for v in verdicts if v.kind not in ("deny", "ask", "instruct")]
        if hook.mode == "ask":
            verdicts = [Verdict("ask", v.message) if v.kind == "deny" else v for v in verdicts]
        if self._overrule and self.event.name in GUARD_EVENTS:
            overrule = self._overrule
            return [overrule(hook, one) if one.kind in OBJECTIONS else one for one in verdicts]
        return verdicts

    def recorded(self, result: Result) -> list[Verdict]:
        """Return the verdicts to show people: those enforced or, in audit mode, those withheld."""
        verdicts = result.verdicts if result.hook.mode == "audit" else self.enforced(result)
        return [verdict for verdict in verdicts if verdict.kind != "pass_on"]

    def answer(self) -> Answer:
        """Combine the verdicts so far."""
        answer = Answer()
        for result in self.results:
            if result.failure:
                summary = one_line(result.failure.summary, 200)
                answer.notices.append(f"hookfw: {result.hook.name} failed: {summary}")
            if result.failure or result.verdicts:
                for verdict in self.enforced(result):
                    _add_verdict(answer, result.hook, verdict)
        if self._rewrites or self.event.tool_input != self.original.tool_input:
            answer.tool_input = self.event.tool_input
        # Two scopes' uses of a hook may say the same.
        answer.instructions = list(dict.fromkeys(answer.instructions))
        answer.notices = list(dict.fromkeys(answer.notices))
        return answer


def listens_to(hook: Hook, event: Event) -> bool:
    """Whether a hook's events and tools match. Paths cost more, so the runner checks those."""
    if event.name not in hook.events:
        # A skill's inline command gets no PreToolUse event, so those guards judge it here.
        guards_it = event.name == "PreSkillShellCommand" and "PreToolUse" in hook.events
        if not guards_it or is_program(hook):
            return False
    if not hook.tools or event.name not in TOOL_EVENTS or event.tool_name in hook.tools:
        return True
    return globs.any_matches(hook.tools, event.tool_names)


def is_program(hook: Hook) -> bool:
    return get_language(hook.language).is_program


def _makes_more_of(result: Result, use: Hook) -> bool:
    """Whether another use makes more of a shared result, or has its own audit record to leave."""
    first = result.hook
    if use.mode == "audit":
        return first.mode != "audit"
    if result.failure:
        return not first.is_as_strict_as(use)
    return MODES.index(use.mode) < MODES.index(first.mode)


def _share_a_run(hook: Hook, other: Hook | None) -> bool:
    """Whether the two are one hook, or two uses that share a run."""
    return hook is other or bool(other and hook.shared_run and hook.shared_run == other.shared_run)


def _add_verdict(answer: Answer, hook: Hook, verdict: Verdict) -> None:
    if verdict.kind in STRENGTH:
        reason = _reason(hook, verdict)
        # One yes answers every question, and Claude Code passes on each denial of its own hooks.
        adds_up = verdict.kind == "ask" or (verdict.kind == "deny" and hook.independent)
        if STRENGTH[verdict.kind] > STRENGTH[answer.decision]:
            answer.decision, answer.reason = verdict.kind, reason
        elif verdict.kind == answer.decision and adds_up and reason not in answer.reason:
            answer.reason += "\n" + reason
    elif verdict.kind == "instruct":
        answer.instructions.append(verdict.message)
    elif verdict.kind == "notify":
        answer.notices.append("\n".join(one_line(x, 2000) for x in verdict.message.splitlines()))
    elif verdict.kind == "redact":
        answer.tool_response = verdict.value
    elif verdict.kind == "halt":
        answer.halt = verdict.message
    elif verdict.kind == "pass_on":
        answer.passed_on.update(verdict.value)


def _reason(hook: Hook, verdict: Verdict) -> str:
    prefix = "Blocked by hookfw:" if verdict.kind == "deny" else "hookfw:"
    message = shorten(verdict.message.strip(), REASON_LIMIT)
    return " ".join(filter(None, (prefix, message, f"[{hook.name}]")))
