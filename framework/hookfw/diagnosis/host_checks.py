"""Doctor's checks of the hosts: whether each would start hookfw, by an entry or by our plugin."""

import os
import re
import shutil
from collections.abc import Sequence
from dataclasses import replace
from shlex import quote

from hookfw.base import places
from hookfw.base.children import run
from hookfw.base.errors import HookfwError, Place
from hookfw.compile.scopes import Scope, is_subfolder
from hookfw.diagnosis.report import INSTALL, Report, install_hint
from hookfw.hosts import claude_plugin, get_host
from hookfw.hosts.host import Host
from hookfw.hosts.settings_file import SettingsFile
from hookfw.install.entries import Target, mentions_us, targets_for
from hookfw.install.launcher import launched_installation
from hookfw.install.receipts import clone_receipt, receipt_for
from hookfw.install.verification import (
    hosts_left_out,
    hosts_not_managed,
    ignored_by_git,
    off_switches,
    skip_variables,
)
from hookfw.model.hook import Hook
from hookfw.model.plan import MANAGED_PLAN_PATH
from hookfw.model.project import Project
from hookfw.model.scopes import CLONE_SCOPES, SCOPES
from hookfw.runtime.plugin_entry import is_enabled

_VERSION_SECONDS = 10
_CLAUDE = get_host()
_CODEX_NOTE = (
    "Codex CLI: it has the hookfw plugin, and skips its hooks until you trust them in /hooks, "
    "again after each update of the plugin. Look there, since hookfw cannot see that."
)


def check_hosts(
    project: Project, scopes: Sequence[Scope], hooks: list[Hook], has_plugin: bool, report: Report
) -> dict[Host, set[str]]:
    """Check each host. Return those that would start hookfw, with the commands they would run."""
    started = {}
    for host, targets in _targets_by_host(project, scopes, hooks, has_plugin).items():
        if all(target.hooks is None for target in targets):
            continue
        files = _check_settings(project, host, targets, report)
        if not files:
            continue
        started[host] = {command for file in files for command in file.dispatch_commands()}
        _check_version(host, files, report)
        if project.submodule and not (has_plugin and host is _CLAUDE):
            _check_submodule(project, host, targets, report)
        shared = [one.path for one in targets if SCOPES[one.scope].committed and one.hooks]
        report.notes += map(str, ignored_by_git(project, filter(os.path.exists, shared)))
        for caveat in filter(None, (host.caveat, host.project_caveat)):
            report.notes.append(f"{host.title}: {caveat}")
    report.notes += map(str, hosts_not_managed(project, scopes))
    if clone_receipt(project).exists and not report.has("no-entry", "ignored-settings"):
        report.add("no-entry", hosts_left_out(project, scopes))
    if hooks and any(host.command in commands for host, commands in started.items()):
        report.add("launcher", [_launcher_problem()])
    return started


def plugin_command(project: Project, report: Report) -> str:
    """Return the plugin's command as Claude Code would run it here, or nothing if it would not."""
    if is_enabled(project, get_host("codex")):
        report.notes.append(_CODEX_NOTE)
    data = places.plugin_dir() or claude_plugin.data_dir()
    if not (data and os.path.isdir(f"{data}/root") and is_enabled(project, _CLAUDE)):
        return ""
    report.add("skipped", skip_variables(_CLAUDE, project))
    if switches := off_switches(_CLAUDE, project):
        report.add("hooks-disabled", switches)
        return ""
    root, data = os.path.realpath(f"{data}/root"), os.path.realpath(data)
    variables = f"CLAUDE_PLUGIN_ROOT={quote(root)} CLAUDE_PLUGIN_DATA={quote(data)}"
    return f"{variables}; {claude_plugin.COMMAND}"


def _targets_by_host(
    project: Project, scopes: Sequence[Scope], hooks: list[Hook], has_plugin: bool
) -> dict[Host, list[Target]]:
    """Return each host's settings files. `hooks` is None in those that need no entries."""
    by_host: dict[Host, list[Target]] = {}
    for name, traits in SCOPES.items():
        covered = hooks if traits.in_clone else [hook for hook in hooks if hook.is_of(name)]
        is_used = project.has_config(*CLONE_SCOPES) if traits.merged else project.has_config(name)
        for target in targets_for(project, name, scopes, covered):
            if not is_used or (has_plugin and _plugin_serves(target)):
                target = replace(target, hooks=None)
            by_host.setdefault(target.host, []).append(target)
    return by_host


def _plugin_serves(target: Target) -> bool:
    """Whether the plugin runs a user config's hooks, so that they need no entries."""
    traits = SCOPES[target.scope]
    if target.host is not _CLAUDE or traits.in_clone or traits.administered:
        return False
    events = {event for hook in target.hooks or () for event in hook.events}
    return events <= {*claude_plugin.EVENTS} and not mentions_us(target.path)


def _check_submodule(project: Project, host: Host, targets: list[Target], report: Report) -> None:
    """Report a submodule with no entries. An agent started there loads none of the project's."""
    paths = host.settings_files(project.submodule, project.submodule)
    trusting = [one.path for one in targets if one.serves_clones]
    if any(map(mentions_us, [*paths.values(), *trusting])):
        return
    message = f"{host.title} loads none of the project's entries in this submodule."
    hint = f"Add {host.name} to `hosts` in the user config, and run `hookfw install --scope user`."
    report.add("no-entry", [HookfwError(message, hint=INSTALL if "clone" in paths else hint)])


def _check_settings(
    project: Project, host: Host, targets: Sequence[Target], report: Report
) -> list[SettingsFile]:
    """Check a host's settings file of each scope, and return the files that do start hookfw."""
    expected = [
        one for one in targets if one.hooks is not None and _should_have_entries(project, one)
    ]
    files = {target: _open_settings(target, target in expected, report) for target in targets}
    for target in expected:
        if file := files[target]:
            report.add("ignored-settings", file.reasons_ignored())
            _check_entries(target, file, report)
    if not expected and (wanting := [one for one in targets if one.hooks]):
        own = (one for one in wanting if any(hook.scope == one.scope for hook in one.hooks or ()))
        _report_no_entry(next(own, wanting[0]), report)
    _check_beside_managed(targets, expected, report)
    loaded = [file for file in files.values() if file and not file.reasons_ignored()]
    for target in targets:
        if SCOPES[target.scope].merged and expected and target not in expected:
            _check_served_by_others(target, expected, loaded, report)
    report.add("skipped", skip_variables(host, project))
    starting = [file for file in loaded if file.dispatch_commands()]
    return _not_switched_off(project, host, targets, starting, report)


def _not_switched_off(
    project: Project,
    host: Host,
    targets: Sequence[Target],
    files: list[SettingsFile],
    report: Report,
) -> list[SettingsFile]:
    """Report what turns a host's hooks off, and return the files whose hooks still run."""
    # What a user has switched off costs nothing where the managed entry runs every hook.
    scopes = {hook.scope for target in targets for hook in target.hooks or ()}
    has_managed = any(file.is_managed for file in files)
    all_managed = has_managed and all(SCOPES[name].administered for name in scopes)
    own_off, managed_off = off_switches(host, project), off_switches(host, project, managed=True)
    report.add("hooks-disabled", managed_off if all_managed else own_off)
    own = [] if own_off else [file for file in files if not file.is_managed]
    managed = [] if managed_off else [file for file in files if file.is_managed]
    steps = [host.pending_step(file.path) for file in own]
    if steps and all(steps):
        report.add("not-approved", steps)
        return managed
    return own + managed


def _check_beside_managed(
    targets: Sequence[Target], written: Sequence[Target], report: Report
) -> None:
    """Report a managed or user scope that lacks its entry: neither entry runs the other's hooks."""
    has_own = any(one.serves_clones or not SCOPES[one.scope].administered for one in written)
    for target in targets:
        traits = SCOPES[target.scope]
        if not target.hooks or target in written or not written:
            continue
        if traits.administered:
            advice = install_hint(target.scope)
            report.notes.append(f"The managed hooks have no entry in {target.path}. {advice}")
        elif not traits.in_clone and not has_own:
            _report_no_entry(target, report)


def _should_have_entries(project: Project, target: Target) -> bool:
    """Whether a file should have entries: its scope is installed, or it has some already."""
    is_installed = receipt_for(project, target.scope).has_entries_of(target.scope)
    if SCOPES[target.scope].administered:
        is_installed = os.path.exists(MANAGED_PLAN_PATH)
    elif SCOPES[target.scope].committed and is_subfolder(project):
        is_installed = False
    return (is_installed and bool(target.hooks)) or mentions_us(target.path)


def _check_served_by_others(
    merged: Target, written: Sequence[Target], loaded: Sequence[SettingsFile], report: Report
) -> None:
    """Report a clone's personal file that has no entries, unless the others cover every hook."""
    served = {target.scope for target in written}
    for hook in merged.hooks or ():
        if hook.scope not in served:
            needed = replace(merged, hooks=[hook]).entries
            if not any(file.covers(needed) for file in loaded):
                _report_no_entry(merged, report)
                return


def _open_settings(target: Target, is_ours: bool, report: Report) -> SettingsFile | None:
    """Open a settings file. A broken one gives None, and is reported if it is ours."""
    try:
        return target.host.open_settings(target.path)
    except OSError as error:
        problem = HookfwError(f"{error.strerror}.", Place(target.path), "Make it readable.")
    except HookfwError as error:
        problem = error
    if is_ours:
        message = f"{target.host.title} loads no hooks from this file. {problem.message}"
        report.add("ignored-settings", [HookfwError(message, problem.place, problem.hint)])
    return None


def _check_entries(target: Target, file: SettingsFile, report: Report) -> None:
    behind = [event for event, one in target.entries.items() if not file.covers({event: one})]
    if not file.dispatch_commands():
        _report_no_entry(target, report)
    elif behind:
        message = f"The entries are behind the config: they do not cover {', '.join(behind)}."
        hint = install_hint(target.scope, "this file")
        report.add("entries-behind", [HookfwError(message, Place(target.path), hint)])
    if file.has_earlier_entries():
        note = "An earlier release wrote its entries, which can fail in Cursor and on Windows."
        report.notes.append(f"{target.path}: {note} {install_hint(target.scope, 'this file')}")


def _report_no_entry(target: Target, report: Report) -> None:
    message = f"There is no entry here for {target.host.title} to start hookfw."
    hint = install_hint(target.scope, "this file")
    report.add("no-entry", [HookfwError(message, Place(target.path), hint)])


def _launcher_problem() -> HookfwError | None:
    """Return what is wrong with the launcher. Without it, hooks need hookfw on the agent's PATH."""
    found = launched_installation()
    if found is None:
        state = "damaged" if os.path.exists(places.launcher()) else "missing"
        message = f"The launcher is {state}."
    elif not os.access(found.python, os.X_OK):
        message = f"The launcher's Python is gone: {found.python}."
    elif found.version is None:
        message = f"The launcher's hookfw is gone from {found.packages}."
    else:
        return None
    return HookfwError(message, Place(places.launcher()), INSTALL)


def _check_version(host: Host, files: Sequence[SettingsFile], report: Report) -> None:
    """Report a host that is too old for a feature that its settings use."""
    used = {}
    for file in files:
        for name, since, loss in host.recent_features:
            if file.uses(name):
                used[name, since, loss] = file
    if not used:
        return
    version = _version_of(host)
    for (name, since, loss), file in used.items():
        need = f"`{name}` needs {host.title} {_dotted(since)} or later"
        if version is None:
            report.notes.append(f"{need}, and no `{host.name}` on PATH told its version.")
        elif version < since:
            message = f"{need}, and this is {_dotted(version)}: {loss}."
            problem = HookfwError(message, Place(file.path), f"Upgrade {host.title}.")
            report.add("old-host", [problem])


def _version_of(host: Host) -> tuple[int, ...] | None:
    if not (program := shutil.which(host.name)):
        return None
    try:
        done = run([program, "--version"], seconds=_VERSION_SECONDS)
    except OSError:
        return None
    found = re.search(rb"(\d+)\.(\d+)\.(\d+)", done.stdout)
    return tuple(map(int, found.groups())) if found else None


def _dotted(version: tuple[int, ...]) -> str:
    return ".".join(map(str, version))
