"""Which of a call's changes are worth a word: work that is now nowhere but in the copies."""

from __future__ import annotations

from hookfw.base.globs import matches
from hookfw.copies import store
from hookfw.copies.changes import is_wiped
from hookfw.copies.repository import GitFailed

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hookfw.copies.changes import Comparison
    from hookfw.copies.records import Change, Version

# What builds, tests and editors make and remove by themselves. It can be undone all the same.
_GENERATED_FOLDERS = (
    "build dist out target obj coverage htmlcov node_modules __pycache__ .cache .*_cache .venv"
    " .tox .nox .next .nuxt .turbo .gradle .hypothesis .nyc_output *.egg-info test-results _build"
)
_GENERATED_FILES = (
    "*.o *.a *.so *.d *.obj *.dylib *.exe *.out *.class *.jar *.py[co] *.map *.tsbuildinfo *.gcda"
    " *.gcno *.log *.tmp *.pid *.sw[op] *~ *-wal *-shm *-journal *.aux .coverage .coverage.*"
    " coverage.* junit*.xml .*cache .DS_Store .git"
)


def losses(comparison: Comparison, started: float) -> list[Change]:
    before = comparison.before["files"]
    moved_to = {
        _identity(version)
        for path, version in (comparison.recommitted | comparison.known).items()
        if path not in before or _identity(before[path]) != _identity(version)
    }
    lost = [
        change
        for change in comparison.changes
        if _is_work(change)
        and (is_wiped(change) or _was_reverted(change, comparison))
        and ("staged" in change or _identity(change["before"]) not in moved_to)
    ]
    return lost and _not_saved_in_git(lost, comparison, started)


def _identity(version: Version) -> str:
    """What a move leaves as it was. Without a copy, that is the size and the time of writing."""
    return version["content"] or version["stamp"].rsplit(" ", 2)[0]


def _is_work(change: Change) -> bool:
    if change["before"]["content"] == store.EMPTY and "staged" not in change:
        return False
    standing = change["before"].get("standing")
    if standing in (None, "changed"):
        return standing is not None
    *folders, name = change["path"].split("/")
    is_program = standing == "ignored" and change["before"]["mode"] & 0o100 and "." not in name
    return not (
        is_program
        or any(matches(pattern, name) for pattern in _GENERATED_FILES.split())
        or any(matches(p, folder) for p in _GENERATED_FOLDERS.split() for folder in folders)
    )


def _was_reverted(change: Change, comparison: Comparison) -> bool:
    """Whether git put its own version there. A formatter may do so too, but not to the index."""
    survey, path = comparison.survey, change["path"]
    staged = comparison.before["staged"].get(path)
    is_gits = path not in survey.paths
    if staged and path in survey.staged and path not in survey.staged_only:
        is_gits = staged["blob"] == survey.staged[path]["content"]
    repos = comparison.before["repos"]
    return is_gits and any(
        repos[top]["index"] != repo["index"] for top, repo in survey.repos.items() if top in repos
    )


def _not_saved_in_git(lost: list[Change], comparison: Comparison, started: float) -> list[Change]:
    paths, contents = set(), set()
    for top, repo in comparison.before["repos"].items():
        try:
            for name, content in comparison.git(top).saved_since(started, repo["head"]):
                paths.add(comparison.survey.relative(top, name))
                contents.add(content)
        except GitFailed:
            continue
    # A file that is still there may have passed through a formatter or a filter on its way in.
    return [
        change
        for change in lost
        if change["before"]["content"] not in contents
        and (is_wiped(change) or change["path"] not in paths)
    ]
