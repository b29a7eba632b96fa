"""The work of `hookfw gate`: running the checks, and recording the tree that passed them."""

from collections.abc import Callable

from hookfw.base.children import run_in_terminal
from hookfw.base.errors import HookfwError
from hookfw.model.plan import Plan
from hookfw.policies.workflow.gate import NO_COMMANDS
from hookfw.policies.workflow.gate_record import Pass, forget_pass
from hookfw.policies.workflow.processes import environment
from hookfw.policies.workflow.tree import Tree

_FILES_NAMED = 5


def run_gate(
    checks: list[str], folder: str, worktree_root: str, announce: Callable[[str], None]
) -> None:
    """Raises unless every check succeeds and the tree stays as it was."""
    before = Tree(worktree_root)
    forget_pass(folder)
    for check in checks:
        announce(check)
        _run(check, folder)
    if changed := Tree(worktree_root).differences(before):
        more = f" and {len(changed) - _FILES_NAMED:,} more" if changed[_FILES_NAMED:] else ""
        raise HookfwError(
            f"The tree changed while the checks ran: {', '.join(changed[:_FILES_NAMED])}{more}.",
            hint="Run the gate again. If the checks make these files, add them to .gitignore.",
        )
    Pass(checks, before.content, before.head).save(folder)


def checks_in(plan: Plan) -> list[str]:
    """The commands of the built-in, and of every preset of it."""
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
    code = run_in_terminal(["/bin/sh", "-c", check], folder, environment(folder))
    if code:
        raise HookfwError(
            f"`{check}` failed with exit code {code}.", hint="Fix that, and run the gate again."
        )
