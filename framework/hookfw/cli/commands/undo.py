"""`hookfw undo`"""

import tempfile

import click

from hookfw.cli import options
from hookfw.cli.render import undo as render
from hookfw.copies import choosing, history, restoring


@click.command()
@click.argument("call_id", metavar="[ID]", required=False)
@click.option(
    "--path",
    "paths",
    metavar="PATH",
    multiple=True,
    help="Restore only this file or folder, even if it has been edited since. Repeatable.",
)
@click.option("--list", "listing", is_flag=True, help="Show the calls that can be undone.")
@click.option("--dry-run", is_flag=True, help="Show the diff, and change nothing.")
@options.as_json
def command(
    call_id: str | None, paths: tuple[str, ...], listing: bool, dry_run: bool, as_json: bool
) -> None:
    """Put back the files that an agent's shell call changed or deleted.

    Without an ID, it takes the last such call in this project.
    """
    calls = choosing.matching(options.current_project().root, call_id, paths)
    if listing:
        render.show_calls([history.summary(call) for call in calls], as_json)
        return
    call = choosing.latest(calls, paths)
    with tempfile.TemporaryDirectory(prefix="hookfw-") as folder:
        steps = restoring.plan(call, call["changes"], folder, despite_edits=bool(paths))
        undo_id = "" if dry_run else restoring.carry_out(call, steps)
        render.show_steps(history.summary(call), steps, undo_id, dry_run=dry_run, as_json=as_json)
    if call is not calls[0] and not as_json:
        render.show_passed_over(history.summary(calls[0]))
    if any(step.outcome == "failed" for step in steps):
        raise SystemExit(1)
