"""Compile as dispatch calls it: unattended, and never leaving the user with less than it can."""

import re
from contextlib import suppress
from dataclasses import replace

from hookfw.base import files
from hookfw.base.errors import HookfwError, Place
from hookfw.compile.assemble import describe, fill_plan, save_pins, start_plan
from hookfw.compile.hooks import Compiled, compile_hooks
from hookfw.compile.origins import Permissions
from hookfw.compile.resolve import make_hook
from hookfw.compile.scopes import Scope, load_scope
from hookfw.config.model import Config, Source
from hookfw.hosts.host import Need
from hookfw.hosts.settings.file import SettingsFile
from hookfw.install import entries
from hookfw.install.receipts import Receipt, clone_receipt, receipt_for, receipt_lock
from hookfw.model.hook import Hook
from hookfw.model.plan import Plan, save_plan
from hookfw.model.project import Project
from hookfw.model.scopes import (
    CLONE_SCOPES,
    GLOBAL_SCOPES,
    MERGED_SCOPE,
    SCOPES,
    ScopeName,
    trusted_scopes,
)

FETCH_SECONDS = 10
DATA_ONLY = Permissions(sources=(), run_code=False)


def refresh(path: str, project: Project | None, last: Plan | None) -> Plan:
    """The new plan of a project or, with none, of the built-in hooks."""
    plan = start_plan(project)
    if project:
        _refresh_project(plan, project, last)
    else:
        everything = Config("", [Source("builtin", Place("builtin"), None)])
        plan.hooks = compile_hooks(Project("/"), [Scope("", everything, {})], DATA_ONLY).hooks
    try:
        save_plan(path, plan)
    except OSError as error:
        plan.problems.append(f"The plan cannot be saved, so every call is slow. {describe(error)}")
    return plan


def _refresh_project(plan: Plan, project: Project, last: Plan | None) -> None:
    receipt = clone_receipt(project)
    plan.watch(receipt.watched)
    trusted = trusted_scopes(receipt.exists)
    earlier = last and Plan(last.root, [hook for hook in last.hooks if _was_live(hook, trusted)])
    scopes, broken = _load_scopes(project, trusted, earlier)
    allowed = Permissions(sources=receipt.sources, deadline=FETCH_SECONDS)
    compiled = compile_hooks(project, scopes, allowed)
    fill_plan(plan, compiled, earlier)
    plan.news += [note for origin in compiled.origins for note in origin.notes]
    if errors := [*broken.values(), *map(str, compiled.errors)]:
        _hold(plan, errors, earlier)
        if not (earlier and earlier.hooks):
            plan.hooks += [h for name in broken for h in _unread(project, name, broken[name])]
    else:
        plan.news += _changes(last.hooks, plan.hooks) if last else []
        _write_back(plan, project, compiled, receipt)
    plan.needed = receipt.personal_files
    if not receipt.exists:
        _wait_for_install(plan, project)


def _was_live(hook: Hook, trusted: list[ScopeName]) -> bool:
    return hook.scope in trusted and (not hook.is_unavailable or hook.fails_closed)


def _load_scopes(
    project: Project, names: list[ScopeName], last: Plan | None
) -> tuple[list[Scope], dict[ScopeName, str]]:
    """The scopes that can be read, and why the others cannot."""
    scopes, broken = [], {}
    for name in names:
        try:
            scope = load_scope(project, name)
        except (HookfwError, OSError) as problem:
            broken[name] = describe(problem)
            continue
        # Should the lock be lost, what has been running stays pinned.
        hooks = [hook for hook in last.hooks if hook.scope == name] if last else []
        running = {(hook.repo, hook.rev): hook.commit for hook in hooks if hook.commit}
        scopes.append(replace(scope, pins=scope.pins or running))
    return scopes, broken


def _hold(plan: Plan, errors: list[str], last: Plan | None) -> None:
    outcome = "The other hooks still run."
    if last and last.hooks:
        plan.hooks, outcome = last.hooks, "The last good plan holds until this is fixed."
    plan.problems.insert(0, f"{errors[0]} {outcome}")


def _unread(project: Project, scope: ScopeName, problem: str) -> list[Hook]:
    """A config that cannot be read fails closed if it says so in as many words."""
    with suppress(OSError, HookfwError):
        text = files.read_text(project.config_path(scope), 1 << 20)
        if re.search(r"""(?m)^\ufeff?on_error: *["']?deny\b""", text):
            values = {"on_error": "deny", "problem": problem}
            return [make_hook(id="config", source=scope, scope=scope, **values)]
    return []


def _wait_for_install(plan: Plan, project: Project) -> None:
    """Nothing of an untrusted clone's runs. Its configs are read only to see what fails closed."""
    names = [name for name in CLONE_SCOPES if project.has_config(name)]
    if not names:
        return
    problem = f"This project's hooks are off until you run `hookfw install` in {project.root}."
    plan.problems.append(problem)
    refusal = "This project requires its hooks. Ask the user to run `hookfw install` in it."
    scopes, broken = _load_scopes(project, names, None)
    for hook in compile_hooks(project, scopes, DATA_ONLY).hooks:
        if hook.fails_closed:
            plan.hooks.append(hook.made_unavailable(refusal))
    plan.hooks += [hook for name in broken for hook in _unread(project, name, refusal)]


def _changes(old: list[Hook], new: list[Hook]) -> list[str]:
    before, after = (
        {hook.name: hook.mode for hook in hooks if not hook.is_unavailable} for hooks in (old, new)
    )
    changes = {
        "now on": [name for name in after if name not in before],
        "now off": [name for name in before if name not in after],
        "in another mode": [f"{n} ({m})" for n, m in after.items() if before.get(n, m) != m],
    }
    parts = [f"{label}: {', '.join(names)}" for label, names in changes.items() if names]
    return [f"The hooks have changed; {'; '.join(parts)}."] if parts else []


def _write_back(plan: Plan, project: Project, compiled: Compiled, receipt: Receipt) -> None:
    """Keep the locks and the personal entries in step. The committed entries are left alone."""
    try:
        save_pins(project, compiled, plan)
        personal = entries.targets_for(project, MERGED_SCOPE, compiled.scopes, plan.hooks)
        _refresh_entries([one for one in personal if not _must_stay_wide(one, plan)], receipt)
        plan.watch(receipt.watched)
        for scope in compiled.scopes:
            if scope.name in GLOBAL_SCOPES and receipt_for(project, scope.name).exists:
                _refresh_global_entries(project, scope)
    except (HookfwError, OSError) as problem:
        plan.problems.append(f"{describe(problem)} Some hooks may not fire; run `hookfw install`.")


def _must_stay_wide(target: entries.Target, plan: Plan) -> bool:
    """On a branch with few hooks or none, the entries must still hear of the switch back."""
    shell = entries.needs_of(plan.hooks).get("PreToolUse", Need(0)).tools & {"*", "Bash"}
    if shell and any(SCOPES[hook.scope].committed for hook in plan.hooks):
        return False
    return entries.mentions_us(target.path) and (
        SettingsFile(target.host, target.path).covers(target.entries)
    )


def _refresh_global_entries(project: Project, scope: Scope) -> None:
    """These serve every project, so they are made from the scope's own hooks alone."""
    alone = compile_hooks(project, [scope], Permissions(deadline=1))
    if not alone.errors and not alone.gaps:
        with receipt_lock(project, scope.name):
            targets = entries.targets_for(project, scope.name, [scope], alone.hooks)
            _refresh_entries(targets, receipt_for(project, scope.name))


def _refresh_entries(targets: list[entries.Target], receipt: Receipt) -> None:
    installed = [one for one in targets if one.path in receipt.settings and one.hooks is not None]
    if installed:
        entries.save(entries.stage(installed, receipt), receipt)
