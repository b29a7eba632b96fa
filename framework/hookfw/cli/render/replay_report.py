"""What `replay` found, as text or as data."""

from dataclasses import asdict

from hookfw.base.text import one_line
from hookfw.cli.render import calls, output
from hookfw.model.hook import Hook
from hookfw.replay.history import History
from hookfw.replay.replayable import ReplayableHooks
from hookfw.replay.tally import CallCounter, Tally

OUTCOMES = {
    "deny": "denied",
    "ask": "asked",
    "approve": "approved",
    "allow": "with no objection",
    "defer": "deferred",
    "instruct": "instructed",
    "notify": "notified",
    "rewrite": "rewritten",
    "error": "failed",
}


def show(found: Tally, history: History, replayable: ReplayableHooks) -> None:
    totals = ", ".join(f"{count:,} {OUTCOMES[kind]}" for kind, count in found.decisions.items())
    output.say(f"Replayed {calls.extent(history)}: {totals}.\n")
    for hook, verdicts in found.by_hook.items():
        for verdict, examples in sorted(verdicts.items()):
            _show_examples(hook, verdict, examples)
    if silent := [hook.name for hook, verdicts in found.by_hook.items() if not verdicts]:
        output.say(f"Silent: {', '.join(silent)}")
    for line in (*calls.skipped_lines(replayable.skipped), *calls.passed_over(history)):
        output.say(line)


def _show_examples(hook: Hook, verdict: str, examples: CallCounter) -> None:
    outcome = OUTCOMES.get(verdict, verdict)
    if hook.mode == "audit" and verdict != "error":
        outcome = f"would be {outcome} (audit mode)"
    output.say(f"{hook.name}: {examples.count:,} {outcome}", calls.COLOURS.get(verdict))
    for example in examples.kept:
        output.say(f"  {calls.spell_counted(example)}")
        if verdict == "error":
            output.say(f"    {one_line(example.message)}")
    if examples.kept and examples.not_kept:
        output.say(f"  and {examples.not_kept:,} more")
    output.say()


def as_data(found: Tally, history: History, replayable: ReplayableHooks) -> dict[str, object]:
    hooks = [
        {
            "hook": hook.name,
            "mode": hook.mode,
            "counts": {verdict: examples.count for verdict, examples in verdicts.items()},
            "examples": {
                verdict: list(map(asdict, examples.kept)) for verdict, examples in verdicts.items()
            },
        }
        for hook, verdicts in found.by_hook.items()
    ]
    return {
        **calls.history_as_data(history),
        "decisions": found.decisions,
        "hooks": hooks,
        "skipped": replayable.skipped,
        "problems": replayable.problems,
    }
