"""The hook itself. It loads the rest only for a call that may destroy something."""

from __future__ import annotations

from hookfw import Context, Verdict, allow, ask
from hookfw.base.globs import is_within
from hookfw.policies.guards.common import project_root, quoted
from hookfw.policies.guards.data_loss.tools import PROGRAMS, STARTERS, tool_name
from hookfw.policies.guards.reach import judged_programs, judged_runs, judged_writes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hookfw.shell.effects import Command

_WORD_COST = 30  # of the call's budget of work


def confirm_data_loss(ctx: Context) -> Verdict:
    if loss := _loss_of_files(ctx) or _loss_by_tools(ctx):
        return ask(f"{loss}. This cannot be undone: go ahead only if that data is not needed.")
    return allow()


def _loss_of_files(ctx: Context) -> str:
    writes = judged_writes(ctx)
    root = project_root(ctx) if writes else ""
    stays_inside = all(is_within(write.path, root) for write, _ in writes)
    if stays_inside and "rsync" not in judged_programs(ctx):
        return ""
    from hookfw.policies.guards.data_loss.files import LocalFiles

    return LocalFiles(ctx).loss()


def _loss_by_tools(ctx: Context) -> str:
    for command in filter(_may_destroy, judged_runs(ctx, filter(_is_known, judged_programs(ctx)))):
        from hookfw.policies.guards.data_loss.stores import loss_by

        if loss := loss_by(command, ctx):
            return f"{quoted(command)} {loss}"
    return ""


def _is_known(program: str) -> bool:
    return program.rstrip("0123456789.") in STARTERS or tool_name(program) in PROGRAMS


def _may_destroy(command: Command) -> bool:
    words = command.argv if command.program.rstrip("0123456789.") in STARTERS else command.argv[:1]
    if PROGRAMS.isdisjoint(map(tool_name, words)):
        return False
    from hookfw.policies.guards.data_loss.patterns import may_destroy

    command._limits.charge(_WORD_COST * len(command.argv))
    return may_destroy(command.argv, command.stdin or "")
