"""Rendering a template into a folder, where it may only add files.

cookiecutter's own walk runs the template's hooks, can delete folders that exist, and evaluates
answers as Jinja. So this walks the files itself, and has cookiecutter render each in a sandbox.
"""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import chdir, contextmanager
from pathlib import Path
from typing import Any

from cookiecutter.environment import ExtensionLoaderMixin
from cookiecutter.exceptions import NonTemplatedInputDirException
from cookiecutter.find import find_template
from cookiecutter.generate import generate_file, is_copy_only_path
from jinja2 import Environment, FileSystemLoader, StrictUndefined
from jinja2.sandbox import SandboxedEnvironment

from hookfw.authoring.scaffold.template import Template
from hookfw.base.errors import HookfwError, Place
from hookfw.base.files import write_text


class _Sandbox(ExtensionLoaderMixin, SandboxedEnvironment):  # type: ignore[misc]
    pass


def environment(template: Template) -> Environment:
    with blaming(template.place):
        return _Sandbox(
            context={"cookiecutter": template.variables},
            undefined=StrictUndefined,
            keep_trailing_newline=True,
            loader=FileSystemLoader([".", "../templates"]),
            **template.variables.get("_jinja2_env_vars", {}),
        )


@contextmanager
def blaming(place: Place) -> Iterator[None]:
    """A template's expressions can raise anything."""
    try:
        yield
    except Exception as error:
        place = Place(place.file, getattr(error, "lineno", 0))
        raise HookfwError(f"The template does not render: {error}.", place) from None


def render(template: Template, answers: dict[str, Any], target: Path) -> dict[Path, bool]:
    """Each of the template's files in `target`, and whether it was written or was there before."""
    with tempfile.TemporaryDirectory() as scratch:
        _render_all(template, {"cookiecutter": answers}, Path(scratch))
        return {
            target / name: _copy_if_missing(Path(scratch, name), target / name)
            for name in _files(Path(scratch))
        }


def _render_all(template: Template, context: dict[str, Any], out: Path) -> None:
    jinja = environment(template)
    try:
        root = find_template(template.folder, jinja)
    except NonTemplatedInputDirException:
        message = "The template has no folder with a name like {{cookiecutter.name}}."
        raise HookfwError(message, Place(str(template.folder))) from None
    with chdir(root):
        for name in _files(root):
            with blaming(Place(str(root / name))):
                if not (root / name).resolve().is_relative_to(template.folder.resolve()):
                    raise ValueError("this is a link that leaves the template")
                _render_one(name, context, jinja, out)


def _render_one(name: Path, context: dict[str, Any], jinja: Environment, out: Path) -> None:
    rendered = jinja.from_string(str(name)).render(**context)
    if not all(rendered.split("/")):
        return  # a name that renders empty is how a template leaves a file out
    if {"..", ".git"} & set(rendered.lower().split("/")):
        raise ValueError(f"`{rendered}` is not among the project's own files")
    (out / rendered).parent.mkdir(parents=True, exist_ok=True)
    if any(is_copy_only_path(str(path), context) for path in (name, *name.parents[:-1])):
        shutil.copy(name, out / rendered)
    else:
        generate_file(str(out), str(name), context, jinja)


def _files(root: Path) -> list[Path]:
    """pip byte-compiles a template's Python files, so `__pycache__` is left out."""
    names = (path.relative_to(root) for path in root.rglob("*") if path.is_file())
    return sorted(name for name in names if "__pycache__" not in name.parts)


def _copy_if_missing(source: Path, target: Path) -> bool:
    if os.path.lexists(target):
        return False
    mode = 0o777 if source.stat().st_mode & 0o100 else 0o666
    write_text(target, source.read_bytes().decode(errors="surrogateescape"), mode)
    return True
