"""Claude Code."""

from hookfw.hosts import SettingsFolder

FOLDER = SettingsFolder(
    "Claude Code",
    ".claude",
    ("settings.json", "settings.local.json"),
    system_folders=("/etc/claude-code", "/Library/Application Support/ClaudeCode"),
    variable="CLAUDE_CONFIG_DIR",
    notes=("plans", "todos", "agent-memory", "projects/*/memory", "projects/**/tool-results"),
)
