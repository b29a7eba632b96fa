"""`hookfw gate`."""

import click

from hookfw.base.children import run_in_terminal
from hookfw.base.errors import HookfwError
from hookfw.cli import options
from hookfw.cli.render import output
from hookfw.model.project import Project
from hookfw.policies.workflow.gate import NO_COMMANDS
from hookfw.policies.workflow.passes import Pass, forget_pass
from hookfw.policies.workflow.processes import environment
from hookfw.policies.workflow.tree import Tree
from hookfw.runtime.plans import current_plan

_FILES_NAMED = 5


@click.command("gate")
def command() -> None:
    """Run require-gate's commands and, if all succeed, record a pass for this exact tree."""
    project = options.current_project()
    if project.worktree is None:
        raise HookfwError("The gate needs a git repository, and this folder is not in one.")
    checks = _checks(project)
    before = Tree(project.worktree.root)
    forget_pass(project.root)
    for check in checks:
        _run(check, project.root)
    if changed := Tree(project.worktree.root).differences(before):
        more = f" and {len(changed) - _FILES_NAMED:,} more" if changed[_FILES_NAMED:] else ""
        raise HookfwError(
            f"The tree changed while the checks ran: {', '.join(changed[:_FILES_NAMED])}{more}.",
            hint="Run the gate again. If the checks make these files, add them to .gitignore.",
        )
    Pass(checks, before.content, before.head).save(project.root)
    output.say("Gate passed: this tree may be committed and pushed.", "green")


def _checks(project: Project) -> list[str]:
    """The commands of the built-in, and of every preset of it."""
    plan = current_plan(project)
    gates = [hook for hook in plan.hooks if "gate" in hook.traits]
    if not gates:
        raise HookfwError(
            "require-gate is not on in this project.",
            hint=" ".join(plan.problems)
            or "Run `hookfw enable require-gate`, and list the checks under `params: commands:`.",
        )
    checks = [check for gate in gates for check in gate.params["commands"]]
    if not checks:
        raise HookfwError(NO_COMMANDS, hint='List them, as in `params: {commands: ["npm test"]}`.')
    return list(dict.fromkeys(checks))


def _run(check: str, folder: str) -> None:
    output.say(f"$ {check}", "cyan")
    code = run_in_terminal(["/bin/sh", "-c", check], folder, environment(folder))
    if code:
        raise HookfwError(
            f"`{check}` failed with exit code {code}.", hint="Fix that, and run the gate again."
        )
