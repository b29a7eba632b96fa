"""What `autoupdate --replay` adds to the report: an update's effect on past sessions."""

from dataclasses import asdict

from hookfw.base.text import one_line
from hookfw.cli.render import calls
from hookfw.cli.render.update_report import Effect
from hookfw.policies.secrets.detector import mask
from hookfw.replay.difference import ALWAYS_STATED, Difference
from hookfw.replay.tally import CallCounter

# With every kind of change at once, this still fits the 65,536 characters of a pull request.
CALLS_SHOWN = 20


def effect_of(replayed: Difference) -> Effect:
    return Effect(_summary(replayed), _sections(replayed), _footnotes(replayed), _as_data(replayed))


def _summary(replayed: Difference) -> str:
    if not replayed.history.seen["calls"]:
        return "No past calls were found, so the effect is not known. See `--transcripts`."
    counts = [
        f"{examples.count:,} {change}"
        for change, examples in replayed.changes.items()
        if examples.count or change in ALWAYS_STATED
    ]
    return f"Replayed {calls.calls_and_transcripts(replayed.history)}: {', '.join(counts)}."


def _sections(replayed: Difference) -> list[tuple[str, list[str]]]:
    return [(name.capitalize(), _calls(one)) for name, one in replayed.changes.items() if one.count]


def _calls(examples: CallCounter) -> list[str]:
    shown = examples.kept[:CALLS_SHOWN]
    more = examples.count - sum(example.count for example in shown)
    lines = [f"{calls.spell_counted(one)}  [{one.hook}]" for one in shown]
    return [*lines, f"and {more:,} more"] if more else lines


def _footnotes(replayed: Difference) -> list[str]:
    return [
        *(one_line(mask(problem), 1000) for problem in replayed.problems),
        *calls.skipped_lines(replayed.skipped),
        *calls.passed_over(replayed.history),
    ]


def _as_data(replayed: Difference) -> dict[str, object]:
    changes = {
        change.replace(" ", "_"): {"count": one.count, "examples": list(map(asdict, one.kept))}
        for change, one in replayed.changes.items()
    }
    return {
        **calls.history_as_data(replayed.history),
        "changes": changes,
        "skipped": replayed.skipped,
        "problems": replayed.problems,
    }
