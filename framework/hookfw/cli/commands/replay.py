"""`hookfw replay`."""

import os
from dataclasses import asdict

import click

from hookfw.base.errors import HookfwError
from hookfw.base.text import one_line
from hookfw.cli import options
from hookfw.cli.render import calls as replaying
from hookfw.cli.render import output
from hookfw.hosts.claude.transcripts import transcripts_dir
from hookfw.model.hook import Hook
from hookfw.model.project import Project
from hookfw.replay.examples import Examples
from hookfw.replay.history import History
from hookfw.replay.replayable import Lineup, check_names, current_lineup
from hookfw.replay.tally import Tally, tally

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


@click.command("replay")
@click.argument("paths", metavar="[PATH]...", nargs=-1, type=click.Path(exists=True))
@click.option(
    "--examples",
    "limit",
    type=click.IntRange(min=0),
    default=5,
    show_default=True,
    metavar="N",
    help="Show up to N calls for each hook and verdict.",
)
@replaying.include
@options.as_json
def command(paths: tuple[str, ...], limit: int, included: tuple[str, ...], as_json: bool) -> None:
    """Show what today's hooks would say of past tool calls. None of the calls is run.

    PATH is a Claude Code transcript or a folder of them; the default is this project's.
    """
    project = Project(os.getcwd())
    lineup = current_lineup(project)
    check_names(included, lineup.hooks)
    history = History(project, paths)
    if not history.transcripts:
        where = ", ".join(paths) or f"{output.short_path(transcripts_dir())} for this project"
        hint = "Name a transcript (.jsonl), or a folder of them: `hookfw replay PATH`."
        raise HookfwError(f"There are no transcripts in {where}.", hint=hint)
    for problem in lineup.problems:
        output.warn(problem)
    with replaying.progress(history) as progress:
        found = tally(lineup, history.events(progress), included, limit)
    if not history.seen["calls"] and (counts := replaying.passed_over(history)):
        hint = "A transcript is Claude Code's record of a session, in JSON Lines."
        raise HookfwError(f"No tool call was found. {counts[0]}", hint=hint)
    if as_json:
        output.print_json(_as_data(found, history, lineup))
    else:
        _show(found, history, lineup)


def _show(found: Tally, history: History, lineup: Lineup) -> None:
    totals = ", ".join(f"{count:,} {OUTCOMES[kind]}" for kind, count in found.decisions.items())
    output.say(f"Replayed {replaying.extent(history)}: {totals}.\n")
    for hook, verdicts in found.by_hook.items():
        for verdict, examples in sorted(verdicts.items()):
            _show_examples(hook, verdict, examples)
    if silent := [hook.name for hook, verdicts in found.by_hook.items() if not verdicts]:
        output.say(f"Silent: {', '.join(silent)}")
    replaying.show_skipped(lineup.skipped)
    for line in replaying.passed_over(history):
        output.say(line)


def _show_examples(hook: Hook, verdict: str, examples: Examples) -> None:
    outcome = OUTCOMES.get(verdict, verdict)
    if hook.mode == "audit" and verdict != "error":
        outcome = f"would be {outcome} (audit mode)"
    output.say(f"{hook.name}: {examples.count:,} {outcome}", replaying.COLOURS.get(verdict))
    for example in examples.kept:
        output.say(f"  {replaying.spell_example(example)}")
        if verdict == "error":
            output.say(f"    {one_line(example.message)}")
    if examples.kept and examples.not_kept:
        output.say(f"  and {examples.not_kept:,} more")
    output.say()


def _as_data(found: Tally, history: History, lineup: Lineup) -> dict[str, object]:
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
        **replaying.history_as_data(history),
        "decisions": found.decisions,
        "hooks": hooks,
        "skipped": lineup.skipped,
        "problems": lineup.problems,
    }
