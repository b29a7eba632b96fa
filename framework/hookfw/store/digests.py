"""Checksums that show whether a cached tree has been changed.

An entry is a folder with a `tree` and, beside it, that tree's `digest`.
"""

import hashlib
import os
import stat
from collections.abc import Collection, Iterator

BYTECODE = ("__pycache__",)


def tree_of(entry: str) -> str:
    return os.path.join(entry, "tree")


def seal(entry: str, ignored: Collection[str] = BYTECODE) -> None:
    with open(os.path.join(entry, "digest"), "wb") as file:
        file.write(_digest(tree_of(entry), ignored))


def is_intact(entry: str, ignored: Collection[str] = BYTECODE) -> bool:
    try:
        with open(os.path.join(entry, "digest"), "rb") as file:
            return file.read() == _digest(tree_of(entry), ignored)
    except OSError:
        return False


def files_under(folder: str, ignored: Collection[str]) -> Iterator[os.DirEntry[str]]:
    """Everything but folders, in a fixed order. Symlinks are not followed."""
    for item in sorted(os.scandir(folder), key=lambda item: os.fsencode(item.name)):
        if not item.is_dir(follow_symlinks=False):
            yield item
        elif item.name not in ignored:
            yield from files_under(item.path, ignored)


def describe_files(tree: str, ignored: Collection[str] = BYTECODE) -> dict[str, str]:
    """For each relative path, a text that differs when the file's kind or content does."""
    root = os.path.join(tree, "")
    return {item.path.removeprefix(root): _describe(item) for item in files_under(tree, ignored)}


def _digest(tree: str, ignored: Collection[str]) -> bytes:
    digest = hashlib.sha256()
    for path, description in describe_files(tree, ignored).items():
        digest.update(os.fsencode(f"{path}\0{description}\0"))
    return digest.hexdigest().encode()


def _describe(item: os.DirEntry[str]) -> str:
    if item.is_symlink():
        return f"link {os.readlink(item)}"
    if not item.is_file():
        return "special"  # opening a FIFO would block
    kind = "program" if item.stat().st_mode & stat.S_IXUSR else "file"
    with open(item, "rb") as file:
        return f"{kind} {hashlib.file_digest(file, 'sha256').hexdigest()}"
