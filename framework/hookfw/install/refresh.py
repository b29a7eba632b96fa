"""What dispatch calls when its plan is stale: recompile, and keep locks and entries in step."""

from hookfw.base.errors import HookfwError
from hookfw.compile.assemble import describe, save_pins, start_plan
from hookfw.compile.hooks import Compiled, compile_hooks
from hookfw.compile.origins import Permissions
from hookfw.compile.scopes import Scope
from hookfw.compile.unattended import add_untrusted, builtin_hooks, compile_trusted
from hookfw.hosts.host import Need
from hookfw.install import entries
from hookfw.install.receipts import Receipt, clone_receipt, receipt_for, receipt_lock
from hookfw.model.plan import Plan, save_plan
from hookfw.model.project import Project
from hookfw.model.scopes import GLOBAL_SCOPES, MERGED_SCOPE, SCOPES


def refresh(path: str, project: Project | None, last: Plan | None) -> Plan:
    """Compile and save a project's plan or, with no project, that of the built-in hooks."""
    plan = start_plan(project)
    if project:
        receipt = clone_receipt(project)
        plan.watch(receipt.watched)
        if compiled := compile_trusted(plan, project, last, receipt.exists, receipt.sources):
            _write_back(plan, project, compiled, receipt)
        plan.needed = receipt.personal_files
        if not receipt.exists:
            add_untrusted(plan, project)
    else:
        plan.hooks = builtin_hooks()
    try:
        save_plan(path, plan)
    except OSError as error:
        plan.problems.append(f"The plan cannot be saved, so every call is slow. {describe(error)}")
    return plan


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
    """Whether to keep wider entries, so that a branch with few hooks sees the switch back."""
    shell = entries.needs_of(plan.hooks).get("PreToolUse", Need(0)).tools & {"*", "Bash"}
    if shell and any(SCOPES[hook.scope].committed for hook in plan.hooks):
        return False
    return entries.mentions_us(target.path) and (
        target.host.open_settings(target.path).covers(target.entries)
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
