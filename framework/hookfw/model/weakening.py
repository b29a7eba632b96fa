"""A weakening: one way in which a hook does less than a scope asked for."""

from __future__ import annotations

from hookfw.base.text import one_line

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Container, Iterable

    from hookfw.base.json_types import WeakeningKind, WeakeningRecord


class Weakening:
    """Compile works these out. Commands, the session notice and the log only print them.

    `cause` goes on from the hook's name, as in "only audits: ...". `remedy` is a sentence.
    `scope` is the one that asked for more. With a `host`, it holds on that agent alone.
    `until` is a waiver's last day. A `minor` one is left out of the session notice.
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
        host_title: str = "",
        minor: bool = False,
    ) -> None:
        self.hook = hook
        self.kind = kind
        self.cause = cause
        self.remedy = remedy
        self.scope = scope
        self.host = host
        self.until = until
        self.host_title = host_title
        self.minor = minor

    def as_data(self) -> WeakeningRecord:
        """For the log, and for JSON output."""
        return {
            "hook": self.hook,
            "kind": self.kind,
            "cause": self.cause,
            "remedy": self.remedy,
            "scope": self.scope,
            "host": self.host,
            "until": self.until,
        }

    def __str__(self) -> str:
        where = f"On {self.host_title}, " if self.host else ""
        return one_line(f"{where}{self.hook} {self.cause.rstrip('.')}. {self.remedy}", 1000)


def on_hosts(weakenings: Iterable[Weakening], hosts: Container[str]) -> list[Weakening]:
    """Those that hold on any of these hosts, each once."""
    return list({str(one): one for one in weakenings if not one.host or one.host in hosts}.values())
