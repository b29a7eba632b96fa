"""Gemini CLI."""

from hookfw.hosts.host import SettingsFolder

FOLDER = SettingsFolder(
    "Gemini CLI", ".gemini", ("settings.json",), ("/etc/gemini-cli",), notes=("tmp",)
)
