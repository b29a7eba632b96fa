"""Telling the user about the plan often enough to be seen, and not on every call."""

from hookfw.api.event import Event
from hookfw.base import files, places
from hookfw.base.errors import HookfwError
from hookfw.base.text import one_line
from hookfw.model.plan import Plan

# The events on which a host shows a message to the user.
SEEN_EVENTS = ("SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUse", "Stop")
REMEMBERED = 200


def due(plan: Plan, event: Event, plan_path: str) -> list[str]:
    """The notices to show now: news once; problems at session start and on the next event."""
    if event.name not in SEEN_EVENTS:
        return []
    starting = event.name == "SessionStart"
    occasions = {f"{plan.made_at} {text}": text for text in plan.news}
    if not starting:
        occasions |= {f"{event.session_id} {text}": text for text in plan.problems}
    texts = [*(plan.problems if starting else ()), *_first_time(occasions, plan_path + ".told")]
    return [f"hookfw: {one_line(text, 1000)}" for text in texts]


def _first_time(occasions: dict[str, str], path: str) -> list[str]:
    try:
        told = files.read_text(path).split()
    except (OSError, HookfwError):
        told = []
    keyed = {places.key_for(occasion)[-24:]: text for occasion, text in occasions.items()}
    new = {key: text for key, text in keyed.items() if key not in told}
    try:
        if new:
            files.write_text(path, "\n".join([*told, *new][-REMEMBERED:]))
    except OSError:
        pass  # then they are told again, which is the safe side
    return list(new.values())
