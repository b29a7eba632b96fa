"""Recompile during an event. On failure, keep every hook that still works."""

import re
from contextlib import suppress
from dataclasses import replace

from hookfw.base import files
from hookfw.base.errors import HookfwError, Place
from hookfw.compile.assemble import describe, fill_plan
from hookfw.compile.hooks import Compiled, compile_hooks
from hookfw.compile.origins import DATA_ONLY, Permissions
from hookfw.compile.resolve import make_hook
from hookfw.compile.scopes import Scope, load_scope
from hookfw.config.model import Config, Source
from hookfw.model.hook import Hook
from hookfw.model.plan import Plan
from hookfw.model.project import Project
from hookfw.model.scopes import CLONE_SCOPES, ScopeName, trusted_scopes

FETCH_SECONDS = 10


def builtin_hooks() -> list[Hook]:
    """Every built-in hook, with its defaults."""
    everything = Config("", [Source("builtin", Place("builtin"), None)])
    return compile_hooks(Project("/"), [Scope("", everything, {})], DATA_ONLY).hooks


def compile_trusted(
    plan: Plan, project: Project, last: Plan | None, installed: bool, sources: list[str]
) -> Compiled | None:
    """Fill the plan from the trusted scopes and sources. None if a config has a mistake."""
    trusted = trusted_scopes(installed)
    in_scope = [hook for hook in last.hooks if hook.scope in trusted] if last else []
    live = [hook for hook in in_scope if not hook.is_unavailable or hook.fails_closed]
    scopes, broken = _load_scopes(project, trusted, live)
    compiled = compile_hooks(project, scopes, Permissions(sources, deadline=FETCH_SECONDS))
    fill_plan(plan, compiled, live)
    plan.news += [note for origin in compiled.origins for note in origin.notes]
    errors = [*broken.values(), *map(str, compiled.errors)]
    if not errors:
        plan.news += _changes(last.hooks, plan.hooks) if last else []
        return compiled
    if live:
        plan.hooks, outcome = live, "The last good plan holds until this is fixed."
    else:
        plan.hooks += [h for name in broken for h in _refusals(project, name, broken[name])]
        outcome = "The other hooks still run."
    plan.problems.insert(0, f"{errors[0]} {outcome}")
    return None


def _load_scopes(
    project: Project, names: list[ScopeName], live: list[Hook]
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
        running = {(h.repo, h.rev): h.commit for h in live if h.scope == name and h.commit}
        scopes.append(replace(scope, pins=scope.pins or running))
    return scopes, broken


def _refusals(project: Project, scope: ScopeName, problem: str) -> list[Hook]:
    """A hook that denies every call, if the text of a broken config has `on_error: deny`."""
    with suppress(OSError, HookfwError):
        text = files.read_text(project.config_path(scope), 1 << 20)
        if re.search(r"""(?m)^\ufeff?on_error: *["']?deny\b""", text):
            values = {"on_error": "deny", "problem": problem}
            return [make_hook(id="config", source=scope, scope=scope, **values)]
    return []


def add_untrusted(plan: Plan, project: Project) -> None:
    """In a clone that is not installed no hook runs, but those that fail closed still deny."""
    names = [name for name in CLONE_SCOPES if project.has_config(name)]
    if not names:
        return
    problem = f"This project's hooks are off until you run `hookfw install` in {project.root}."
    plan.problems.append(problem)
    refusal = "This project requires its hooks. Ask the user to run `hookfw install` in it."
    scopes, broken = _load_scopes(project, names, [])
    for hook in compile_hooks(project, scopes, DATA_ONLY).hooks:
        if hook.fails_closed:
            plan.hooks.append(hook.made_unavailable(refusal))
    plan.hooks += [hook for name in broken for hook in _refusals(project, name, refusal)]


def _changes(old: list[Hook], new: list[Hook]) -> list[str]:
    """A notice of the hooks that came, went or changed mode, if any did."""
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
