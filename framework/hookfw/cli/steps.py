"""Steps that several commands share, each with its output: installing, and finding a hook."""

import os
import sys
from collections.abc import Collection
from itertools import islice

import click

from hookfw.base import places
from hookfw.cli.render import output
from hookfw.cli.render.progress import fetching
from hookfw.compile.host_limits import can_run
from hookfw.compile.origins import NotInstalled
from hookfw.compile.trust import has_trusted_origin
from hookfw.config.urls import public_url
from hookfw.diagnosis.loading import script_problem
from hookfw.install import installation
from hookfw.install.excludes import ignored_by_git, keep_out_of_git
from hookfw.install.installation import Installed
from hookfw.install.managed import exposure
from hookfw.install.off_switches import off_switches, skip_variables
from hookfw.install.probe import probe
from hookfw.install.receipts import receipt_for
from hookfw.install.switching import Mention, find_hook, known_origins, one_at_a_time
from hookfw.install.unserved_hosts import hosts_left_out, hosts_not_managed
from hookfw.model.project import Project
from hookfw.model.scopes import DEFAULT_SCOPE, MERGED_SCOPE, SCOPES, ScopeName
from hookfw.model.skipping import skips
from hookfw.model.weakening import Weakening, on_hosts


def install(project: Project, scope: ScopeName, *, locked: bool = False) -> None:
    report_install(_install(project, scope, None, locked), project, scope, locked=locked)


def report_install(
    installed: Installed, project: Project, scope: ScopeName, *, locked: bool = False
) -> None:
    for path in installed.written:
        output.say(f"{'Wrote' if os.path.exists(path) else 'Removed'} {output.short_path(path)}")
    output.problems(errors=installed.compiled.gaps)
    for hook in installed.plan.hooks:
        if not hook.is_unavailable and (missing := script_problem(hook)):
            if locked and hook.scope == scope:
                raise missing
            output.warn(missing)
    if SCOPES[scope].administered:
        output.problems(islice(exposure(), 1))
        output.problems(hosts_not_managed(project, installed.compiled.scopes))
    output.problems(map(str, _weakenings(installed)))
    if SCOPES[scope].in_clone:  # other scopes are compiled alone, so a name may well be unknown
        output.problems(map(str, skips(installed.plan.hooks)))
    shared = [one for one in installed.settings if SCOPES[one.scope].committed and one.hooks]
    output.problems(ignored_by_git(project, [one.path for one in shared]))
    _probe_hosts(installed, project if SCOPES[scope].in_clone else Project(places.home()))
    if SCOPES[scope].in_clone:
        output.problems(hosts_left_out(project, installed.compiled.scopes))
    if installed.compiled.gaps:
        sys.exit(1)


def apply_edit(project: Project, scope: ScopeName, trusting: Collection[str] = ()) -> list[str]:
    """Put an edited config in force where it is installed, and return the files written.

    `trusting` is URLs just added.
    """
    receipt = receipt_for(project, scope)
    if not receipt.exists:
        if SCOPES[scope].merged:
            keep_out_of_git(project, [])
        flag = "" if scope == DEFAULT_SCOPE else f" --scope {scope}"
        if not (SCOPES[scope].in_clone and has_trusted_origin(project)):
            click.echo(f"Next, run `hookfw install{flag}`.", err=True)
        return []
    if SCOPES[scope].committed and not receipt.has_entries_of(scope):
        scope = MERGED_SCOPE  # it was installed without the committed entries
    installed = _install(project, scope, [*receipt.sources, *map(public_url, trusting)], False)
    for gap in installed.compiled.gaps:
        (output.warn if isinstance(gap, NotInstalled) else output.error)(gap)
    targets = {one.host: one for one in installed.settings if one.hooks is not None}
    output.problems(str(one) for one in _weakenings(installed) if not one.minor)
    for host, target in targets.items():
        if not SCOPES[scope].administered and (step := host.pending_step(target.path)):
            output.warn(step)
    return installed.written


def look_up_hook(project: Project, name: str) -> list[Mention]:
    """A source that cannot be fetched is only a warning, so its hooks can still be turned off."""
    with fetching() as allowed:
        origins = known_origins(project, allowed)
    output.problems(warnings=(origin.problem for origin in origins if origin.problem))
    return find_hook(project, origins, name)


def _install(
    project: Project, scope: ScopeName, sources: list[str] | None, locked: bool
) -> Installed:
    # Or a slower command would write entries for the config as it was before another's edit.
    with one_at_a_time(project.clone_root), fetching(sources) as allowed:
        installed = installation.install(project, scope, allowed, locked=locked)
    output.problems(installed.compiled.warnings)
    return installed


def _weakenings(installed: Installed) -> list[Weakening]:
    hosts = [target.host.name for target in installed.settings if target.hooks is not None]
    return on_hosts(installed.plan.weakenings, hosts)


def _probe_hosts(installed: Installed, project: Project) -> None:
    written = [one for one in installed.settings if one.hooks is not None]
    for host in dict.fromkeys(target.host for target in written):
        settings = [installed.settings[target] for target in written if target.host is host]
        ignored = [file.reasons_ignored() for file in settings]
        managed = SCOPES[written[0].scope].administered
        switches = off_switches(host, project, managed=managed)
        output.problems([*(reason for reasons in ignored for reason in reasons), *switches])
        output.problems([] if managed else skip_variables(host, project))
        idle = {hook.name for hook in installed.plan.hooks if not can_run(host, hook)}
        found = probe(host, project.root, host.managed_command if managed else host.command)
        hooks = output.count(len(set(found.hooks) - idle), "hook")
        if switches or all(ignored):
            output.warn(f"{host.title} will not run the {hooks} until that is fixed.")
        elif not managed and (step := host.pending_step(settings[0].path)):
            output.say(f"{host.title}: {hooks} installed, with one step left.", "yellow")
            output.warn(step)
        else:
            output.say(f"{host.title}: {hooks} live.", "green")
        if host.caveat:
            output.say(f"  {host.caveat}")
        if host.managed_caveat and managed:
            output.say(f"  {host.managed_caveat}")
        if host.project_caveat and SCOPES[written[0].scope].committed:
            output.say(f"  {host.project_caveat}")
