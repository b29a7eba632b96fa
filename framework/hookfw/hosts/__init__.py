"""The agents that hookfw serves. To add one, make its folder and add its name to `HOST_NAMES`.

A host's `__init__.py` defines `FOLDER`, a `SettingsFolder`, and its `host.py` defines `HOST`, a
`Host`. They are apart so that protect-hooks can know every host's files without loading its code.
"""

from hookfw.hosts.host import Host, SettingsFolder

HOST_NAMES = ("claude", "codex", "gemini")
DEFAULT_HOST = HOST_NAMES[0]  # hooks see every host's events in this one's format


def get_host(name: str = DEFAULT_HOST) -> Host:
    host: Host = __import__(f"hookfw.hosts.{name}.host", fromlist=["HOST"]).HOST
    return host


def settings_folders() -> list[SettingsFolder]:
    return [__import__(f"hookfw.hosts.{name}", fromlist=["FOLDER"]).FOLDER for name in HOST_NAMES]
