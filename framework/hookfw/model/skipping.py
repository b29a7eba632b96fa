"""HOOKFW_SKIP. It is the agent's variable, so unlike other weakenings compile cannot know it."""

from __future__ import annotations

import os

from hookfw.model.weakening import Weakening

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

    from hookfw.model.hook import Hook


def is_skipped(hook: Hook) -> bool:
    return not without_skipped([hook])


def without_skipped(hooks: Sequence[Hook]) -> list[Hook]:
    names = _names()
    return [h for h in hooks if h.required or not any(name in h.names for name in names)]


def skips(hooks: Sequence[Hook]) -> Iterator[Weakening]:
    """What each name in the variable does: it turns a hook off, or it has no effect."""
    remedy = "Take it out of HOOKFW_SKIP."
    for name in _names():
        named = {hook.name: hook for hook in hooks[::-1] if name in hook.names}
        for hook in named.values():
            if hook.required:
                cause = f"still runs despite HOOKFW_SKIP: the {hook.scope} config requires it"
                yield Weakening(hook.name, "ignored", cause, remedy, hook.scope)
            else:
                cause = "is off: HOOKFW_SKIP turns it off"
                yield Weakening(hook.name, "skipped", cause, remedy, hook.scope)
        if not named:
            from hookfw.base.errors import did_you_mean

            hint = did_you_mean(name, [hook.name if "/" in name else hook.id for hook in hooks])
            cause = "is in HOOKFW_SKIP, but no hook of that name is on here"
            yield Weakening(name, "ignored", cause, hint or remedy)


def _names() -> list[str]:
    names = map(str.strip, os.environ.get("HOOKFW_SKIP", "").split(","))
    return list(dict.fromkeys(filter(None, names)))
