"""The managed entry runs the administrator's hooks, from files that no user can write.

It has a process of its own, so nothing in a user's plan can stop it. The ordinary entry leaves
those hooks to it.
"""

from __future__ import annotations

import os
import sys

from hookfw.base import fastjson, places
from hookfw.model.plan import BUILT_BY, load_plan
from hookfw.model.scopes import ADMINISTERED_SCOPE

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hookfw.hosts.host import Host
    from hookfw.model.hook import Hook
    from hookfw.model.plan import Plan
    from hookfw.model.project import Project

PLAN_PATH = places.managed_path("state/plan.json")
_SYSTEM_PATH = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"
# Variables that begin like this make an interpreter, the loader or git run other code.
_STEERING = (
    *("PYTHON", "NODE_OPTIONS", "NODE_PATH", "PERL", "RUBY", "LD_", "DYLD_", "GIT_"),
    *("BASH_", "BASHOPTS", "SHELLOPTS", "ZDOTDIR", "CDPATH"),
)


def managed_plan(project: Project) -> Plan:
    """The managed hooks for this project. It also cleans the environment that they inherit."""
    plan = load_plan(PLAN_PATH)
    _clean_environment()
    if not plan or not _is_current(plan):
        from hookfw.runtime.recompile import recompile_managed

        plan = recompile_managed(plan)
    return plan


def fingerprint(path: str) -> str:
    """Text that changes with a file's content. A machine's image does not keep inodes or times."""
    try:
        with open(path, "rb") as file:
            return places.key_for(file.read().decode("latin-1") + "/")
    except OSError:
        return "there" if os.path.exists(path) else ""


def _is_current(plan: Plan) -> bool:
    unchanged = (fingerprint(path) == seen for path, seen in plan.watched.items())
    return plan.built_by == BUILT_BY and all(unchanged)


def _clean_environment() -> None:
    for name in [name for name in os.environ if name.startswith(_STEERING)]:
        del os.environ[name]
    # The user's PATH comes last, for hooks that run the project's own tools.
    folders = [_SYSTEM_PATH, os.path.dirname(sys.executable), os.environ.get("PATH")]
    os.environ.update(PATH=os.pathsep.join(filter(None, folders)), PYTHONNOUSERSITE="1")


def left_to_managed_entry(hooks: list[Hook], host: Host, event_name: str) -> list[Hook]:
    """The hooks of a user's plan that the host's managed entry runs for this event."""
    managed = [hook for hook in hooks if hook.scope == ADMINISTERED_SCOPE]
    if not managed or not host.reads_managed_files() or not _has_entry(host, event_name):
        return []
    # Beside a required hook, the one with another scope's params is the user's own.
    required = {hook.name for hook in managed if hook.required}
    return [hook for hook in managed if hook.required or hook.name not in required]


def _has_entry(host: Host, event_name: str) -> bool:
    try:
        with open(host.managed_files()[0], "rb") as file:
            groups = fastjson.loads(file.read().decode().removeprefix("\ufeff"))["hooks"][
                event_name
            ]
        commands = [handler.get("command") for group in groups for handler in group["hooks"]]
    except (OSError, ValueError, LookupError, TypeError, AttributeError):
        return False
    return host.managed_command in commands
