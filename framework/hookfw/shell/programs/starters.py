"""Which commands start something that can be read, and which module in `indirect/` reads it."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hookfw.shell.command import Command

_READERS = {
    **dict.fromkeys(("npm", "pnpm", "yarn", "bun", "turbo", "lerna"), "packages"),
    **dict.fromkeys(("npm-run-all", "run-s", "run-p"), "packages"),
    **dict.fromkeys(("make", "gmake"), "make_targets"),
    "just": "just_recipes",
}
_SHORTHANDS = ("npm:", "pnpm:", "yarn:", "bun:")  # as in `concurrently npm:watch`
SHELLS = ("sh", "bash", "zsh", "dash", "ksh")
# What is installed in such a folder is a tool, and no script of the user's.
_TOOL_FOLDERS = ("/usr/", "/bin/", "/sbin/", "/opt/", "/etc/", "/nix/")
_TOOL_FOLDER_NAMES = ("env/bin/", "node_modules/", "/.nvm/", "/.sdkman/", "/.asdf/", "/.cargo/")


def reader_for(command: Command) -> str:
    """Empty for an ordinary command, which is told without a look at the disk."""
    launch = command._unread
    if launch and launch.kind == "other":
        return "inline"
    if command.program in _READERS:
        return _READERS[command.program]
    if command.argv[:2] == ["node", "--run"] or command.program.startswith(_SHORTHANDS):
        return "packages"
    if command.program in SHELLS and len(command.argv) == 1:
        return "shell_files"  # its script comes on standard input
    path = launch.file if launch else command.argv[0]
    if not launch and "/" not in path:
        return ""
    is_tool = path.startswith(_TOOL_FOLDERS) and not path.startswith(command.cwd + "/")
    return "" if is_tool or any(name in path for name in _TOOL_FOLDER_NAMES) else "shell_files"
