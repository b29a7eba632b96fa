"""Bringing one source into the cache."""

import os
import shutil

from hookfw.base.errors import HookfwError
from hookfw.store import addresses, cache, digests, staging
from hookfw.store.addresses import without_secrets
from hookfw.store.git import Access, GitError
from hookfw.store.repository import Repository, scratch_repository
from hookfw.store.request import Fetched, SourceRequest

ACCEPT_MOVE = (
    "To accept the change, delete the source's entry from the lock and run `hookfw install`."
)


def fetch(source: SourceRequest, access: Access) -> Fetched:
    url = addresses.locate(source.repo, source.base)
    addresses.check_rev(source.rev)
    if source.pin and not cache.is_commit(source.pin):
        raise HookfwError(f"The lock's pin for {_name(source)} is not a full commit id.")
    if source.pin and _restore_offline(source.pin, url, access):
        return _fetched(source, source.pin, [_restored_note(source)])
    with scratch_repository(url, access) as repository:
        commit, notes = _resolve(source, repository)
        was_cached = os.path.lexists(cache.source_entry(commit))
        if not cache.verified_folder(commit):
            _store(commit, repository)
            notes += [_restored_note(source)] if was_cached else []
    return _fetched(source, commit, notes)


def unknown_rev(source: SourceRequest) -> HookfwError:
    message = f"{without_secrets(source.repo)} has no tag, branch or commit `{source.rev}`."
    return HookfwError(message, hint="Check the `rev`.")


def moved_tag_note(source: SourceRequest, now: str) -> str:
    return (
        f"The tag {source.rev} of {without_secrets(source.repo)} has moved upstream, to "
        f"{now[:12]}. The pinned commit {(source.pin or '')[:12]} is still what runs. {ACCEPT_MOVE}"
    )


def _resolve(source: SourceRequest, repository: Repository) -> tuple[str, list[str]]:
    # Asking by name even when there is a pin is what shows a moved tag, at no extra cost.
    pin = None if cache.is_commit(source.rev.lower()) else source.pin
    named = repository.fetch(source.rev, likely=pin)
    if named and pin in (None, named):
        return named, []
    if pin is None:
        raise unknown_rev(source)
    moved = (
        [moved_tag_note(source, named)] if named and repository.fetched_a_tag(source.rev) else []
    )
    if repository.fetch(pin) != pin:
        raise HookfwError(
            f"{_name(source)} has moved upstream, and the pinned commit {pin[:12]} is gone.",
            hint=ACCEPT_MOVE,
        )
    gone = [f"{_name(source)} is gone upstream. The pinned commit {pin[:12]} is still what runs."]
    return pin, moved if named else gone


def _restore_offline(commit: str, url: str, access: Access) -> bool:
    """Check a damaged tree out again, from the objects that were kept beside it."""
    kept = os.path.join(cache.source_entry(commit), "objects")
    if not os.path.isdir(kept):
        return False
    with scratch_repository(url, access) as repository:
        try:
            shutil.copytree(kept, repository.objects, dirs_exist_ok=True)
            _store(commit, repository)
        except (GitError, shutil.Error, FileNotFoundError):
            return False
    return True


def _store(commit: str, repository: Repository) -> None:
    entry = os.path.join(repository.workspace, "entry")
    repository.check_out(commit, digests.tree_of(entry))
    os.rename(repository.objects, os.path.join(entry, "objects"))
    digests.seal(entry)
    staging.publish(entry, cache.source_entry(commit), digests.is_intact)


def _fetched(source: SourceRequest, commit: str, notes: list[str]) -> Fetched:
    tree = digests.tree_of(cache.source_entry(commit))
    if os.path.exists(os.path.join(tree, ".gitmodules")):
        notes = [*notes, f"{_name(source)} has submodules, which hookfw does not fetch."]
    return Fetched(commit, tree, notes)


def _restored_note(source: SourceRequest) -> str:
    return f"The cached copy of {_name(source)} had been changed, and was restored."


def _name(source: SourceRequest) -> str:
    return f"{without_secrets(source.repo)} at {source.rev}"
