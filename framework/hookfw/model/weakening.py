"""A weakening: one way in which a hook does less than a scope asked for."""

from __future__ import annotations

from hookfw.base.text import one_line

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hookfw.base.json_types import WeakeningKind


class Weakening:
    """Compile works these out. Commands, the session notice and the log only print them.

    `cause` goes on from the hook's name, as in "only audits: ...". `remedy` is a sentence.
    `scope` is the one that asked for more. With a `host`, it holds on that agent alone.
    `until` is a waiver's last day.
    """

    def __init__(
        self,
        hook: str,
        kind: WeakeningKind,
        cause: str,
        remedy: str,
        scope: str = "",
        host: str = "",
        until: str = "",
    ) -> None:
        self.hook = hook
        self.kind = kind
        self.cause = cause
        self.remedy = remedy
        self.scope = scope
        self.host = host
        self.until = until

    def __str__(self) -> str:
        return one_line(f"{self.hook} {self.cause.rstrip('.')}. {self.remedy}", 1000)
