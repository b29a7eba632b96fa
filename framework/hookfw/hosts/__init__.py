"""Per agent: event names, reply format, settings file. Nothing else knows who is speaking."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hookfw.hosts.host import Host

HOST_NAMES = ("claude", "codex", "gemini")
DEFAULT_HOST = "claude"


def get_host(name: str) -> Host:
    host: Host = __import__(f"hookfw.hosts.{name}.host", fromlist=["HOST"]).HOST
    return host
