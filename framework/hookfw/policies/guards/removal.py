"""The guard against deleting a tree that is not the agent's to delete."""

import os

from hookfw import Context, Verdict, allow, deny
from hookfw.base.globs import is_within, matches, real_path
from hookfw.policies.guards.common import code, is_allowed_path, origin_of, project_root
from hookfw.policies.guards.reach import judged_runs, once
from hookfw.shell.effects import Command, Effects

_TREE_COST = 40  # of the call's budget of work


def block_rm_rf(ctx: Context) -> Verdict:
    judged = set()
    for command in judged_runs(ctx, ("rm", "rimraf", "find")):
        for word in command.removed_trees:
            if (target := (command.path("."), word, command.is_known(word))) in judged:
                continue
            judged.add(target)
            command._limits.charge(_TREE_COST * (2 if word.startswith(("/", "..")) else 1))
            if loss := _loss(command, word, ctx):
                return deny(
                    f"{command.program} would delete {code(word)}{origin_of(command)}, {loss}. "
                    "Name folders below the project root or a temp folder by their literal paths, "
                    "or ask the user to delete it."
                )
    return allow()


def _loss(command: Command, word: str, ctx: Context) -> str:
    """Why the path in `word` must not be deleted. Empty if it may be."""
    if command.is_known(word):
        path = command.path(word)
        loss = _loss_at(path, ctx) if path else "in a folder that is not known"
        return loss if loss and word and not _is_made_by_call(path, command, ctx) else ""
    # Whatever `build/$name` is, it is no worse than `build/*`.
    start = word.replace("`", "$").replace("{", "$").partition("$")[0]
    path = command.path(start + "*") if start and start[0] != "~" and ".." not in word else None
    if path and not _loss_at(path, ctx) and not _is_all_of_temp(path, ctx):
        return ""
    if _is_below_tmpdir(word):
        return ""
    return "whose value is not known here and may be empty"


def _loss_at(path: str, ctx: Context) -> str:
    project, home = project_root(ctx), real_path(os.path.expanduser("~"))
    if _takes(path, home) or _empties(path, home):
        return "which takes the home folder with it"
    if _takes(path, project) or _empties(path, project):
        return "which takes the whole project with it"
    if is_allowed_path(path, ctx):
        return ""
    history = project + "/.git"
    if _takes(path, history) or (is_within(path, history) and not path.endswith(".lock")):
        return "which holds the project's history"
    is_safe = is_within(path, project) or _is_scratch(path, ctx)
    return "" if is_safe else f"which is outside the project ({path})"


def _is_scratch(path: str, ctx: Context) -> bool:
    """One tool's cache may go, but not all caches at once, nor all of another worktree."""
    from hookfw.policies import scratch

    folder, name = os.path.split(path)
    if scratch.is_temp(path, ctx.project_dir):
        return True
    whole = folder if _is_wildcard(name) else path
    is_one_cache = whole in scratch.cache_folders() and not whole.endswith(("/.cache", "/Caches"))
    return is_one_cache or scratch.is_scratch(whole, ctx.project_dir)


def _is_made_by_call(path: str | None, remover: Command, ctx: Context) -> bool:
    """Whether an earlier step makes the folder anew, and moves nothing that could be in it."""
    made, first_move = once(ctx, _folders_made)
    if remover.origin or path not in made or not made[path] < remover._position < first_move:
        return False
    from hookfw.base import live_state

    return not live_state.exists(path)


def _folders_made(call: Effects) -> tuple[dict[str, int], int]:
    """The position of the first step that makes each folder, and of the first that moves any."""
    makers = [step for step in reversed(call.commands) if step.program == "mkdir"]
    movers = (step._position for step in call.commands if step.program in ("mv", "mount"))
    made = {write.path: step._position for step in makers for write in step.writes}
    return made, next(movers, len(call.commands))


def _is_all_of_temp(path: str, ctx: Context) -> bool:
    from hookfw.policies.scratch import temp_folders

    return path.removesuffix("/*") in temp_folders(ctx.project_dir)


def _is_below_tmpdir(word: str) -> bool:
    """Whether it is `$TMPDIR/name`, and `/name`, which that is without the variable, is nothing."""
    if word.startswith("${TMPDIR:-"):  # the command is also judged with the default in its place
        rest = word.partition("}/")[2]
        return rest[:1] not in "$`*" and ".." not in rest
    variable, _, rest = word.partition("/")
    name = rest.partition("/")[0]
    is_plain = set(name).isdisjoint("$`*?[") and ".." not in rest
    return variable in ("$TMPDIR", "${TMPDIR}") and is_plain and not os.path.lexists("/" + name)


def _takes(pattern: str, folder: str) -> bool:
    """Whether a path or glob names the folder, or one above it."""
    names, wanted = _names(pattern), _names(folder)
    return len(names) <= len(wanted) and all(map(_fits, names, wanted))


def _empties(pattern: str, folder: str) -> bool:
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
