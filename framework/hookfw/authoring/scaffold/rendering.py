"""Rendering a template into a folder, where it may only add files.

cookiecutter's `generate_files` has no Jinja sandbox, and writes wherever a `..` in a rendered name
leads. So the walk is ours, and cookiecutter renders each file.
"""

import os
import shutil
import tempfile
from contextlib import chdir
from pathlib import Path

from cookiecutter.exceptions import NonTemplatedInputDirException
from cookiecutter.find import find_template
from cookiecutter.generate import generate_file, is_copy_only_path

from hookfw.authoring.scaffold.questions import Answers
from hookfw.authoring.scaffold.template import Template, reported_at
from hookfw.base.errors import HookfwError, Place
from hookfw.base.files import write_text


def render(template: Template, answers: Answers, target: Path) -> dict[Path, bool]:
    """Each of the template's files in `target`, and whether it was written or was there before."""
    try:
        root = find_template(template.folder, template.jinja)
    except NonTemplatedInputDirException:
        message = "The template has no folder with a name like {{cookiecutter.name}}."
        raise HookfwError(message, Place(str(template.folder))) from None
    with tempfile.TemporaryDirectory() as scratch, chdir(root):
        for name in _files(root):
            with reported_at(root / name):
                _render_file(template, name, {"cookiecutter": answers}, Path(scratch))
        return {
            target / name: _copy_if_missing(Path(scratch, name), target / name)
            for name in _files(Path(scratch))
        }


def _render_file(template: Template, name: Path, context: dict[str, Answers], out: Path) -> None:
    if not name.resolve().is_relative_to(template.folder.resolve()):
        raise ValueError("this is a link that leaves the template")
    rendered = template.jinja.from_string(str(name)).render(**context)
    if not all(rendered.split("/")):
        return  # a name that renders empty is how a template leaves a file out
    if {"..", ".git"} & set(rendered.lower().split("/")):
        raise ValueError(f"`{rendered}` is not among the project's own files")
    (out / rendered).parent.mkdir(parents=True, exist_ok=True)
    if any(is_copy_only_path(str(path), context) for path in (name, *name.parents[:-1])):
        shutil.copy(name, out / rendered)
    else:
        generate_file(str(out), str(name), context, template.jinja)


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
