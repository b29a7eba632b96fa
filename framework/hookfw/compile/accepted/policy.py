"""Load a scope as it is in force, and record the files that the user accepted."""

import json
import os
import re
from contextlib import suppress
from dataclasses import asdict, replace
from functools import cached_property

from hookfw.base import files
from hookfw.base.errors import HookfwError, Place
from hookfw.base.worktree import find_worktree
from hookfw.compile.accepted.code import code_files, lay_out, with_accepted_code
from hookfw.compile.accepted.git_history import History, Tree
from hookfw.compile.scopes import Content, Copies, Copy, Review, Scope, load_scope
from hookfw.config.load import load_config, parse_config
from hookfw.config.lock import LockFile, Pins, parse_lock, read_lock
from hookfw.config.model import Config
from hookfw.model.hook import Hook
from hookfw.model.plan import signature
from hookfw.model.project import GitActivity, Project
from hookfw.model.scopes import DEFAULT_SCOPE, SCOPES, ScopeName, lock_beside

_NO_SETTING = re.compile(r"(?m)^\s*#.*|^---|[\s\ufeff]")
FORMAT = 1


def scope_in_force(project: Project, name: ScopeName) -> Scope:
    """Load a scope whose hooks may run: as on disk, but for what waits for `hookfw install`."""
    if not SCOPES[name].in_clone:
        return load_scope(project, name)
    scope = _Policy(project, name).in_force()
    if scope.review and scope.review.is_outdated():  # so the checks may have mixed two branches
        return _Policy(project, name).from_copies()
    return scope


def with_checked_code(project: Project, hook: Hook) -> Hook:
    """Return a local hook that runs from the accepted copies, whatever is on disk by now."""
    owner = Project(hook.home) if hook.home else project
    return with_accepted_code(hook, _Policy(owner, hook.scope).from_copies())


def hold_code(project: Project, review: Review) -> None:
    """Have a scope's hooks run from the bytes that the review read, and only for this event."""
    policy_files = [name for one in SCOPES.values() for name in (one.config_name, one.lock_name)]
    review.held_code = [one for one in review.copies if os.path.basename(one) not in policy_files]
    review.code_root = lay_out(review.copies, review.root, project.held_code_dir)
    review.watched[review.root] = "stale"  # no file has this signature, so the plan is made again


def last_accepted_scope(project: Project, name: ScopeName) -> Scope | None:
    """Return what stands in for a config that cannot be read, if anything was ever accepted."""
    return _Policy(project, name).last_accepted() if SCOPES[name].in_clone else None


def scope_to_accept(project: Project, name: ScopeName) -> Scope:
    """Load a scope as it is on disk, for `install`."""
    if not SCOPES[name].in_clone:
        return load_scope(project, name)
    scope = _Policy(project, name).on_disk()
    if scope.review and scope.review.is_outdated():
        message = "git changed the files while hookfw was reading them."
        raise HookfwError(message, Place(scope.config.path), "Run `hookfw install` again.")
    return scope


def accept(project: Project, scope: Scope, pins: Pins) -> None:
    """Keep the files that are in force, to stand in for whatever git brings later."""
    if scope.review:
        path, copies = project.accepted_path(scope.config.path), scope.review.copies
        if not scope.is_held:  # the lock may just have been written
            disk = Tree(scope.review.root)
            lock = lock_beside(os.path.relpath(scope.config.path, disk.root))
            if (text := disk.read(lock)) != copies[lock].text and _pins_in(text) == pins:
                copies[lock] = replace(copies[lock], text=text)
        if any(copy.text is not None for copy in copies.values()):
            _save_record(path, copies)
        elif os.path.exists(path):
            os.unlink(path)


def _pins_in(text: Content) -> Pins | None:
    with suppress(HookfwError):
        return parse_lock(text, "").pins if text else {}
    return None


class _Policy:
    """One config, its lock and its hooks' code."""

    def __init__(self, project: Project, name: ScopeName) -> None:
        self._project, self._name, self._path = project, name, project.config_path(name)
        worktree = find_worktree(os.path.dirname(self._path))
        self._disk = Tree(worktree.root if worktree else project.root)
        self._history = History(worktree.root) if worktree else None
        self._config = os.path.relpath(self._path, self._disk.root)
        self._lock = os.path.relpath(project.lock_path(name), self._disk.root)
        self._home = os.path.dirname(self._config)
        self._review = Review(self._disk.root, GitActivity(worktree))

    def on_disk(self) -> Scope:
        scope = load_scope(self._project, self._name)
        for path in (self._config, self._lock, *code_files(scope.config, self._home, self._disk)):
            self._take(path, self._read(path))
        return replace(scope, review=self._review)

    def in_force(self) -> Scope:
        review = self._review
        review.is_lost = self._is_lost()
        config = review.offered = load_config(self._path)
        if review.is_lost or not self._take_if_vouched(self._config):
            return self._all_held()
        code = code_files(config, self._home, self._disk)
        for path in dict.fromkeys([self._lock, *code, *self._accepted]):
            self._take_if_vouched(path)
        if not review.held:
            review.copies = {p: review.copies[p] for p in (self._config, self._lock, *code)}
        return self._scope(config)

    def last_accepted(self) -> Scope | None:
        return self._all_held() if self._accepted else None

    def from_copies(self) -> Scope:
        """Return the accepted policy, with nothing of it taken from the disk."""
        review, config = self._review, self._accepted_config()
        review.copies = {self._config: Copy(), self._lock: Copy(), **self._accepted}
        review.held = list(review.copies)
        scope = self._scope(config)
        hold_code(self._project, review)
        return scope

    def _scope(self, config: Config) -> Scope:
        review, lock_path = self._review, self._project.lock_path(self._name)
        if self._lock in review.held:
            text = review.copies[self._lock].text
            lock = parse_lock(text, lock_path) if text else LockFile()
        else:
            lock = read_lock(lock_path)
        review.held_code = [path for path in review.held if path not in (self._config, self._lock)]
        if review.held_code:
            review.code_root = lay_out(review.copies, review.root, self._project.held_code_dir)
        if review.held and (worktree := self._project.worktree):  # a fetch may bring approval
            fetched = f"{worktree.git_dir}/FETCH_HEAD"
            review.watched[fetched] = signature(fetched)
        return Scope(self._name, config, lock.pins, review=review, packages=lock.packages)

    @cached_property
    def _accepted(self) -> Copies:
        """The accepted copies. A new worktree has the main one's, and a new clone the remote's."""
        for path in (self._path, self._project.in_main_worktree(self._path)):
            if copies := _load_record(self._project.accepted_path(path)):
                return copies
        tip = self._history.tip if self._history else None
        if tip and (text := tip.read(self._config)):
            with suppress(HookfwError):
                code = code_files(parse_config(text, self._path), self._home, tip)
                texts = {path: tip.read(path) for path in (self._config, self._lock, *code)}
                return {path: Copy(text, text) for path, text in texts.items()}
        return {}

    def _is_lost(self) -> bool:
        """Whether the config is missing or empty. A local one beside the project's may just go."""
        now, before = self._read(self._config), self._accepted.get(self._config, Copy()).text
        is_extra = SCOPES[self._name].merged and self._project.has_config(DEFAULT_SCOPE)
        return _has_settings(before) and not _has_settings(now) and not (is_extra and now is None)

    def _take_if_vouched(self, path: str) -> bool:
        """Put the file on disk in force if it is vouched for, and else its accepted copy."""
        now, accepted = self._read(path), self._accepted.get(path, Copy())
        if not self._history or self._history.vouches_for(path, now, accepted):
            self._take(path, now)
            return True
        if path not in self._accepted and self._history.tip:
            accepted = Copy(self._history.tip.read(path))
        self._review.copies[path] = accepted
        self._review.held.append(path)
        return False

    def _all_held(self) -> Scope:
        """Return the accepted config, with the accepted lock and code that go with it."""
        review, config = self._review, self._accepted_config()
        paths = [self._config, self._lock, *code_files(config, self._home, self._disk)]
        review.copies = dict.fromkeys(paths, Copy()) | self._accepted
        review.held = [path for path, one in review.copies.items() if self._read(path) != one.text]
        return self._scope(config)

    def _accepted_config(self) -> Config:
        text = self._accepted.get(self._config, Copy()).text
        # A config that git brought to a subfolder must not take the place of those above.
        inherit = bool(self._home) and SCOPES[self._name].committed
        return parse_config(text, self._path) if text else Config(self._path, inherit=inherit)

    def _take(self, path: str, now: Content) -> None:
        copy = self._accepted.get(path, Copy())
        if copy.text != now:
            copy = Copy(now, Tree(self._disk.root, "HEAD").read(path) if self._history else now)
        self._review.copies[path] = copy

    def _read(self, path: str) -> Content:
        """Read a file and watch it. A hook's folder is watched too: a new file may be loaded."""
        folder = os.path.dirname(path)
        for watched in [path] if folder == self._home else [path, folder + os.sep]:
            file = f"{self._disk.root}/{watched}"
            self._review.watched.setdefault(file, signature(file))
        return self._disk.read(path)


def _has_settings(text: Content) -> bool:
    return bool(text and _NO_SETTING.sub("", text))


def _load_record(path: str) -> Copies | None:
    """Read the stored copies. None if the record is missing, damaged or of a later format."""
    with suppress(OSError, HookfwError, ValueError, TypeError):
        match json.loads(files.read_text(path)):
            case {"version": 1, "files": dict(copies)}:
                return {name: Copy(**copy) for name, copy in copies.items()}
    return None


def _save_record(path: str, copies: Copies) -> None:
    if copies != _load_record(path):
        record = {"version": FORMAT, "files": {name: asdict(copies[name]) for name in copies}}
        files.write_text(path, json.dumps(record, indent=2, sort_keys=True) + "\n", 0o600)
