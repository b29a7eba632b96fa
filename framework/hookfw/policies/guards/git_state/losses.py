"""What a git command would throw away for good, and what to do instead."""

from __future__ import annotations

import os

from hookfw.base import globs, live_state
from hookfw.policies.guards.common import code
from hookfw.policies.guards.git_state.commits import HEADS
from hookfw.policies.guards.git_state.files import IGNORED, UNTRACKED
from hookfw.policies.guards.git_state.rebuildable import is_rebuildable
from hookfw.policies.scratch import is_temp
from hookfw.shell.programs.git import checked_out_paths, new_branch
from hookfw.shell.programs.git_config import Config
from hookfw.shell.programs.git_repository import Repository
from hookfw.shell.values import Value

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence

    from hookfw.policies.guards.git_state.forecast import Forecast
    from hookfw.shell.effects import Command

STASH_FIRST = "Set them aside with `git stash` first"
NAMED = 5  # things in a message; the rest are counted


class Losses:
    """Each method is one kind of loss. It gives the words for a message, or "" for no loss."""

    def __init__(self, command: Command, forecast: Forecast, project_dir: str) -> None:
        self._command, self._forecast = command, forecast
        self._repository = repository = Repository(command)
        places = (repository.store, repository.root + "/.git")
        is_scratch = all(is_temp(place, project_dir) for place in places)
        if repository.is_new and not is_scratch and live_state.exists(repository.root):
            raise live_state.CannotTell(
                "the call makes a repository of files that are already there"
            )
        self._is_throwaway = repository.is_new or is_scratch

    def of(self, kinds: Iterable[str]) -> str:
        if self._is_throwaway:
            return ""
        starter = self._command
        while starter.parent and not starter.matches("git submodule"):
            starter = starter.parent
        if starter.matches("git submodule"):
            raise live_state.CannotTell("it runs in each submodule")
        return next(filter(None, (getattr(self, kind)() for kind in kinds)), "")

    def changes(self) -> str:
        command, repository = self._command, self._repository
        recurses = command.has("--recurse-submodules") or Config(repository).is_on(
            "submodule.recurse"
        )
        if recurses and live_state.exists(repository.root + "/.gitmodules"):
            raise live_state.CannotTell("it also acts on submodules")
        subcommand, *operands = command.operands
        paths: Sequence[str] = checked_out_paths(command)
        source = "".join(operands[: len(operands) - len(paths)][:1])
        spares_index = bool(paths) and not source
        if subcommand == "restore":
            paths, source = operands, "".join(command.values("-s", "--source")[-1:])
            spares_index = not command.has("-S", "--staged")
        elif subcommand == "rm":
            paths, source, spares_index = operands, "", False
        if command.has("--pathspec-from-file"):
            paths = []
        status = self._forecast.files(repository).named(command, paths)
        letters = slice(1, 2) if spares_index else slice(0, 2)
        lost = [path for path, state in status.items() if state[letters].strip(" D?!")]
        if source and UNTRACKED in status.values() and (commit := repository.commit(source)):
            listing = repository.read("ls-tree", "-rz", "--name-only", "--full-tree", commit)
            lost += [path for path in listing.split("\0") if status.get(path) == UNTRACKED]
        return _said("discards uncommitted changes to", lost, STASH_FIRST)

    def untracked(self) -> str:
        command, repository = self._command, self._repository
        needs_force = Config(repository).get("clean.requireForce").lower() not in (
            "false",
            "no",
            "0",
        )
        if needs_force and not command.has("-f", "--force"):
            return ""
        files = self._forecast.files(repository)
        states = [] if command.has("-X") else [UNTRACKED]
        states += [IGNORED] if command.has("-x", "-X") else []
        paths = command.operands[1:]
        spared = () if paths or command.has("-d") else files.untracked_folders()
        # With -X, a pattern names more to delete.
        kept = [] if command.has("-X") else command.values("-e", "--exclude")
        lost = [
            path
            for path, state in files.named(command, paths or ["."]).items()
            if state in states and not path.startswith(spared)
            if not any(globs.path_matches(one, "/" + path, "/") for one in kept)
            if not is_rebuildable(repository.root, path, state == IGNORED)
            if len(command.values("-f", "--force")) > 1
            or not live_state.exists(f"{repository.root}/{path}/.git")
        ]
        return _said(
            "deletes files that git has no copy of:", lost, "Remove only your own, by name"
        )

    def worktree(self) -> str:
        command = self._command
        for word in command.operands[2:]:
            listing = self._repository.read("worktree", "list", "--porcelain").splitlines()
            roots = [line[9:] for line in listing if line.startswith("worktree ")][1:]
            for root in map(os.path.realpath, roots):
                path = command.path(word + "/")
                is_named = not path or globs.matches(path, root) or root.endswith("/" + word)
                if not is_named or not live_state.exists(root):
                    continue
                checkout = Repository(command, root)
                status = self._forecast.files(checkout).status
                lost = [
                    path
                    for path, state in status.items()
                    if state.strip(" D!") and not is_rebuildable(root, path, False)
                ]
                lost += self._forecast.refs(self._repository).only_in(checkout.commit("HEAD"), [])
                if lost:
                    return _said(
                        f"deletes work that is only in {code(root)}:",
                        lost,
                        "Commit it to a branch first",
                    )
        return ""

    def stashes(self) -> str:
        files, root = self._forecast.files(self._repository), self._repository.root
        is_stash = self._command.operands[0] == "stash"
        for index in files.stash_numbers(self._command) if is_stash else range(len(files.stashes)):
            stash = files.stashes[index]
            lost = list(stash) if isinstance(stash, dict) else []
            for path, blob, _ in files.stashed(stash) if isinstance(stash, str) else ():
                # A stash that has been applied is a second copy.
                now = self._repository.ask("hash-object", "--no-filters", "--", f"{root}/{path}")
                lost += [] if now == blob + "\n" else [path]
                if len(lost) > 4 * NAMED:
                    break
            if lost:
                what = f"deletes stash@{{{index}}}, the only copy of changes to"
                return _said(what, lost, "Leave it there, use `git stash pop`")
        return ""

    def commits(self) -> str:
        command, refs = self._command, self._forecast.refs(self._repository)
        going, target = self._moved(refs.tips)
        staying = [refs.resolve(command, target)] if target else []
        for ref in going:
            is_detached = ref == HEADS
            tip = self._repository.commit("HEAD") if is_detached else refs.tips.get(ref, "")
            lost = refs.only_in(tip, going, staying)
            holders = [step for other, step in refs.grown.items() if other not in going]
            if ref in refs.grown and refs.grown[ref] not in (
                *holders,
                refs.growth(command, target),
            ):
                lost.insert(0, "the commit that this call makes")
            if lost:
                name = code(ref.removeprefix(HEADS) or "HEAD")
                what = f"drops commits of {name} that are neither merged nor pushed:"
                return _said(what, lost, "Merge or push them first, keep them on another branch")
        return ""

    def _moved(self, tips: dict[str, str]) -> tuple[list[str], str]:
        """The refs that the command deletes or moves, and the revision that they move to."""
        command = self._command
        current = HEADS + (command.branch or "")
        subcommand, *words = command.operands
        if made := new_branch(command):
            names, target = [made[0]], made[1]
        elif subcommand == "reset":
            return [current], words[0]
        elif subcommand == "update-ref":
            target = "" if command.has("-d") else "".join(words[1:2])
            if command.is_known(words[0]):
                return [current if words[0] == "HEAD" else words[0]], target
            names = words[:1]
        elif command.has("-d", "-D", "--delete"):
            names, target = words, ""
        else:  # renamed or copied over another
            names, target = words[-1:], "".join(words[:-1]) or "HEAD"
        folder = "refs/remotes/" if command.has("-r", "--remotes") else HEADS
        unknown = [name for name in names if not command.is_known(name) or name.startswith("@{")]
        going = [folder + name for name in names if name not in unknown]
        if not all(map(_lists_merged, unknown)):
            going += [ref for ref in tips if ref.startswith(folder) and ref != current]
        return going, target


def _lists_merged(word: str) -> bool:
    return isinstance(word, Value) and any(source.has("--merged") for source in word.sources)


def _said(what: str, lost: Iterable[str], instead: str) -> str:
    names = [code(name) if name else "what an earlier step changes" for name in dict.fromkeys(lost)]
    more = f" and {len(names) - NAMED} more" if len(names) > NAMED else ""
    return f"{what} {', '.join(names[:NAMED])}{more}. {instead}" if names else ""
