"""Waivers: a config lets one of its own hooks only audit, until a date."""

from collections.abc import Iterator, Sequence

from hookfw.base.errors import HookfwError, did_you_mean
from hookfw.base.remotes import url_matches
from hookfw.compile.scopes import Scope
from hookfw.config.model import Waiver
from hookfw.model.hook import Hook, today
from hookfw.model.weakening import Weakening


def waiver_for(hook: Hook, scope: Scope, origin_url: str) -> Waiver | None:
    """The scope's waiver for this hook that holds here today. Of several, the longest."""
    holding = [
        waiver
        for waiver in scope.config.waivers
        if waiver.hook in hook.names
        and waiver.until >= today()
        and (waiver.repos is None or url_matches(origin_url, waiver.repos))
    ]
    return max(holding, key=lambda waiver: waiver.until, default=None)


def waived(hook: Hook, waiver: Waiver | None) -> Hook:
    if waiver is None or hook.mode == "audit":
        return hook
    return hook.changed(mode="audit", waived_until=waiver.until, mode_after_waiver=hook.mode)


def effect_of(waiver: Waiver, scope: Scope, running: Sequence[Hook]) -> Iterator[Weakening]:
    """What the waiver does to the hooks of one name. Another scope may still enforce the hook."""
    name, until = running[0].name, waiver.until
    if other := next((hook for hook in running if hook.mode != "audit"), None):
        cause = f"is not waived by {waiver.place}: the {other.scope} config keeps it on"
        remedy = "Waive it there, or remove this waiver."
        yield Weakening(name, "ignored", cause, remedy, scope.name, until=until)
    elif any(hook.waived_until == until and hook.is_of(scope.name) for hook in running):
        cause = f"is waived through {until}, and only audits: {waiver.reason}"
        remedy = f"To end that sooner, remove the waiver at {waiver.place}."
        yield Weakening(name, "waived", cause, remedy, scope.name, until=until)


def idle_waivers(scope: Scope, enabled: Sequence[Hook] | None) -> Iterator[HookfwError]:
    """Warnings for the expired, and for those of no hook in `enabled`, where that is known."""
    names = [name for hook in enabled or () for name in hook.names]
    for waiver in scope.config.waivers:
        if waiver.until < today():
            message = f"The waiver for {waiver.hook} expired after {waiver.until}."
            yield HookfwError(message, waiver.place, "Remove it, or give it a new date.")
        elif enabled is not None and waiver.hook not in names:
            message = f"This waiver has no effect: its file does not enable {waiver.hook}."
            hint = did_you_mean(waiver.hook, names) or "Move it to the config that does."
            yield HookfwError(message, waiver.place, hint)
