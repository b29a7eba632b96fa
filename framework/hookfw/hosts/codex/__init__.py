"""Codex CLI."""

from hookfw.hosts import SettingsFolder

FOLDER = SettingsFolder(
    "Codex", ".codex", ("hooks.json", "config.toml"), ("/etc/codex",), "CODEX_HOME"
)
