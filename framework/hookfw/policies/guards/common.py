"""What several guards need: where a path lies, and how to quote a command."""

import os

from hookfw import Context
from hookfw.base.globs import is_within, path_matches, real_path
from hookfw.shell.effects import Command


def project_root(ctx: Context) -> str:
    """The project's folder with links resolved, as they are in a call's paths."""
    return real_path(ctx.project_dir)


def is_allowed_path(path: str, ctx: Context) -> bool:
    """Whether the `allow_paths` param covers it. A relative entry starts at the project root."""
    entries = (os.path.expanduser(entry) for entry in ctx.params["allow_paths"] if entry)
    folders = (real_path(os.path.join(ctx.project_dir, entry)) for entry in entries)
    return any(is_within(path, folder) or path_matches(folder, path, "/") for folder in folders)


def asks_for_help(command: Command) -> bool:
    return command.has("--help", "--version")


def quoted(command: Command) -> str:
    return code(" ".join([command.program, *command.argv[1:]])) + origin_of(command)


def origin_of(command: Command | None) -> str:
    """Words for a message that name an indirect command's script and line. Empty for any other."""
    return f" (in {command.origin})" if command and command.origin else ""


def code(text: str) -> str:
    """Quote text for a message: shortened, on one line, and in backticks."""
    line = " ".join(text[:1000].split())
    return f"`{line}`" if len(line) <= 160 else f"`{line[:159]}…`"
