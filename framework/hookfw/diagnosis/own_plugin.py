"""Whether our own Claude Code plugin starts hookfw in a project, and for which hooks."""

import json
import os
from pathlib import Path
from shlex import quote

from hookfw.base import places
from hookfw.diagnosis.report import Report
from hookfw.hosts import get_host
from hookfw.hosts.claude import own_plugin
from hookfw.install.entries import Target, mentions_us
from hookfw.install.off_switches import loaded_files, off_switches, skip_variables
from hookfw.model.project import Project
from hookfw.model.scopes import SCOPES, ScopeName
from hookfw.runtime.own_plugin import DEFAULTS_PATH

HOST = get_host()


def plugin_command(project: Project, report: Report) -> str:
    """The plugin's command as the host would run it here. Empty if it would not."""
    data = places.plugin_dir() or own_plugin.data_dir()
    if not (data and os.path.isdir(f"{data}/root") and _is_enabled(project)):
        return ""
    report.add("skipped", skip_variables(HOST, project))
    if switches := off_switches(HOST, project):
        report.add("hooks-disabled", switches)
        return ""
    root, data = os.path.realpath(f"{data}/root"), os.path.realpath(data)
    return (
        f"CLAUDE_PLUGIN_ROOT={quote(root)} CLAUDE_PLUGIN_DATA={quote(data)}; {own_plugin.COMMAND}"
    )


def plugin_serves(target: Target) -> bool:
    """Whether a user's own config needs no entries while the plugin is on."""
    traits = SCOPES[target.scope]
    if target.host is not HOST or traits.in_clone or traits.administered:
        return False
    events = {event for hook in target.hooks or () for event in hook.events}
    return events <= {*own_plugin.EVENTS} and not mentions_us(target.path)


def default_guards(project: Project, scope: ScopeName) -> list[str]:
    """The ids of the default guards that run now, and would stop once this scope had a config."""
    # A config outside the clone also reaches the projects that have none of their own.
    in_clone = SCOPES[scope].in_clone
    own = [name for name, one in SCOPES.items() if not one.administered]
    earlier = [name for name in own if in_clone or not SCOPES[name].in_clone]
    if scope not in own or project.has_config(*earlier):
        return []
    if not ((places.plugin_dir() or own_plugin.data_dir()) and _is_enabled(project)):
        return []
    return [hook["id"] for hook in json.loads(Path(DEFAULTS_PATH).read_bytes())]


def _is_enabled(project: Project) -> bool:
    """No file names a plugin that `--plugin-dir` loads, but then this is its copy of hookfw."""
    home = HOST.settings_files(project.root, project.clone_root)["home"]
    files = sorted(loaded_files(HOST, project), key=lambda f: (f.is_managed, f.path != home))
    switches = [one for file in files for one in own_plugin.switches(file.value)]
    return switches[-1] if switches else bool(places.plugin_dir())
