"""OpenCode."""

from hookfw.hosts import SettingsFolder

FOLDER = SettingsFolder(
    "OpenCode",
    ".opencode/plugins",
    ("hookfw.js", "*.js", "*.ts"),  # any plugin can change a call after ours has seen it
    system_folders=(),
    variable="XDG_CONFIG_HOME",
    user_name=".config/opencode/plugins",
    signs=(".opencode", "opencode.json", "opencode.jsonc"),
)
