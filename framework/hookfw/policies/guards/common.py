"""What several guards need: the effects to judge, allowed paths, and quoting for messages."""

from __future__ import annotations

import os

from hookfw.base.globs import is_within, path_matches, real_path
from hookfw.base.text import shorten
from hookfw.base.words import code as code

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hookfw import Command, Context, Effect, Write


def judged(ctx: Context, kind: str, *whats: str) -> list[Effect]:
    """Return the certain effects of one kind, wherever they happen. `whats` narrows them."""
    of_kind = [effect for effect in ctx.effects if effect.kind == kind]
    return [effect for effect in of_kind if (not whats or effect.what in whats) and effect.certain]


def judged_here(ctx: Context, kind: str, *whats: str) -> list[Effect]:
    return [effect for effect in judged(ctx, kind, *whats) if effect.place == "here"]


def judged_writes(ctx: Context) -> list[Write]:
    """Return the certain changes to this machine's files and folders, those of scripts too."""
    return judged_here(ctx, "writes", "file", "folder")  # type: ignore[return-value]  # all Writes


def command_of(effect: Effect) -> Command:
    """Return the command of an effect that no file tool can have."""
    assert effect.command
    return effect.command


def is_allowed_path(path: str, ctx: Context) -> bool:
    """Whether the `allow_paths` param covers it. A relative entry starts at the project root."""
    entries = (os.path.expanduser(entry) for entry in ctx.params["allow_paths"] if entry)
    folders = (real_path(os.path.join(ctx.project_dir, entry)) for entry in entries)
    return any(is_within(path, folder) or path_matches(folder, path, "/") for folder in folders)


def is_allowed_command(effect: Effect, ctx: Context) -> bool:
    """Whether the `allow_patterns` param covers its command, or one that carries it."""
    commands = (*effect.command.carriers, effect.command) if effect.command else ()
    return any(one.matches(pattern) for one in commands for pattern in ctx.params["allow_patterns"])


def quoted(effect: Effect) -> str:
    """Return an effect's command for a message, as it was typed, with its script and line."""
    command = command_of(effect)
    if command.carriers and command.carriers[0].origin == command.origin:
        command = command.carriers[0]
    words = [f'"{one}"' if " " in one else one for one in command.argv[1:]]
    text = " ".join([command.program, *words])
    for redirection in command.redirections:
        if redirection.target == effect.target:  # then the words alone do no harm
            text = f"{shorten(text, 80)} {_redirection(redirection)}"
            break
    return code(text) + origin_of(effect)


def _redirection(effect: Effect) -> str:
    path = effect.target.removeprefix(f"{command_of(effect).cwd}/")
    if is_within(path, home := real_path(os.path.expanduser("~"))):
        path = "~" + path.removeprefix(home)
    if effect.kind == "reads":
        return f"< {path}"
    return f">> {path}" if effect.how == "appends" else f"> {path}"


def origin_of(effect: Effect) -> str:
    """Return the words that name an effect's script and line, if it comes from one."""
    return f" (in {effect.origin})" if effect.origin else ""
