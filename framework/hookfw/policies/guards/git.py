"""Guards for a repository's branches, history and uncommitted work.

This file tells from a command's words whether it may matter. Only then does it import the
modules of `git_state/`, which look at the repository.
"""

from hookfw import Context, Verdict, allow, deny
from hookfw.base import globs
from hookfw.policies.guards.common import code, origin_of, quoted
from hookfw.policies.guards.git_state import MANAGERS
from hookfw.policies.guards.reach import judged_commands, judged_runs
from hookfw.shell.effects import Command
from hookfw.shell.programs.spellings import may_be_alias

COMMITTING = ("commit", "merge", "rebase", "cherry-pick")
HOOKED = (*COMMITTING, "push", "pull", "am", "revert", "checkout", "switch")
DISCARDING = (
    "rm",
    "reset",
    "clean",
    "checkout",
    "switch",
    "restore",
    "stash",
    "branch",
    "worktree",
    "update-ref",
)
# A hook manager is off when one of the first is false, and skips hooks when one of the rest is set.
ON_SWITCHES = ("HUSKY", "LEFTHOOK", "HK")
SKIP_SWITCHES = (
    *("SKIP", "PREK_SKIP", "LEFTHOOK_EXCLUDE", "HUSKY_SKIP_HOOKS", "OVERCOMMIT_DISABLE"),
    *("SKIP_SIMPLE_GIT_HOOKS", "HK_SKIP_STEPS", "HK_SKIP_HOOK", "SKIP_HOOKS"),
)
FALSE = ("0", "false")
EVERY_BRANCH = "every branch, protected ones too"


def _git_commands(ctx: Context, *subcommands: str) -> list[Command]:
    """The git commands with one of these subcommands. An alias is followed by what it runs."""
    found = []
    for command in judged_runs(ctx, ["git"]):
        if command.has("-h", "--help"):
            continue
        if "".join(command.operands[:1]) in subcommands:
            found.append(command)
        elif may_be_alias(command) and command.path("."):
            from hookfw.shell.programs.git_repository import Repository

            Repository(command).settings()  # raises if it could not be looked up
    return found


def _pushes(ctx: Context) -> list[tuple[Command, str]]:
    """Each push, once for each of its refspecs."""
    pushes = [
        one
        for one in _git_commands(ctx, "push", "subtree")
        if "push" in one.operands[:2] and not one.has("-n", "--dry-run")
    ]
    if not pushes:
        return []
    from hookfw.policies.guards.git_state.pushes import refspecs_of

    return [(push, refspec) for push in pushes for refspec in refspecs_of(push, ctx.project_dir)]


def _is_protected(branch: str | None, ctx: Context) -> bool:
    patterns = ctx.params["protected_branches"]
    return branch is not None and any(
        globs.matches(pattern, branch) or globs.matches(branch, pattern) for pattern in patterns
    )


def block_push_master(ctx: Context) -> Verdict:
    for push, refspec in _pushes(ctx):
        source, _, branch = refspec.removeprefix("+").partition(":")
        if branch and _is_protected(branch, ctx):
            what = EVERY_BRANCH if branch == "*" else f"the protected branch {branch}"
            if source not in ("", "HEAD", "@", branch) and ":" not in "".join(push.operands[2:]):
                return deny(
                    f"{quoted(push)} changes {what}, because git's settings send {source} there. "
                    "Name both ends (`git push -u origin NAME:NAME`) and open a pull request."
                )
            return deny(
                f"{quoted(push)} changes {what}. Push a branch of your own "
                "(`git switch -c NAME && git push -u origin NAME`) and open a pull request."
            )
    return allow()


def block_work_on_main(ctx: Context) -> Verdict:
    for command in _git_commands(ctx, *COMMITTING):
        subcommand, *operands = command.operands
        branch = operands[1] if subcommand == "rebase" and operands[1:] else command.branch
        if _is_protected(branch, ctx) and not command.has("--abort", "--quit", "--dry-run"):
            return deny(
                f"`git {subcommand}`{origin_of(command)} would change the protected branch "
                f"{branch}. Start a branch first: `git switch -c NAME`."
            )
    return allow()


def block_force_push(ctx: Context) -> Verdict:
    for push, refspec in _pushes(ctx):
        if refspec.startswith("+"):
            return deny(
                f"{quoted(push)} can overwrite other people's commits. "
                "Use `git push --force-with-lease`, with no `--force`, `-f` or `+`."
            )
    return allow()


def block_destructive_git(ctx: Context) -> Verdict:
    risky = [(one, kinds) for one in _git_commands(ctx, *DISCARDING) if (kinds := _risks(one))]
    if not risky:
        return allow()
    from hookfw.base.live_state import CannotTell
    from hookfw.policies.guards.git_state.forecast import Forecast
    from hookfw.policies.guards.git_state.losses import Losses

    forecast = Forecast(judged_commands(ctx))
    for command, kinds in risky:
        try:
            loss = Losses(command, forecast, ctx.project_dir).of(kinds)
        except CannotTell as why:
            loss = f"may throw work away, and hookfw cannot tell what: {why}. Do without it"
        if loss:
            return deny(f"{quoted(command)} {loss}, or ask the user to run it.")
    return allow()


def _risks(command: Command) -> list[str]:
    """The kinds of work that the command is able to throw away. Each is a method of `Losses`."""
    forced = command.has("-f", "--force")
    restarts = ["commits"] if command.has("-B", "-C", "--force-create") else []
    match command.operands:
        case ["clean", *_] if not command.has("-n", "--dry-run"):
            return ["untracked"]
        case ["stash", "drop" | "clear", *_] | ["update-ref", "refs/stash", *_]:
            return ["stashes"]
        case ["branch", _, *_] if forced or command.has("-D", "-M", "-C"):
            return ["commits"]
        case ["update-ref", _, *_]:
            return ["commits"]
        case ["reset", *target] if command.has("--hard"):
            return ["changes", "commits"] if target else ["changes"]
        case ["rm", _, *_] if forced and not command.has("--cached", "-n", "--dry-run"):
            return ["changes"]
        case ["worktree", "remove", *_] if forced:
            return ["worktree"]
        case ["checkout" | "switch", *_] if forced or command.has("--discard-changes"):
            return ["changes", *restarts]
        case ["checkout" | "switch", *_] | ["worktree", "add", _, *_] if restarts:
            return restarts
        # Taking one side of a conflict is part of a merge, and git can bring the conflict back.
        case ["checkout" | "restore", *_] if not command.has("--ours", "--theirs"):
            return ["changes"] if command._files[1] else []
    return []


def block_no_verify(ctx: Context) -> Verdict:
    for command in _git_commands(ctx, *HOOKED):
        if (bypass := _bypass(command)) and not _is_in_temp(command, ctx):
            return deny(
                f"`git {command.operands[0]}`{origin_of(command)} with {bypass} skips the "
                "repository's git hooks. Run it without that, and fix what the hooks report."
            )
    if how := _hook_removal(ctx):
        return deny(f"{how} turns off a git hook. Leave it on, and fix what the hooks report.")
    return allow()


def _bypass(command: Command) -> str:
    if command.has("--no-verify"):
        return "`--no-verify`"
    if command.operands[0] in ("commit", "am") and command.has("-n"):
        return "`-n`"
    if command.env or command.has("git -c", "git --config-env"):
        from hookfw.shell.programs.git_config import own_settings

        if "core.hookspath" in dict(own_settings(command)):
            return "`core.hooksPath` set"
    for name, value in command.env.items():
        is_false = value.lower() in FALSE
        if (name in ON_SWITCHES and is_false) or (name in SKIP_SWITCHES and value and not is_false):
            return code(f"{name}={value}")
    return ""


def _is_in_temp(command: Command, ctx: Context) -> bool:
    from hookfw.policies.scratch import is_temp
    from hookfw.shell.programs.git_repository import Repository

    # A push leaves the temp folder.
    stays = command.operands[0] != "push" and command.path(".")
    return bool(stays) and is_temp(Repository(command).store, ctx.project_dir)


def _hook_removal(ctx: Context) -> str:
    texts = [write.path for write in ctx.writes]
    for command in judged_runs(ctx, ("chmod", "git")):
        texts += [command.cwd, *command.argv]
    text = " ".join(texts).lower()
    names_hooks = "hooks" in text or ".husky" in text
    if not names_hooks and not judged_runs(ctx, MANAGERS):
        return ""
    from hookfw.policies.guards.git_state import hooks

    return hooks.turned_off(ctx, judged_commands(ctx), _git_commands(ctx, *HOOKED))
