"""Find the cache entries that some project still needs, so that `gc` keeps them."""

import os
from contextlib import suppress

from hookfw.base import places
from hookfw.base.errors import HookfwError
from hookfw.config.lock import load_lock
from hookfw.model.plan import plans_in
from hookfw.model.project import Project
from hookfw.model.scopes import SCOPES


def in_use() -> tuple[set[str], set[str]]:
    """The commits and environments that the plan or the locks of any existing project name."""
    folder = os.path.join(places.state_dir(), "plans")
    clones = os.listdir(folder) if os.path.isdir(folder) else []
    plans = [plan for clone in clones for plan in plans_in(os.path.join(folder, clone))]
    plans = [plan for plan in plans if os.path.isdir(plan.root)]
    hooks = [hook for plan in plans for hook in plan.hooks]
    commits = {hook.commit for hook in hooks if hook.commit}
    projects = [Project(root) for root in (os.getcwd(), *(plan.root for plan in plans))]
    for path in {project.lock_path(scope) for project in projects for scope in SCOPES}:
        with suppress(HookfwError, OSError):  # the plan still has what a damaged lock named
            commits.update(load_lock(path).values())
    return commits, {hook.environment for hook in hooks if hook.environment}
