"""The probe: run the entries' command as a host would, and ask it which hooks are live."""

import json
import os
from contextlib import suppress
from dataclasses import dataclass

from hookfw.base.children import run
from hookfw.base.errors import HookfwError
from hookfw.base.text import one_line
from hookfw.hosts.host import Host
from hookfw.model.plan import COMPILE_SECONDS
from hookfw.model.project import Project
from hookfw.runtime.dispatch import PROBE_KEY


@dataclass(frozen=True)
class ProbeReply:
    version: str
    hooks: list[str]
    problems: list[str]


def probe(host: Host, project_root: str) -> ProbeReply:
    payload = {"hook_event_name": host.guard_event, "cwd": project_root, PROBE_KEY: True}
    done = run(
        ["/bin/sh", "-c", host.command],
        feed=json.dumps(payload).encode(),
        cwd=project_root,
        env={**os.environ, **host.variables(project_root)},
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


def off_switches(host: Host, project: Project) -> list[HookfwError]:
    """The settings, in any scope, that keep the host from running hooks at all."""
    switches = []
    for path in dict.fromkeys(host.settings_files(project.root, project.clone_root).values()):
        with suppress(HookfwError, OSError):  # the host cannot read that file either
            file = host.open_settings(path)
            if (switch := file.off_switch()) and not file.reasons_ignored():
                switches.append(switch)
    return switches
