"""Compare what each scope asked of a hook with what runs, and put the difference into words."""

from collections.abc import Iterator, Sequence

from hookfw.base import globs
from hookfw.base.immutable import immutable
from hookfw.compile.merge import Choice
from hookfw.compile.scopes import Scope
from hookfw.model.hook import Hook
from hookfw.model.scopes import SCOPES
from hookfw.model.weakening import Weakening

MODES = {"audit": "only audits", "ask": "asks where it would deny", "enforce": ""}  # weakest first


@immutable
class Resolved:
    """A choice, and the hook that comes of it, before any waiver."""

    choice: Choice
    hook: Hook


def differences(asked: Resolved, running: Sequence[Resolved]) -> Iterator[Weakening]:
    """For one scope's use of a hook: how the hook does less, or which settings count for nought."""
    choice, name = asked.choice, asked.hook.name
    scope = choice.origin.scope
    if not running:
        if choice.use.enabled:
            yield left_out(name, scope)
        return
    if choice.use.enabled and all(_lacks(asked.hook, one.hook) for one in running):
        other = running[-1]
        cause = f"{' and '.join(_lacks(asked.hook, other.hook))}: {_winners(choice, other.choice)}"
        cause += f" overrides the {scope.name} config"
        remedy = f"Change that, or add `required: true` at {choice.use.place}."
        yield Weakening(name, "overridden", cause, remedy, scope.name)
    elif not scope.only_required and (keys := _without_effect(asked, running[0])):
        first = running[0].choice
        verb = "requires" if first.required else "decides"
        cause = f"is not changed by {', '.join(keys)} at {choice.use.place}: "
        cause += f"the {first.origin.scope.name} config {verb} it"
        remedy = f"Remove that, or change {first.use.place}."
        yield Weakening(name, "ignored", cause, remedy, scope.name)
    elif choice.use.enabled and choice.use.params is not None and not choice.required:
        first = running[0].choice
        if first.required and running[0].hook.params != asked.hook.params:
            cause = f"is not loosened by `params` at {choice.use.place}: "
            cause += f"it also runs as the {first.origin.scope.name} config requires"
            remedy = f"Remove them, or change {first.use.place}."
            yield Weakening(name, "ignored", cause, remedy, scope.name)


def left_out(name: str, scope: Scope, instead: Sequence[Scope] = ()) -> Weakening:
    """A hook that a subfolder does not inherit, or a custom one that others take the place of."""
    if scope.only_required:
        cause = f"is off in this subfolder, whose config takes the place of {scope.config.path}"
        remedy = "Add `inherit: true` to the subfolder's config."
    else:
        place = instead[-1].config.custom_hooks_place
        cause = f"is off: `custom_hooks` at {place} takes the place of the {scope.name} config's "
        cause += scope.config.custom_hooks or ""
        remedy = f"Add `required: true` at the top of {scope.config.path}."
    return Weakening(name, "dropped", cause, remedy, scope.name)


def _lacks(asked: Hook, runs: Hook) -> list[str]:
    """Each way in which `runs` may do less. Nothing says which of two params is the stricter."""
    if asked.is_unavailable or runs.is_unavailable:
        return []  # that is told by itself
    strength = list(MODES).index
    params = [key for key, value in asked.params.items() if runs.params.get(key) != value]
    ways = {
        MODES[runs.mode]: strength(runs.mode) < strength(asked.mode),
        "allows the call when it fails": asked.on_error == "deny" and runs.on_error != "deny",
        "runs on fewer events": not set(asked.events) <= set(runs.events),
        "runs on fewer tools": not _covers(runs.tools, asked.tools),
        "runs on fewer paths": not _covers(runs.paths, asked.paths),
        f"runs with other params ({', '.join(params)})": bool(params),
        f"runs at another commit ({runs.rev})": runs.commit != asked.commit,
        "has another definition": runs.commit == asked.commit and _code(runs) != _code(asked),
    }
    return [way for way, holds in ways.items() if holds]


def _covers(patterns: Sequence[str], others: Sequence[str]) -> bool:
    """An empty list stands for everything."""
    return not patterns or all(
        any(one == other or globs.matches(one, other) for one in patterns)
        for other in others or ["*"]
    )


def _code(hook: Hook) -> object:
    return hook.language, hook.entry, hook.files, {**hook.rule, "message": ""}


def _winners(asked: Choice, other: Choice) -> str:
    """The places that give the running hook its settings and its params."""
    uses = [use for use in (other.use, other.params_use) if use and use is not asked.use]
    return " with ".join(dict.fromkeys(str(use.place) for use in uses or [other.use]))


def _without_effect(asked: Resolved, first: Resolved) -> list[str]:
    use, scope = asked.choice.use, asked.choice.origin.scope
    if use is first.choice.use or first.hook.is_unavailable or asked.choice.required:
        return []
    if use.enabled:
        given = {key: value for key, value in vars(use.settings).items() if value is not None}
        return [
            f"`{key}: {value}`" if isinstance(value, str) else f"`{key}`"
            for key, value in given.items()
            if value != getattr(first.hook, key)
            and not (isinstance(value, list) and set(value) == set(getattr(first.hook, key)))
        ]
    if use.params:
        return ["`params` beside `enabled: false`"]
    # Turning on what an earlier scope has off, or what the user has off elsewhere, is ordinary.
    is_later = scope.rank > first.choice.origin.scope.rank
    return ["`enabled: false`"] if is_later and SCOPES[scope.name].in_clone else []
