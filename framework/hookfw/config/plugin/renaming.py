"""Keeping a plugin's ids across releases.

An id is made from one release alone, so a new handler for the same script can change it, or take
it. A source's `ids` then says which of the ids made for this release each older one stands for.
"""

from collections.abc import Mapping
from dataclasses import replace

from hookfw.config.model import Definition, Manifest, Use
from hookfw.config.plugin.ids import likenesses, plain_name
from hookfw.languages import get_language

Hooks = dict[str, Definition]


def ids_to_keep(old: Hooks, new: Hooks) -> dict[str, str]:
    """Pair the handlers of two releases, the most alike first. Returns the ids that differ."""
    before, after = _likenesses(old), _likenesses(new)
    kept = {}
    for step in range(max(map(len, before.values()), default=0)):
        for name, signs in list(before.items()):
            rivals, matches = (
                [one for one in side if side[one][step] == signs[step]] for side in (before, after)
            )
            if len(rivals) == len(matches) == 1:
                kept[name] = matches[0]
                del before[name], after[matches[0]]
    return {name: now for name, now in kept.items() if name != now}


def with_ids(manifest: Manifest, ids: Mapping[str, str]) -> Manifest:
    """The hooks under their kept ids. A newcomer that would take one gets a number."""
    kept = {now: name for name, now in ids.items() if now in manifest.hooks}
    hooks: Hooks = {}
    for made, definition in manifest.hooks.items():
        name, number = kept.get(made, made), 1
        while made not in kept and name in (
            *kept.values(),
            *hooks,
            *manifest.hooks.keys() - {made},
        ):
            number += 1
            name = f"{made}-{number}"
        hooks[name] = replace(definition, id=name)
    return replace(manifest, hooks=hooks)


def namesakes(manifest: Manifest, use: Use) -> list[str]:
    """The hooks that an id may have meant, when a `rev` set by hand has several of that name."""
    if use.id in manifest.hooks:
        return []
    return [name for name, one in manifest.hooks.items() if _plain_name(one) == use.id]


def _plain_name(hook: Definition) -> str:
    """Empty for a hook of a manifest, whose author gave it its id."""
    if not hook.handler or get_language(hook.language).keys:
        return ""
    return plain_name((hook.settings.events or [""])[0], hook.handler)


def _likenesses(hooks: Hooks) -> dict[str, list[object]]:
    return {
        name: [*((plain, sign) for sign in likenesses(hook.handler)), name, plain]
        for name, hook in hooks.items()
        if (plain := _plain_name(hook))
    }
