"""Whether a command that runs before a commit, in the same call, may change the tree."""

from collections.abc import Sequence

from hookfw.policies.workflow.tree import Tree
from hookfw.shell.effects import Command

# These write nothing, or only what the shell model reports. Any other program may write anything.
_ONLY_KNOWN_WRITES = (
    ": [ [[ test true false cd pushd popd pwd set unset export local read exit return wait sleep "
    "echo printf cat ls head tail wc grep rg sed sort uniq cut tr tee diff cmp jq find xargs "
    "date basename dirname realpath which type command env printenv whoami hostname stat file du "
    "tree mktemp mkdir touch rm cp mv ssh-add ssh-agent pytest mypy pyright flake8 pylint"
)
_GIT_KEEPING_THE_TREE = (
    "commit push fetch status diff log show branch tag remote config rev-parse rev-list "
    "ls-files ls-remote describe shortlog blame grep reflog symbolic-ref merge-base check-ignore "
    "show-ref cat-file for-each-ref notes"
)
_KEEPING_THE_TREE = (
    *("hookfw gate", "launcher gate", "git stash list", "git stash show", "git worktree list"),
    *("gh auth", "gh issue", "gh run list", "gh pr view", "gh pr list", "gh pr create"),
    *("npm test", "pnpm test", "yarn test", "make test", "ruff check", "tsc --noEmit"),
    *("cargo test", "cargo check", "go test", "go vet", "python* -m pytest"),
)
_CREATING_A_BRANCH = ("-b", "-B", "-c", "-C", "--create")


def first_change(line: Sequence[Command], tree: Tree, checks: Sequence[str]) -> Command | None:
    """The first command before the last that may change the tree. The gate's `checks` do not."""
    wrappers = {id(command.parent) for command in line}  # judged by what they start
    for command in line[:-1]:
        if _writes_into(command, tree):
            return command
        if not (id(command) in wrappers or _is_check(command, checks) or _is_harmless(command)):
            return command
    return None


def _writes_into(command: Command, tree: Tree) -> bool:
    inside = tree.root + "/"
    paths = [
        write.path
        for write in command.writes
        if (write.path + "/").startswith(inside) and not write.path.startswith(inside + ".git/")
    ]
    return bool(paths) and not tree.ignores(paths)


def _is_check(command: Command | None, checks: Sequence[str]) -> bool:
    return command is not None and (
        " ".join(command.argv) in checks or _is_check(command.parent, checks)
    )


def _is_harmless(command: Command) -> bool:
    if command.program in _ONLY_KNOWN_WRITES.split():
        return True
    if command.program in (".", "source"):
        return command.argv[-1].endswith("/activate")
    if any(command.matches(pattern) for pattern in _KEEPING_THE_TREE):
        return not command.has("--fix", "-u", "--update-snapshots")
    return command.program == "git" and _git_keeps_the_tree(command)


def _git_keeps_the_tree(command: Command) -> bool:
    subcommand, *operands = command.operands or ["status"]
    if subcommand in ("checkout", "switch"):
        return command.has(*_CREATING_A_BRANCH) and not operands
    if subcommand == "restore":  # the shell model reports what it overwrites
        return True
    if subcommand in ("add", "stage"):  # by force, it brings ignored files into the tree
        return not command.has("-f", "--force")
    if subcommand == "rm":
        return command.has("--cached")
    if subcommand == "reset":
        only_unstages = "--" in command.argv or operands[:1] in ([], ["HEAD"], ["."])
        return only_unstages and not command.has("--hard", "--merge", "--keep")
    return subcommand in _GIT_KEEPING_THE_TREE.split() and not command.has("--output")
