"""Other spellings of a command: shortened options, and git's aliases."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hookfw.shell.command import Command

# Git and the GNU tools take any start of a long option, such as `--har`. These are the options
# that guards look for. A start that fits several is refused by the program, so any answer will do.
ABBREVIATED = {
    "git push": "--force --force-with-lease --force-if-includes --mirror --all --branches --delete"
    " --dry-run --tags --no-verify --repo --push-option",
    "git commit": "--no-verify --all --message --file --dry-run",
    **dict.fromkeys(("git merge", "git pull", "git rebase", "git am"), "--no-verify --abort"),
    "git reset": "--hard --soft --keep --merge --recurse-submodules",
    "git clean": "--force --dry-run --exclude --interactive",
    "git checkout": "--force --ours --theirs --detach --orphan --track --pathspec-from-file",
    "git switch": "--force --force-create --create --discard-changes --detach --orphan --track",
    "git restore": "--staged --source --worktree --ours --theirs --pathspec-from-file",
    "git branch": "--delete --force --move --copy --remotes --set-upstream-to",
    "git stash": "--include-untracked --all --keep-index --message",
    "git worktree": "--force --detach",
    "git grep": "--open-files-in-pager --no-index --no-exclude-standard --untracked",
    "sed": "--in-place --expression --file",
    "awk": "--file --source --include --load --exec",
    "sort": "--output --compress-program",
    "date": "--set",
    "file": "--compile",
}
# No alias can take one of these names.
_GIT_COMMANDS = (
    " add am apply archive bisect blame branch bundle cat-file check-attr check-ignore checkout"
    " cherry cherry-pick clean clone commit config count-objects describe diff diff-files"
    " diff-index diff-tree fetch for-each-ref format-patch fsck gc grep hash-object help init lfs"
    " log ls-files ls-remote ls-tree merge merge-base merge-tree mv name-rev notes pull push"
    " range-diff rebase reflog remote reset restore rev-list rev-parse revert rm shortlog show"
    " show-ref sparse-checkout stash status submodule subtree switch symbolic-ref tag update-index"
    " update-ref version worktree "
)


def may_be_alias(git: Command) -> bool:
    """Only then is the repository's config read, which keeps an ordinary call quick."""
    return any(f" {name} " not in _GIT_COMMANDS and git.is_known(name) for name in git.operands[:1])
