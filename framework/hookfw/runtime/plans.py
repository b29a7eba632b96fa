"""Getting the plan for an event: read from disk, or compiled again if it is out of date."""

import os

from hookfw.base import places
from hookfw.model.plan import Plan, load_plan
from hookfw.model.project import Project


def current_plan(project: Project) -> Plan:
    """The plan in force, compiled first if anything that it was made from has changed."""
    return _fresh_plan(project.plan_path, project)


def builtin_plan() -> Plan:
    """Every built-in hook with its defaults, for `run --hook`."""
    return _fresh_plan(os.path.join(places.state_dir(), "builtin-plan.json"), None)


def _fresh_plan(path: str, project: Project | None) -> Plan:
    plan = load_plan(path)
    if plan and plan.is_fresh():
        return plan
    from hookfw.runtime.recompile import recompile

    return recompile(path, project, plan)
