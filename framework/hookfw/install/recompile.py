"""Compiling for dispatch, which is handed this module as its `Compiler`.

Each compile runs in a child, so that it can be timed out. Only the child finds and imports the
third-party packages.
"""

import sys
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress

from hookfw.base import places
from hookfw.base.children import Child
from hookfw.base.files import Lock
from hookfw.base.text import one_line
from hookfw.model.hook import Hook, HookFailure
from hookfw.model.plan import COMPILE_SECONDS, RETRY_SECONDS, Plan, load_plan, save_plan, signature
from hookfw.model.project import Project
from hookfw.runtime.plans import Plans


def current_plan(project: Project) -> Plan:
    """Return the plan in force, as dispatch would get it. This is for commands."""
    return Plans(lambda: sys.modules[__name__]).current(project)


def recompile(path: str, project: Project | None, last: Plan | None) -> Plan:
    """Compile a new plan. On failure, keep the last plan's hooks and tell the user why."""
    if places.plugin_dir():
        from hookfw.install.plugin_setup import install_packages

        if cause := install_packages(unattended=True):
            return _fall_back(path, project, last, cause)
    plan, cause = _in_child(lambda: _compile(path, project))
    return plan or _fall_back(path, project, last, cause)


def recompile_managed(last: Plan | None) -> Plan:
    """Compile the managed plan. It is not saved, since a user's files cannot vouch for it."""

    def compile_plan() -> Plan:
        _find_packages()
        from hookfw.install.managed import compile_unsaved

        return compile_unsaved(last)

    plan, cause = _in_child(compile_plan)
    if plan:
        return plan
    if not last:
        raise RuntimeError(cause)
    last.problems.append(f"{cause} The last good managed hooks hold. Tell an administrator.")
    return last


def from_accepted_copies(project: Project, hook: Hook) -> Hook:
    """Return the hook as it runs from the copies of its code that were checked."""

    def compile_plan() -> Plan:
        _find_packages()
        from hookfw.install.refresh import plan_of_checked_code

        return plan_of_checked_code(project, hook)

    plan, cause = _in_child(compile_plan)
    if not plan:
        raise HookFailure(f"git changed its code, and the accepted code cannot be had: {cause}")
    return plan.hooks[0]


def give_user_a_launcher() -> None:
    from hookfw.install.launcher import write_launcher

    with suppress(OSError):
        write_launcher()


def _in_child(compile_plan: Callable[[], Plan]) -> tuple[Plan | None, str]:
    """Compile in a child process. Return the plan, or None and the reason why there is none."""

    def print_plan() -> None:
        sys.stdout.buffer.write(compile_plan().to_json().encode())

    child = Child(print_plan).finish(COMPILE_SECONDS)
    cause = child.failure or child.stderr.decode(errors="replace").strip().rpartition("\n")[2]
    return Plan.from_json(child.stdout.decode(errors="replace")), one_line(cause)


def _find_packages() -> None:
    """Put the installed packages on the import path. Dispatch starts without them."""
    if sys.flags.no_site:
        import site

        site.main()


def _compile(path: str, project: Project | None) -> Plan:
    with ExitStack() as held:
        with suppress(OSError):  # where state is read-only, each process compiles for itself
            held.enter_context(project.lock() if project else Lock(path + ".lock"))
        plan = load_plan(path)
        if not plan or not plan.is_fresh():  # or another event got here first
            _find_packages()
            from hookfw.install.refresh import refresh

            plan = refresh(path, project, plan)
    return plan


def _still_safe(last: Plan) -> list[Hook]:
    """Return the last plan's hooks, with changed code turned off, as nothing has checked it."""
    changed = {path for path, seen in last.watched.items() if signature(path) != seen}
    problem = "Its code has changed, and the hooks could not be compiled."
    return [h.made_unavailable(problem) if changed & {*h.files} else h for h in last.hooks]


def _fall_back(path: str, project: Project | None, last: Plan | None, cause: str) -> Plan:
    """Save and return a plan that keeps the last good hooks, and says why compile failed."""
    plan = Plan(project.root if project else "", _still_safe(last) if last else [])
    off = "The config's hooks are off" if places.plugin_dir() else "No hook is running"
    outcome = "The last good plan still holds" if last and last.hooks else off
    plan.problems = [f"The hooks could not be compiled: {cause}. {outcome}. Run `hookfw install`."]
    if last:
        plan.weakenings, plan.decided, plan.packs = last.weakenings, last.decided, last.packs
        plan.subfolders = last.subfolders
    plan.retry_at = time.time() + RETRY_SECONDS
    plan.watch([places.plugin_failure(), *(last.watched if last else ())])
    if project:
        plan.watch(project.inputs())
    with suppress(OSError):
        save_plan(path, plan)
    return plan
