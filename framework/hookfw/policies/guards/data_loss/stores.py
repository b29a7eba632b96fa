"""What a command would destroy in a database, a volume, a hosting service or on a server."""

import os

from hookfw import Context
from hookfw.base import live_state
from hookfw.policies.guards.data_loss import tools
from hookfw.policies.guards.data_loss.clients import client_loss
from hookfw.policies.guards.data_loss.elsewhere import HERE, Step, steps_of
from hookfw.policies.guards.data_loss.patterns import has, match, values
from hookfw.policies.guards.data_loss.remote_files import remote_loss
from hookfw.policies.guards.data_loss.requests import request_loss
from hookfw.policies.guards.data_loss.throwaway import (
    are_made_by_call,
    is_test_name,
    uses_test_data,
    words_in,
)
from hookfw.shell.effects import Command

_COMPOSE_FILES = [
    f"{prefix}compose{middle}.{suffix}"
    for prefix in ("", "docker-")
    for middle in ("", ".override")
    for suffix in ("yaml", "yml")
]
_CACHE_WORDS = frozenset(("cache", "caches", "modules", "buildkit", "buildx", "venv"))


def loss_by(command: Command, ctx: Context) -> str:
    """The end of a sentence that starts with the command, or nothing."""
    allowed = ctx.params["allow_patterns"]
    for step in steps_of(command, ctx):
        is_allowed = any(s.command.matches(p) for s in (*step.carriers, step) for p in allowed)
        loss = not is_allowed and (
            _listed_loss(step)
            or client_loss(step)
            or request_loss(step.command)
            or (step.place != HERE and remote_loss(step))
        )
        if loss:
            return loss
    return ""


def _listed_loss(step: Step) -> str:
    argv = step.own_words
    if match(tools.FRAMEWORKS, argv) is not None and not uses_test_data(step):
        return "empties or resets a database"
    names = match(tools.DATABASES, argv)
    if names is not None and not uses_test_data(step, names[-1:]):
        return "drops a database"
    names = match(tools.VOLUMES, argv)
    if names is not None and not _are_throwaway_volumes(step, names):
        return "removes volumes, and the data in them"
    is_rehearsal = step.command.program in ("rclone", "gsutil") and has(argv, "-n")
    if match(tools.HOSTED, argv) is not None and not is_rehearsal:
        return "deletes something hosted, and its data with it"
    return ""


def _are_throwaway_volumes(step: Step, names: list[str]) -> bool:
    if names and all(is_test_name(name) or _CACHE_WORDS & words_in(name) for name in names):
        return True
    if "volume" in step.argv:
        return are_made_by_call(names, step)
    is_compose = any(word.endswith("compose") for word in step.argv[:4])
    return uses_test_data(step) or (is_compose and step.place == HERE and _has_no_volumes(step))


def _has_no_volumes(step: Step) -> bool:
    """Whether the Compose files are here, and neither name a volume nor draw on other files."""
    folder = step.command.path(".")
    if not folder or has(step.argv, "-p|--project-*") or "COMPOSE_FILE" in step.command.env:
        return False
    names = values(step.argv, "-f --file") or _COMPOSE_FILES
    text = "".join(live_state.read_text(os.path.join(folder, name)) or "" for name in names)
    return bool(text) and not any(key in text for key in ("volumes", "include", "extends"))
