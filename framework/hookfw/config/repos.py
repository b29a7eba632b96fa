"""Telling whether two spellings of `repo` are one source, and moving a path between configs."""

import os

from hookfw.config.model import Source
from hookfw.config.urls import public_url


def is_path(repo: str) -> bool:
    """As git has it, a colon before the first slash makes a URL."""
    return repo not in ("builtin", "local") and ":" not in repo.partition("/")[0]


def identity(source: Source, config_path: str) -> tuple[str, str]:
    repo = public_url(source.repo)
    if is_path(repo):
        repo = os.path.abspath(os.path.join(os.path.dirname(config_path), os.path.expanduser(repo)))
    return repo.rstrip("/").removesuffix(".git"), source.subdir


def rebased(repo: str, old_folder: str, new_folder: str | None) -> str:
    """A `repo` that means the same from another folder, or with None from anywhere."""
    if not is_path(repo) or repo.startswith(("/", "~")) or old_folder == new_folder:
        return repo
    absolute = os.path.abspath(os.path.join(old_folder, repo))
    if new_folder is None:
        return absolute
    relative = os.path.relpath(absolute, new_folder)
    return relative if relative.startswith(".") else f"./{relative}"
