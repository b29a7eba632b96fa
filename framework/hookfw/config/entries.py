"""Checking that a hook's code is there, without running it."""

import os
import symtable
import warnings

from hookfw.base.errors import HookfwError, Place, did_you_mean
from hookfw.config.model import Definition
from hookfw.config.yaml.nodes import quoted
from hookfw.languages import get_language


def check_entry(definition: Definition, folder: str) -> None:
    language = get_language(definition.language)
    if not (name := language.entry_file(definition.entry)):
        return
    place = definition.entry_place or definition.place
    path = existing_file(folder, name, place)
    if language.entry_is != "function":
        return
    function = definition.entry.rpartition(":")[2]
    names = python_names(path)
    if names is not None and function not in names:
        message = f"{quoted(name)} has no function {quoted(function)}."
        raise HookfwError(message, place, did_you_mean(function, names))


def existing_file(folder: str, name: str, place: Place) -> str:
    path = os.path.join(folder, os.path.expanduser(name))
    if not os.path.isfile(path):
        hint = "The path is relative to this file's folder."
        raise HookfwError(f"There is no file {quoted(name)}.", place, hint)
    return path


def python_names(path: str) -> list[str] | None:
    """The names at a file's top level, or None where `import *` may bring in more."""
    with open(path, "rb") as file:
        source = file.read()
    try:
        with warnings.catch_warnings(action="ignore"):
            table = symtable.symtable(source, path, "exec")  # type: ignore[arg-type,unused-ignore]
    except SyntaxError as error:
        place = Place(path, error.lineno or 0, (error.text or "").rstrip())
        raise HookfwError(f"This is not valid Python: {error.msg}.", place) from None
    except (ValueError, RecursionError, MemoryError) as error:
        raise HookfwError(f"This is not valid Python: {error}.", Place(path)) from None
    return None if b"import *" in source else list(table.get_identifiers())
