"""Telling whether two spellings of `repo` are one source, and moving a path between configs."""

import os
import re

from hookfw.config.model import Source
from hookfw.config.urls import public_url

_HOST_AND_PATH = re.compile(r"(?:[\w+]+://)?(?:[^/@]*@)?([^/:]+)(?::\d+/|:|/)(.*)")


def identity(source: Source, folder: str) -> tuple[str, str]:
    """Equal for the same source in any scope, at any rev. `folder` is where a path starts."""
    return address(source.repo, folder) if source.is_git else source.repo, source.subdir


def address(repo: str, folder: str) -> str:
    """One spelling for a repository's https, ssh and file addresses."""
    repo = _trimmed(repo).removeprefix("file://")
    if not _is_url(repo):
        return os.path.realpath(os.path.join(folder, os.path.expanduser(repo)))
    remote = _HOST_AND_PATH.fullmatch(repo)
    return f"{remote[1].lower()}/{remote[2].lstrip('/')}" if remote else repo


def source_name(repo: str) -> str:
    """The source's short name, as in the `policies` of `policies/no-sudo`."""
    return re.split(r"[/:]", _trimmed(repo))[-1] or "source"


def rebased(repo: str, old_folder: str, new_folder: str | None) -> str:
    """Rewrite a relative `repo` for a config in `new_folder`. With None, make it absolute."""
    is_relative = not (_is_url(repo) or repo in ("builtin", "local") or repo.startswith(("/", "~")))
    if not is_relative or old_folder == new_folder:
        return repo
    absolute = os.path.abspath(os.path.join(old_folder, repo))
    if new_folder is None:
        return absolute
    relative = os.path.relpath(absolute, new_folder)
    return relative if relative.startswith(".") else f"./{relative}"


def _trimmed(repo: str) -> str:
    return public_url(repo).rstrip("/").removesuffix(".git").rstrip("/")


def _is_url(repo: str) -> bool:
    """As git has it, a colon before the first slash makes a URL."""
    return ":" in repo.partition("/")[0]
