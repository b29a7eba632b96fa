"""`hookfw replay`."""

import click

from hookfw.base.errors import HookfwError
from hookfw.cli import options
from hookfw.cli.render import calls, output
from hookfw.replay.history import History
from hookfw.replay.replayable import check_names, current_hooks
from hookfw.replay.tally import tally


@click.command("replay")
@click.argument("paths", metavar="[PATH]...", nargs=-1, type=click.Path(exists=True))
@options.number(
    "--examples", default=5, show_default=True, help="Show up to N calls for each hook and verdict."
)
@options.include
@options.as_json
def command(
    paths: tuple[str, ...], examples: int, included: tuple[str, ...], as_json: bool
) -> None:
    """Show what today's hooks would say of past tool calls. None of the calls is run.

    PATH is a Claude Code transcript or a folder of them; the default is this project's.
    """
    project = options.current_project()
    replayable = current_hooks(project)
    check_names(included, replayable.hooks)
    history = History(project, paths)
    if not history.transcripts:
        where = ", ".join(paths) or f"{output.short_path(history.folder)} for this project"
        hint = "Name a transcript (.jsonl), or a folder of them: `hookfw replay PATH`."
        raise HookfwError(f"There are no transcripts in {where}.", hint=hint)
    output.problems(replayable.problems)
    with calls.progress(history) as progress:
        found = tally(replayable, history.events(progress), included, examples)
    if not history.seen["calls"] and (counts := calls.passed_over(history)):
        hint = "A transcript is Claude Code's record of a session, in JSON Lines."
        raise HookfwError(f"No tool call was found. {counts[0]}", hint=hint)
    if as_json:
        output.print_json(calls.tally_as_data(found, history))
    else:
        calls.show_tally(found, history)
