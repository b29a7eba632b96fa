"""One event, put to every hook that listens to it."""

from collections.abc import Collection, Sequence
from typing import Any

from hookfw.api.event import Event
from hookfw.model.events import GUARD_EVENTS
from hookfw.replay.dry_run import deciding, findings_of, scratch_runner
from hookfw.replay.replayable import Lineup
from hookfw.runtime.judge import Judgement
from hookfw.runtime.parts import judge_parts
from hookfw.runtime.runner import Result
from hookfw.shell.effects import Command, TooComplex


def explain(
    lineup: Lineup, event: Event, parts: Sequence[Event], included: Collection[str]
) -> dict[str, Any]:
    """How the event was read and what each hook said, as JSON data. See `Host.parts`."""
    lineup.hooks = [hook for hook in lineup.hooks if any(map(hook.listens_to, parts))]
    # A guard has to run, effects or not: the verdict would be wrong without it.
    is_guarded = event.name in GUARD_EVENTS
    lineup.make_harmless(lambda h: h.side_effects and (h.observer or not is_guarded), included)
    reading = _reading(parts)  # first, so that it is on no hook's clock
    for part in parts:
        part.hook_files = lineup.files
    with scratch_runner(event.project_dir) as runner:
        answer, judgements = judge_parts(lineup.hooks, event, parts, runner, past_deny=True)
    decision = deciding([finding for one in judgements for finding in findings_of(one)])
    return {
        "verdict": answer.decision or "allow",
        "reason": answer.reason,
        "decided_by": decision.hook.name if decision and answer.decision else None,
        "rewritten": answer.tool_input,
        "event": event.name,
        "tool": event.tool_name,
        "cwd": event.cwd,
        "branch": event.branch,
        **reading,
        "hooks": [_account(one, result) for one in judgements for result in one.results],
        "skipped": lineup.skipped,
        "problems": lineup.problems,
    }


def _reading(parts: Sequence[Event]) -> dict[str, Any]:
    try:
        effects = [part.effects for part in parts]
        writes = [write for one in effects for write in one.writes]
        return {
            "commands": [_command(command) for one in effects for command in one.commands],
            "reads": [path for one in effects for path in one.reads],
            "writes": [{"path": one.path, "deleted": one.deleted} for one in writes],
        }
    except TooComplex:  # the hooks' verdicts say so
        return {"commands": [], "reads": [], "writes": []}


def _command(command: Command) -> dict[str, Any]:
    return {
        "argv": command.argv,
        "cwd": command.cwd,
        "branch": command.branch,
        "started_by": command.parent and command.parent.program,
        "unknown": [word for word in command.argv if not command.is_known(word)],
    }


def _account(judgement: Judgement, result: Result) -> dict[str, Any]:
    hook = result.hook
    verdicts = [{"verdict": v.kind, "message": v.message} for v in judgement.recorded(result)]
    error = result.failure.summary if result.failure else hook.problem
    return {
        "hook": hook.name,
        "verdicts": verdicts,
        "error": error or None,
        "printed": result.printed,
        "ms": round(result.seconds * 1000, 2),
        "mode": hook.mode,
        "source": hook.repo or hook.source,
        "rev": hook.rev,
        "commit": hook.commit,
        "scope": hook.scope,
        "params": hook.params,
        "params_scope": hook.params_scope,
    }
