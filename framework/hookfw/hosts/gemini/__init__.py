"""Gemini CLI."""

from hookfw.hosts import SettingsFolder

FOLDER = SettingsFolder(
    "Gemini CLI",
    ".gemini",
    ("settings.json",),
    system_folders=("/etc/gemini-cli", "/Library/Application Support/GeminiCli"),
    variable="GEMINI_CLI_HOME",
    variable_is_parent=True,
    notes=("tmp",),
)
