"""Guards for a repository's branches, history and uncommitted work."""

from hookfw import Context, Verdict, allow, deny
from hookfw.base import globs
from hookfw.policies.guards.common import quoted
from hookfw.shell.effects import Command

COMMITTING = ("commit", "merge", "rebase", "cherry-pick")
HOOKED = (*COMMITTING, "push", "pull", "am", "revert", "checkout", "switch")
DISCARDING = ("reset", "clean", "checkout", "switch", "restore", "stash", "branch")
HOOK_SWITCHES = ("HUSKY", "LEFTHOOK")  # a hook manager is off when its variable is 0
EVERY_BRANCH = "every branch, protected ones too"
STASH_FIRST = "Set the changes aside with `git stash` instead"


def _git_commands(ctx: Context, *subcommands: str) -> list[Command]:
    """The git commands with one of these subcommands."""
    return [
        command
        for command in ctx.commands
        if command.program == "git"
        and "".join(command.operands[:1]) in subcommands
        and not command.has("-h", "--help")
    ]


def _pushes(ctx: Context) -> list[Command]:
    pushes = _git_commands(ctx, "push")
    pushes += [one for one in _git_commands(ctx, "subtree") if "push" in one.operands[:2]]
    return [push for push in pushes if not push.has("-n", "--dry-run")]


def _refspecs(push: Command) -> list[str]:
    return list(push.operands[2 if push.operands[0] == "push" else 3 :])


def _is_protected(branch: str | None, ctx: Context) -> bool:
    patterns = ctx.params["protected_branches"]
    return branch is not None and any(
        globs.matches(pattern, branch) or globs.matches(branch, pattern) for pattern in patterns
    )


def block_push_master(ctx: Context) -> Verdict:
    for push in _pushes(ctx):
        for branch in _pushed_branches(push):
            if _is_protected(branch, ctx):
                what = EVERY_BRANCH if branch == "*" else f"the protected branch {branch}"
                return deny(
                    f"{quoted(push)} changes {what}. Push a branch of your own "
                    "(`git switch -c NAME && git push -u origin NAME`) and open a pull request."
                )
    return allow()


def _pushed_branches(push: Command) -> list[str | None]:
    refspecs = [refspec.removeprefix("+") for refspec in _refspecs(push)]
    if push.has("--all", "--branches", "--mirror") or ":" in refspecs:
        return ["*"]
    if not refspecs:
        return [] if push.has("--tags") else [push.branch]
    if "tag" in refspecs:
        del refspecs[refspecs.index("tag") : refspecs.index("tag") + 2]
    targets = [refspec.rpartition(":")[2] for refspec in refspecs]
    return [
        push.branch
        if target in ("HEAD", "@")
        else target.removeprefix("refs/").removeprefix("heads/")
        for target in targets
    ]


def block_work_on_main(ctx: Context) -> Verdict:
    for command in _git_commands(ctx, *COMMITTING):
        subcommand, *operands = command.operands
        branch = operands[1] if subcommand == "rebase" and operands[1:] else command.branch
        if _is_protected(branch, ctx) and not command.has("--abort", "--quit", "--dry-run"):
            return deny(
                f"`git {subcommand}` would change the protected branch {branch}. "
                "Start a branch first: `git switch -c NAME`."
            )
    return allow()


def block_force_push(ctx: Context) -> Verdict:
    for push in _pushes(ctx):
        if push.has("-f", "--force") or any(word.startswith("+") for word in _refspecs(push)):
            return deny(
                f"{quoted(push)} can overwrite other people's commits. "
                "Use `git push --force-with-lease`, with no `--force`, `-f` or `+`."
            )
    return allow()


def block_destructive_git(ctx: Context) -> Verdict:
    for command in _git_commands(ctx, *DISCARDING):
        if harm := _discarded(command):
            return deny(f"{quoted(command)} {harm}, or ask the user to run it.")
    return allow()


def _discarded(command: Command) -> str:
    """What the command throws away, and what to do instead."""
    forced = command.has("-f", "--force")
    match command.operands:
        case ["clean", *_] if forced and not command.has("-n", "--dry-run"):
            return "deletes untracked files. List them with `git clean -n` and remove only yours"
        case ["stash", "drop" | "clear", *_]:
            return "deletes stashed work. Leave it there, or use `git stash pop`"
        case ["branch", *_] if command.has("-D") or (forced and command.has("-d", "--delete")):
            return "deletes a branch that may not be merged. Use `git branch -d`"
        case ["reset", *_] if command.has("--hard"):
            return f"discards uncommitted changes. {STASH_FIRST}, use `git reset --keep`"
        case ["checkout" | "switch", *_] if forced or command.has("--discard-changes"):
            return f"discards uncommitted changes. {STASH_FIRST}"
        # Taking one side of a conflict is part of a merge, and git can bring the conflict back.
        case ["checkout" | "restore", *_] if command.writes and not command.has(
            "--ours", "--theirs"
        ):
            return f"discards uncommitted changes to those files. {STASH_FIRST}"
    return ""


def block_no_verify(ctx: Context) -> Verdict:
    for command in _git_commands(ctx, *HOOKED, "config"):
        if bypass := _bypass(command):
            return deny(
                f"`git {command.operands[0]}` with {bypass} skips the repository's git hooks. "
                "Run it without that, and fix what the hooks report."
            )
    return allow()


def _bypass(command: Command) -> str:
    subcommand, *operands = command.operands
    if subcommand == "config":
        disables = [word.lower() for word in operands[-2:]] == ["core.hookspath", "/dev/null"]
        return "`core.hooksPath /dev/null`" if disables else ""
    if command.has("--no-verify", "--no-verif", "--no-veri"):
        return "`--no-verify`"
    if subcommand in ("commit", "am") and command.has("-n"):
        return "`-n`"
    settings = command.values("git -c", "git --config-env")
    settings += [value for name, value in command.env.items() if name.startswith("GIT_CONFIG_KEY_")]
    settings += command.env.get("GIT_CONFIG_PARAMETERS", "").replace("'", "").split()
    if any(setting.partition("=")[0].lower() == "core.hookspath" for setting in settings):
        return "`core.hooksPath` set"
    switches = [f"`{name}=0`" for name in HOOK_SWITCHES if command.env.get(name) == "0"]
    return "".join(switches[:1])
