"""The only place where dispatch calls compile. It runs in a child, so it can be timed out."""

import sys
import time
from contextlib import ExitStack, suppress

from hookfw.base.children import Child
from hookfw.base.files import Lock
from hookfw.base.text import one_line
from hookfw.model.plan import COMPILE_SECONDS, RETRY_SECONDS, Plan, load_plan, save_plan
from hookfw.model.project import Project


def recompile(path: str, project: Project | None, last: Plan | None) -> Plan:
    """Compile a new plan. On failure, keep the last plan's hooks and tell the user why."""
    child = Child(lambda: _compile(path, project)).finish(COMPILE_SECONDS)
    plan = Plan.from_json(child.stdout.decode(errors="replace"))
    if plan:
        return plan
    cause = child.failure or child.stderr.decode(errors="replace").strip().rpartition("\n")[2]
    return _fall_back(path, project, last, one_line(cause))


def _compile(path: str, project: Project | None) -> None:
    with ExitStack() as held:
        with suppress(OSError):  # where state is read-only, each process compiles for itself
            held.enter_context(project.lock() if project else Lock(path + ".lock"))
        plan = load_plan(path)
        if not plan or not plan.is_fresh():  # or another event got here first
            if sys.flags.no_site:
                import site

                site.main()
            from hookfw.install.refresh import refresh

            plan = refresh(path, project, plan)
    sys.stdout.buffer.write(plan.to_json().encode())


def _fall_back(path: str, project: Project | None, last: Plan | None, cause: str) -> Plan:
    plan = Plan(project.root if project else "", last.hooks if last else [])
    outcome = "The last good plan still holds" if last else "No hook is running"
    plan.problems = [f"The hooks could not be compiled: {cause}. {outcome}. Run `hookfw install`."]
    plan.retry_at = time.time() + RETRY_SECONDS
    plan.watch(last.watched if last else ())
    if project:
        plan.watch(project.inputs())
    with suppress(OSError):
        save_plan(path, plan)
    return plan
