"""Per agent: event names, reply format, settings file. Nothing else knows who is speaking."""

HOST_NAMES = ("claude", "codex", "gemini")
DEFAULT_HOST = "claude"
