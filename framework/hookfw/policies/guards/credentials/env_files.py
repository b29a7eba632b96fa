"""`block-env-files`."""

import os

from hookfw import Context, Verdict, allow, deny
from hookfw.base import globs, live_state
from hookfw.policies.guards.common import code, origin_of, quoted
from hookfw.policies.guards.credentials.showing import remote_reads
from hookfw.policies.guards.reach import judged_reads, judged_runs, judged_writes, once
from hookfw.policies.guards.remote import REMOTE_PROGRAMS
from hookfw.shell.effects import Command, Effects

NAMES = (".env", ".dev.vars")
TEMPLATES = frozenset(("example", "sample", "template", "dist", "tpl", "tmpl", "schema"))
CODE_AND_DOCS = ("js", "ts", "mjs", "cjs", "py", "md")
_ADVICE = (
    "an environment file, which may hold secrets. Use `.env.example` for the names of the "
    "variables, and ask the user to set their values."
)


def block_env_files(ctx: Context) -> Verdict:
    # A script may keep an environment file up to date: that shows the model nothing.
    writes = [(one.path, by) for one, by in judged_writes(ctx) if not (by and by.origin)]
    for path, command in (*judged_reads(ctx), *writes):
        if is_env_file(path) and not _holds_nothing(path, command, ctx):
            return deny(f"{code(path)}{origin_of(command)} is {_ADVICE}")
    for command in judged_runs(ctx, REMOTE_PROGRAMS):
        if any(map(is_env_file, remote_reads(command, ctx))):
            return deny(f"{quoted(command)} prints {_ADVICE}")
    return allow()


def is_env_file(path: str) -> bool:
    name = path.rpartition("/")[2].lower()
    if ".env" not in name and "vars" not in name and "env}" not in name and "{env" not in name:
        return False
    if "{" in name:  # the Grep tool's `*.{ts,env}`
        start, _, rest = name.partition("{")
        choices, _, end = rest.partition("}")
        return "{" not in end and any(is_env_file(start + c + end) for c in choices.split(","))
    if name in NAMES or ("*" in name and any(globs.matches(name, one) for one in NAMES)):
        return not os.path.isdir(path)  # find and grep are given patterns
    parts = name.split(".")
    is_variant = name.startswith((".env.", "*.env.", ".dev.vars."))
    return is_variant and TEMPLATES.isdisjoint(parts) and parts[-1] not in CODE_AND_DOCS


def _holds_nothing(path: str, command: Command | None, ctx: Context) -> bool:
    """Whether it is a scratch file, or one that this call makes from its template."""
    from hookfw.policies.scratch import is_temp

    if is_temp(path, ctx.project_dir):
        return True
    if not (copy := once(ctx, _copies_of_templates).get(path)):
        return False
    is_tested_first = once(ctx, _first_tests).get(path, copy._position) < copy._position
    spares_existing = copy.has("-n", "--no-clobber") or is_tested_first
    return (spares_existing and command is copy) or not live_state.exists(path)


def _copies_of_templates(call: Effects) -> dict[str, Command]:
    """Each file that is made from a template, and the first command that makes it."""
    copies = filter(_copies_template, reversed(call.commands))
    return {write.path: command for command in copies for write in command.writes}


def _first_tests(call: Effects) -> dict[str | None, int]:
    tests = (one for one in reversed(call.commands) if one.program in ("test", "[", "[["))
    return {one.path(word): one._position for one in tests for word in one.argv[1:]}


def _copies_template(command: Command) -> bool:
    if command.program not in ("cp", "cat"):
        return False
    names = [os.path.basename(source).lower().replace("-", ".") for source in command.reads]
    return bool(names) and not any(TEMPLATES.isdisjoint(name.split(".")) for name in names)
