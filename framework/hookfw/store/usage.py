"""Find the cache entries that some project still needs, so that `gc` keeps them."""

import glob
import os
import shutil
from contextlib import suppress

from hookfw.base.errors import HookfwError
from hookfw.config.lock import load_lock
from hookfw.model.plan import project_plans
from hookfw.model.project import Project
from hookfw.model.scopes import SCOPES


def forget_removed_projects() -> int:
    """Delete the plans of folders that are gone, with all that is kept beside them. Counts them."""
    gone = [path for path, plan in project_plans().items() if not os.path.isdir(plan.root)]
    for plan_path in gone:
        for path in glob.glob(glob.escape(plan_path) + "*"):
            (shutil.rmtree if os.path.isdir(path) else os.unlink)(path)
    return len(gone)


def in_use() -> tuple[set[str], set[str]]:
    """The commits and environments that the plan or the locks of any existing project name."""
    plans = [plan for plan in project_plans().values() if os.path.isdir(plan.root)]
    hooks = [hook for plan in plans for hook in plan.hooks]
    commits = {hook.commit for hook in hooks if hook.commit}
    projects = [Project(root) for root in (os.getcwd(), *(plan.root for plan in plans))]
    for path in {project.lock_path(scope) for project in projects for scope in SCOPES}:
        with suppress(HookfwError, OSError):  # the plan still has what a damaged lock named
            commits.update(load_lock(path).values())
    return commits, {hook.environment for hook in hooks if hook.environment}
