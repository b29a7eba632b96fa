"""`lint-on-save`: the project's own linter reads each file that the agent writes."""

from __future__ import annotations

import os

from hookfw import Context, Verdict, instruct, notify
from hookfw.base.places import key_for
from hookfw.policies.workflow import linters
from hookfw.policies.workflow.checkouts import checkout_at

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator


def lint_on_save(ctx: Context) -> Verdict | None:
    findings, missing = [], []
    for path in dict.fromkeys(os.path.realpath(write.path) for write in ctx.writes):
        for program, has_run, output in _lint(path, ctx):
            if has_run:
                findings.append(f"{program} reports on {os.path.basename(path)}:\n{output}")
            elif _is_first_time(program, ctx):
                missing.append(f"lint-on-save cannot run {program}: {output}")
    if findings:
        return instruct("\n\n".join(findings))
    return notify("\n".join(missing)) if missing else None


def _lint(path: str, ctx: Context) -> Iterator[tuple[str, bool, str]]:
    """For each linter that fails: its name, whether it could be run, and what it said."""
    checkout = checkout_at(path, ctx.project_dir)
    root = checkout.folder if checkout else os.path.realpath(ctx.project_dir)
    if not (path.startswith(root + os.sep) and os.path.isfile(path)):
        return
    given = [(command, root) for command in ctx.params["commands"]]
    for command, folder in given or linters.configured(path, root):
        from hookfw.policies.workflow.processes import NOT_FOUND, environment, run_check

        program, script = command.strip().partition(" ")[0], _with_file(command)
        if script is None:
            yield program, False, "write {file} outside quotes, so that a name is never code."
            continue
        env = environment(*linters.folders_up_to(root, path))
        # The path is absolute, so never an option, and is an argument, so never shell code.
        code, output = run_check(["/bin/sh", "-c", script, "sh", path], folder, env)
        if code:
            from hookfw.policies.workflow.excerpt import excerpt

            yield program, code != NOT_FOUND, excerpt(output)


def _with_file(command: str) -> str | None:
    """The command, with the file as `$1`. None if `{file}` is part of a longer quoted text."""
    if "{file}" not in command:
        return f'{command.rstrip()} "$1"'
    import shlex

    pieces = command.replace('"{file}"', "{file}").replace("'{file}'", "{file}").split("{file}")
    try:
        for piece in pieces[:-1]:
            shlex.split(piece)
    except ValueError:  # a quote is still open
        return None
    return '"$1"'.join(pieces)


def _is_first_time(program: str, ctx: Context) -> bool:
    """The user hears of a missing linter once in a session, not at every save."""
    from hookfw.base.files import read_text, write_text

    told = os.path.join(ctx.state_dir, key_for(program))
    if os.path.exists(told) and read_text(told) == ctx.session_id:
        return False
    write_text(told, ctx.session_id)
    return True
