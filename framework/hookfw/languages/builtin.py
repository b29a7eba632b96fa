"""Built-in hooks. They are trusted not to exit or print, so they run inside dispatch."""

from __future__ import annotations

import sys

from hookfw.model.failures import TimeLimit

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from hookfw.api.context import Context
    from hookfw.api.verdicts import Verdict
    from hookfw.model.hook import Hook


def run(hook: Hook, context: Context) -> Verdict | None:
    module, _, function = hook.entry.partition(":")
    if module not in sys.modules:
        __import__(module)
    judge: Callable[[Context], Verdict | None] = getattr(sys.modules[module], function)
    if not hook.timeout:
        return judge(context)
    with TimeLimit(hook.timeout):
        return judge(context)
