"""The probe: run the entries' command as a host would, and ask it which hooks are live."""

import json
import os
from contextlib import suppress

from hookfw.base.children import run
from hookfw.base.errors import HookfwError
from hookfw.base.immutable import immutable
from hookfw.base.text import one_line
from hookfw.hosts.host import Host
from hookfw.hosts.settings.file import SettingsFile
from hookfw.model.plan import COMPILE_SECONDS
from hookfw.model.project import Project
from hookfw.runtime.dispatch import PROBE_KEY


@immutable
class ProbeReply:
    version: str
    hooks: list[str]
    problems: list[str]


def probe(host: Host, project_root: str, command: str = "") -> ProbeReply:
    payload = {"hook_event_name": host.guard_event, "cwd": project_root, PROBE_KEY: True}
    # See _quickstart.py. Only this probe can make the managed bundle, so it makes all of it.
    brief = {} if command == host.managed_command else {"HOOKFW_PROBING": "1"}
    done = run(
        ["/bin/sh", "-c", command or host.command],
        feed=json.dumps(payload).encode(),
        cwd=project_root,
        env={**os.environ, **host.variables(project_root), **brief},
        seconds=COMPILE_SECONDS + 10,
    )
    try:
        report = json.loads(done.stdout)[PROBE_KEY]
        return ProbeReply(report["version"], report["hooks"], report["problems"])
    except (ValueError, LookupError, TypeError):
        output = (done.stderr or done.stdout).decode(errors="replace") or "it found no hookfw"
        said = "it did not answer in time" if done.failure else output
        message = f"The command in {host.title}'s settings does not work: {one_line(said)}"
        raise HookfwError(message, hint="Run `hookfw install`.") from None


def loaded_files(host: Host, project: Project) -> list[SettingsFile]:
    """The settings files, of every scope, that the host reads in this project."""
    files = []
    own = host.settings_files(project.root, project.clone_root).values()
    for path in dict.fromkeys([*host.managed_files(), *own]):
        with suppress(HookfwError, OSError):  # the host cannot read that file either
            files.append(host.open_settings(path))
    for path in host.switch_files(project.root):
        with suppress(HookfwError, OSError):
            files.append(SettingsFile(host, path))
    return [file for file in files if file.is_managed or not file.reasons_ignored()]


def off_switches(host: Host, project: Project, *, managed: bool = False) -> list[HookfwError]:
    """The settings that keep the host from running the ordinary entries, or the managed ones."""
    switches = []
    for file in loaded_files(host, project):
        key = host.off_switch(file.value, file.is_managed)
        if key and not (managed and host.spares_managed(key, file.is_managed)):
            switches.append(file.off_switch())
    return list(filter(None, switches))


def skip_variables(host: Host, project: Project) -> list[HookfwError]:
    return list(filter(None, (file.skip_variable() for file in loaded_files(host, project))))
