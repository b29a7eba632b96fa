"""Precedence: which scope decides a hook that several scopes name."""

from dataclasses import dataclass

from hookfw.compile.origins import Origin
from hookfw.config.model import Use
from hookfw.model.scopes import ScopeName

# Stands for the hooks of a `hooks: all` source that could not be read.
UNKNOWN_HOOKS = "*"


@dataclass(frozen=True)
class Choice:
    """The use that decides a hook's settings, and the one (if any) that gives its params."""

    origin: Origin
    use: Use
    params_use: Use | None = None
    params_scope: ScopeName = ""


def merge(origins: list[Origin]) -> list[Choice]:
    """One choice for each hook that any scope names, in the order that hooks run."""
    uses: dict[tuple[tuple[str, str], str], list[Choice]] = {}
    for origin in origins:
        for use in _uses(origin, origins):
            uses.setdefault((origin.key, use.id), []).append(Choice(origin, use))
    chosen = [_choose(candidates) for candidates in uses.values()]
    rank = {"builtin": 0, "local": 2}
    return sorted(chosen, key=lambda choice: rank.get(choice.origin.source.repo, 1))


def _choose(candidates: list[Choice]) -> Choice:
    first = next((choice for choice in candidates if choice.use.enabled), candidates[0])
    giver = next((choice for choice in candidates if choice.use.params is not None), None)
    if giver is None:
        return first
    return Choice(first.origin, first.use, giver.use, giver.origin.scope.name)


def _uses(origin: Origin, origins: list[Origin]) -> list[Use]:
    """`hooks: all` gives way where the same scope lists a hook of the same source by name."""
    if origin.source.hooks is not None:
        return origin.source.hooks
    named = {
        use.id
        for other in origins
        if other.scope is origin.scope and other.key == origin.key
        for use in other.source.hooks or ()
    }
    offered = origin.manifest.hooks if origin.manifest else [UNKNOWN_HOOKS]
    return [Use(name, origin.source.place) for name in offered if name not in named]
