"""The stored copies of one config's accepted files."""

import hashlib
import json
import os
import shutil
import tempfile
from contextlib import suppress
from dataclasses import asdict

from hookfw.base import files
from hookfw.base.errors import HookfwError
from hookfw.compile.accepted.trees import TOO_LARGE
from hookfw.compile.review import Copies, Copy

FORMAT = 1


def load_record(path: str) -> Copies | None:
    """None if it is missing, damaged or of a later format."""
    with suppress(OSError, HookfwError, ValueError, TypeError):
        match json.loads(files.read_text(path)):
            case {"version": 1, "files": dict(copies)}:
                return {name: Copy(**copy) for name, copy in copies.items()}
    return None


def save_record(path: str, copies: Copies) -> None:
    if copies != load_record(path):
        record = {"version": FORMAT, "files": {name: asdict(copies[name]) for name in copies}}
        files.write_text(path, json.dumps(record, indent=2, sort_keys=True) + "\n", 0o600)


def lay_out(copies: Copies, root: str, parent: str) -> str:
    """A folder like the worktree `root` to run hooks from: these copies, and links to the rest."""
    texts = {name: copy.text for name, copy in copies.items()}
    folder = os.path.join(parent, hashlib.sha256(ascii(texts).encode()).hexdigest()[:16])
    if os.path.isdir(folder):
        return folder
    os.makedirs(parent, exist_ok=True)
    staged = tempfile.mkdtemp(dir=parent)
    for name, text in texts.items():
        os.makedirs(os.path.dirname(os.path.join(staged, name)), exist_ok=True)
        if text is not None and not text.startswith(TOO_LARGE):
            files.write_text(os.path.join(staged, name), text, 0o700)
    for place, folders, _ in list(os.walk(staged)):
        inner = os.path.relpath(place, staged)
        with suppress(FileNotFoundError, NotADirectoryError):
            for name in set(os.listdir(os.path.join(root, inner))) - {*folders, "__pycache__"}:
                if (path := os.path.normpath(os.path.join(inner, name))) not in texts:
                    os.symlink(os.path.join(root, path), os.path.join(staged, path))
    try:
        os.rename(staged, folder)
    except OSError:  # another process was first
        shutil.rmtree(staged)
    return folder
