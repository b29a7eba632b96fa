"""The guard against deleting a tree that is not the agent's to delete."""

from __future__ import annotations

import os

from hookfw import Context, Verdict, allow, deny
from hookfw.base.globs import is_within, matches, real_path
from hookfw.policies.guards.common import (
    code,
    command_of,
    is_allowed_path,
    judged,
    judged_here,
    origin_of,
    quoted,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hookfw import Command, Effect

_TREE_COST = 40  # of the call's budget of work


def block_rm_rf(ctx: Context) -> Verdict:
    deletions = judged_here(ctx, "destroys", "tree", "file")
    deleters = {effect.command: effect for effect in deletions if effect.command}
    seen = set()
    for command, effect in deleters.items():
        for word in command.removed_trees:
            if (target := (command.path("."), word, command.is_known(word))) in seen:
                continue
            seen.add(target)
            command.charge(_TREE_COST * (2 if word.startswith(("/", "..")) else 1))
            if (loss := _loss(command, word, ctx)) and not _is_own_file(effect, word, ctx):
                path = command.path(word) or word
                shown = code(word) if path == word else f"{code(word)} ({code(path)})"
                return deny(
                    f"{command.program} would delete {shown}{origin_of(effect)}, {loss}. "
                    "Name folders below the project root or a temp folder by their literal paths, "
                    "or ask the user to delete it."
                )
    for effect in judged(ctx, "destroys", "mounted files"):
        if loss := _vital_loss(effect.target, ctx):
            return deny(f"{quoted(effect)} deletes {code(effect.target)} through a mount, {loss}.")
    return allow()


def _is_own_file(effect: Effect, word: str, ctx: Context) -> bool:
    path = command_of(effect).path(word)
    if not path or not ctx.world.is_live or not os.path.isfile(path):
        return False
    from hookfw.policies.guards.own_work import is_own_file, names_exactly

    return names_exactly(effect) and not _vital_loss(path, ctx) and is_own_file(ctx, path)


def _loss(command: Command, word: str, ctx: Context) -> str:
    """Return why the path in `word` must not be deleted, or "" if it may be."""
    if command.is_known(word):
        path = command.path(word)
        loss = _loss_at(path, ctx) if path else "in a folder that is not known"
        if not word or (loss and _is_made_by_call(path, command, ctx)):
            return ""
        return loss
    # Whatever `build/$name` is, it is no worse than `build/*`.
    start = word.replace("`", "$").replace("{", "$").partition("$")[0]
    path = command.path(start + "*") if start and start[0] != "~" and ".." not in word else None
    if path and not _loss_at(path, ctx) and not _is_all_of_temp(path, ctx):
        return ""
    if _is_below_tmpdir(word):
        return ""
    return "whose value is not known here and may be empty"


def _loss_at(path: str, ctx: Context) -> str:
    if loss := _vital_loss(path, ctx):
        return loss
    if is_within(path, ctx.world.root) or is_allowed_path(path, ctx) or _is_scratch(path, ctx):
        return ""
    return "which is outside the project"


def _vital_loss(path: str, ctx: Context) -> str:
    """Return why deleting it takes the home folder, the project or its history, if it does."""
    project, home = ctx.world.root, real_path(os.path.expanduser("~"))
    if _includes(path, home) or _is_all_inside(path, home):
        return "which takes the home folder with it"
    if _includes(path, project) or _is_all_inside(path, project):
        return "which takes the whole project with it"
    history = project + "/.git"
    is_history = _includes(path, history) or (
        is_within(path, history) and not path.endswith(".lock")
    )
    if is_history and not is_allowed_path(path, ctx):
        return "which holds the project's history"
    return ""


def _is_scratch(path: str, ctx: Context) -> bool:
    """Whether it may go. One tool's cache may, but not all caches, nor all of another worktree."""
    world = ctx.world
    if world.is_temp(path):
        return True
    folder, name = os.path.split(path)
    whole = folder if _is_wildcard(name) else path
    is_one_cache = whole in world.cache_folders() and not whole.endswith(("/.cache", "/Caches"))
    return is_one_cache or world.is_scratch(whole)


def _is_made_by_call(path: str | None, remover: Command, ctx: Context) -> bool:
    """Whether an earlier step makes the folder anew, and moves nothing that could be in it."""
    if remover.origin or not path:
        return False
    remover.charge(remover.position // 4)
    is_made = False
    for effect in ctx.effects:
        if effect.command is remover:
            break
        if effect.how == "moves" or effect.what == "mount":
            return False
        if effect.how == "creates" and effect.target == path and effect.place == "here":
            is_made = is_made or not effect.origin
    return is_made and not ctx.world.exists(path)


def _is_all_of_temp(path: str, ctx: Context) -> bool:
    return path.removesuffix("/*") in ctx.world.temp_folders()


def _is_below_tmpdir(word: str) -> bool:
    """Whether it is `$TMPDIR/name`, and `/name`, which that is without the variable, is nothing."""
    if word.startswith("${TMPDIR:-"):  # the command is also judged with the default in its place
        rest = word.partition("}/")[2]
        return rest[:1] not in "$`*" and ".." not in rest
    variable, _, rest = word.partition("/")
    name = rest.partition("/")[0]
    is_plain = set(name).isdisjoint("$`*?[") and ".." not in rest
    return variable in ("$TMPDIR", "${TMPDIR}") and is_plain and not os.path.lexists("/" + name)


def _includes(pattern: str, folder: str) -> bool:
    """Whether a path or glob names the folder, or one above it."""
    names, wanted = _names(pattern), _names(folder)
    return len(names) <= len(wanted) and all(map(_fits, names, wanted))


def _is_all_inside(pattern: str, folder: str) -> bool:
    """Whether it is the folder followed by nothing but wildcards, as in `*` or `.[!.]*`."""
    names, wanted = _names(pattern), _names(folder)
    rest = names[len(wanted) :]
    return bool(rest) and all(map(_fits, names, wanted)) and all(map(_is_wildcard, rest))


def _names(path: str) -> list[str]:
    return list(filter(None, path.split("/")))


def _fits(pattern: str, name: str) -> bool:
    return pattern == name or (matches(pattern, name) and (name[0] != "." or pattern[0] == "."))


def _is_wildcard(name: str) -> bool:
    return name.startswith("!(") or ("*" in name and not name.strip("*?.[]!^"))
