"""Keeping a hook from the last plan while its source cannot be had."""

from collections.abc import Sequence

from hookfw.compile.merge import UNKNOWN_HOOKS
from hookfw.model.hook import Hook


def with_last_good(hooks: list[Hook], last: Sequence[Hook]) -> list[Hook]:
    """Replace each hook that cannot run with the working one from the last plan, if any."""
    working = [hook for hook in last if not hook.is_unavailable]
    live = {hook.key for hook in hooks if not hook.is_unavailable}
    kept: list[Hook] = []
    for hook in hooks:
        earlier = [old for old in working if _stands_for(hook, old) and old.key not in live]
        if hook.source == "custom":  # their code is gone too; they only say where `on_error` holds
            gone = [old.made_unavailable(hook.problem) for old in last if _stands_for(hook, old)]
            earlier = [old.changed(files=hook.files) for old in gone if old.key not in live]
        kept += [one for one in earlier or [hook] if one not in kept]
    return kept


def _stands_for(hook: Hook, old: Hook) -> bool:
    # A plugin's own name is not known while it cannot be read.
    same_name = hook.source in (old.source, old.former_source)
    same_source = same_name and (hook.repo, hook.subdir) == (old.repo, old.subdir)
    whole_source = hook.id == UNKNOWN_HOOKS or hook.source == "custom"
    return hook.is_unavailable and same_source and (whole_source or hook.id in old.names)
