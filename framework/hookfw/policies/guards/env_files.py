"""`block-env-files`: work on `.env` passes if it shows no value and loses none."""

from __future__ import annotations

from hookfw import Context, Verdict, allow, deny
from hookfw.policies.guards.common import (
    code,
    is_allowed_path,
    judged,
    judged_here,
    judged_writes,
    origin_of,
    quoted,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hookfw import Effect

_READING_ADVICE = (
    "an environment file, which may hold secrets. Read `.env.example`, list the names with "
    "`cut -d= -f1`, test for one with `grep -q`, or load the file for a command with "
    "`set -a; . ./.env`. For a value, ask the user."
)
_SENDING_ADVICE = (
    "into an upload or a commit, and it may hold secrets. Leave out every environment file, as "
    "`--exclude '*.env*'` does, or ask the user."
)
_WRITING_ADVICE = (
    "an environment file, and this may lose a value that has no other copy. Append to it with "
    "`>>`, or change one setting with `sed -i 's/^NAME=.*/NAME=new/'`. Leave any other change "
    "to the user."
)


def block_env_files(ctx: Context) -> Verdict:
    # A script may load such a file, or keep it up to date: that shows the model nothing.
    reads = [read for read in judged_here(ctx, "reads", "file") if read.is_shown or not read.origin]
    reads = [read for read in reads if _is_guarded(read, ctx)]
    writes = [write for write in judged_writes(ctx) if not write.origin and _is_guarded(write, ctx)]
    elsewhere = [one for one in judged(ctx, "reveals", "environment file") if one.place != "here"]
    if not (reads or writes or elsewhere):
        return allow()
    from hookfw.policies.guards.env_work import EnvWork

    work = EnvWork(ctx)
    for read in filter(work.shows_values, reads):
        if read.how == "sends":
            return deny(f"{quoted(read)} puts {code(read.target)} {_SENDING_ADVICE}")
        return deny(f"{code(read.target)}{origin_of(read)} is {_READING_ADVICE}")
    for write in writes:
        if work.loses_values(write):
            return deny(f"{code(write.path)} is {_WRITING_ADVICE}")
    for effect in elsewhere:
        if work.shows_values(effect):
            return deny(f"{quoted(effect)} prints {_READING_ADVICE}")
    return allow()


def _is_guarded(use: Effect, ctx: Context) -> bool:
    if not ctx.world.is_env_file(use.target):
        return False
    return not ctx.world.is_temp(use.target) and not is_allowed_path(use.target, ctx)
