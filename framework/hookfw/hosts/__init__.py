"""The agents that hookfw serves. To add one, make its folder and add its name to `HOST_NAMES`.

A host's `__init__.py` defines `FOLDER`, a `SettingsFolder`, and its `host.py` defines `HOST`, a
`Host`. They are apart so that protect-hooks can know every host's files without loading its code.
A host that also runs Claude Code's entries defines `sent` beside `FOLDER`, to know its own events.
"""

from hookfw.hosts.host import Host, SettingsFolder

HOST_NAMES = ("claude", "codex", "gemini", "copilot", "cursor", "opencode")
DEFAULT_HOST = HOST_NAMES[0]  # hooks see every host's events in this one's format


def get_host(name: str = DEFAULT_HOST) -> Host:
    host: Host = __import__(f"hookfw.hosts.{name}.host", fromlist=["HOST"]).HOST
    return host


def sender_of(payload: dict[str, object], entry_host: Host) -> Host:
    """The host that an event comes from, which need not be the one that the entry is for."""
    for name in HOST_NAMES if entry_host.name == DEFAULT_HOST else ():
        package = __import__(f"hookfw.hosts.{name}", fromlist=["FOLDER"])
        if hasattr(package, "sent") and package.sent(payload):
            return get_host(name)
    return entry_host


def settings_folders() -> list[SettingsFolder]:
    return [__import__(f"hookfw.hosts.{name}", fromlist=["FOLDER"]).FOLDER for name in HOST_NAMES]
