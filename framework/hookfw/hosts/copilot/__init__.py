"""GitHub Copilot CLI."""

import os

from hookfw.hosts import SettingsFolder

# Each of these can hold hooks, and `disableAllHooks`, which turns off those of every file.
PROJECT_SETTINGS = (".github/copilot/settings.json", ".github/copilot/settings.local.json")

FOLDER = SettingsFolder(
    "Copilot CLI",
    ".github/hooks",
    ("hookfw.json", "*.json"),
    system_folders=("/etc/github-copilot/policy.d",),
    variable="COPILOT_HOME",
    notes=("session-state",),
    user_name=".copilot/hooks",
    other_files=(*PROJECT_SETTINGS, ".copilot/settings.json", ".copilot/config.json"),
    signs=(".github/hooks", ".github/copilot"),
)


def sent(payload: dict[str, object]) -> bool:
    """Whether an event that came through Claude Code's entry is Copilot's."""
    if not payload:
        return "COPILOT_CLI" in os.environ and "CLAUDECODE" not in os.environ
    return "timestamp" in payload and payload.keys().isdisjoint(("tool_use_id", "cursor_version"))
