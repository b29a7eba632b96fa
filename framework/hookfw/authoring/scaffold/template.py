"""Finding a cookiecutter template by name, path or URL."""

import json
import os
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from hookfw.base.errors import HookfwError, Place
from hookfw.config.shapes import suggest
from hookfw.config.yaml.document import read_file
from hookfw.config.yaml.nodes import BOM, quoted
from hookfw.store.sources import Wanted, fetch_all

BUNDLED = ("project", "hook-repo")


@dataclass(frozen=True)
class Template:
    """`variables` is its cookiecutter.json."""

    folder: Path
    variables: dict[str, Any]

    @property
    def place(self) -> Place:
        return Place(str(self.folder / "cookiecutter.json"))


def find_template(name: str) -> Template:
    if name in BUNDLED:
        return _read(_bundled_root() / name)
    path = Path(os.path.abspath(os.path.expanduser(name)))
    if path.is_dir() and not (path / "HEAD").is_file():  # with HEAD it is a bare repository
        return _read(path)
    if ":" in name or path.is_dir():
        return _read(_fetch(name))
    hint = suggest(name, BUNDLED) + " A template can also be a folder or a git URL."
    raise HookfwError(f"There is no template {quoted(name)}.", hint=hint)


def _bundled_root() -> Path:
    """Inside the package in a wheel, and beside `framework/` in an editable install."""
    package = Path(__file__).parents[2]
    packaged = package / "templates"
    return packaged if packaged.is_dir() else package.parents[1] / "templates"


def _fetch(url: str) -> Path:
    from hookfw.store.remote import list_refs

    interactive = sys.stdin.isatty()
    head = list_refs(url, os.getcwd(), interactive=interactive).head
    if head is None:
        raise HookfwError(f"{quoted(url)} has no default branch.")
    wanted = Wanted(url, head, os.getcwd())
    fetched = fetch_all([wanted], interactive=interactive)[wanted]
    if isinstance(fetched, HookfwError):
        raise fetched
    return Path(fetched.folder)


def _read(folder: Path) -> Template:
    path = folder / "cookiecutter.json"
    if not path.is_file():
        message = "This is not a cookiecutter template: it has no cookiecutter.json."
        raise HookfwError(message, Place(str(folder)))
    try:
        variables = json.loads(read_file(str(path)).removeprefix(BOM))
    except json.JSONDecodeError as error:
        place = Place(str(path), error.lineno)
        raise HookfwError(f"This is not valid JSON: {error.msg}.", place) from None
    if not isinstance(variables, dict):
        raise HookfwError("The variables must be a JSON object.", Place(str(path)))
    return Template(folder, variables)
