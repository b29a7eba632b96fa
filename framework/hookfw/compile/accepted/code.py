"""Finding the files of a config's local hooks by reading them, since they may not be run."""

import os
import re
import sys
from collections.abc import Iterable, Iterator

from hookfw.compile.accepted.trees import Tree
from hookfw.config.model import Config
from hookfw.languages import get_language

FILE_LIMIT = 200
SCRIPTS = (".sh", ".bash", ".py", ".js", ".mjs", ".cjs", ".ts", ".rb", ".pl")
ROOT_VARIABLE = re.compile(r"""\$\{?(?:HOOKFW_SOURCE|CLAUDE_PROJECT_DIR)\}?["']?/""")
_LOADING_LINE = re.compile(r"(?m)^.*\b(?:import|require|require_relative|from)\b.*$")


def code_files(config: Config, home: str, tree: Tree) -> list[str]:
    """The files that the entries name, and those that they name in turn. `home` has the config."""
    found = list(dict.fromkeys(_in_tree(home, _entry_files(config, home, tree), tree)))
    for path in found:  # it grows meanwhile
        if len(found) < FILE_LIMIT and (text := tree.read(path)) and "\0" not in text:
            found += sorted(set(_named_by(text, os.path.dirname(path), home, tree)) - set(found))
    return found


def _entry_files(config: Config, home: str, tree: Tree) -> Iterator[str]:
    if config.custom_hooks:
        yield config.custom_hooks
    for use in (use for source in config.sources for use in source.hooks or ()):
        if not (use.enabled and use.definition):
            continue
        language, entry = get_language(use.definition.language), use.definition.entry
        if language.entry_is != "command":
            yield from filter(None, [language.entry_file(entry)])
            continue
        for word in _words(" ".join([entry, *use.definition.handler.get("args", ())])):
            paths = _in_tree(home, [word], tree)
            if word.endswith(SCRIPTS) or any(_is_program(path, tree) for path in paths):
                yield word


def _is_program(path: str, tree: Tree) -> bool:
    text = tree.read(path)
    is_executable = os.access(os.path.join(tree.root, path), os.X_OK)
    return text is not None and (is_executable or text.startswith("#!"))


def _named_by(text: str, folder: str, home: str, tree: Tree) -> Iterator[str]:
    """Scripts named by path or imported, and data that is kept in the hooks' own folder."""
    words = _words(text)
    scripts = [word.lstrip("/") for word in words if word.endswith(SCRIPTS)]
    imported = set(re.findall(r"[\w-]+", " ".join(_LOADING_LINE.findall(text))))
    every_word = {*re.findall(r"[\w-]+", text), "__init__", "index"}

    def modules(place: str, wanted: set[str]) -> Iterator[str]:
        for name in tree.names_in(place):
            path = os.path.join(place, name)
            if name.endswith(SCRIPTS) and os.path.splitext(name)[0] in wanted:
                yield path
            elif name in imported:
                yield from modules(path, every_word)

    named = [path for start in {folder, home} for path in _in_tree(start, scripts, tree)]
    named += modules(home, imported)
    if folder != home:  # there, a file can even take the place of a standard module
        named += modules(folder, imported | sys.stdlib_module_names)
        beside = {os.path.basename(word) for word in words} & set(tree.names_in(folder))
        named += (os.path.join(folder, name) for name in beside)
    return (path for path in named if tree.read(path) is not None)


def _words(text: str) -> list[str]:
    return re.findall(r"[\w./~+@-]+", ROOT_VARIABLE.sub("", text))


def _in_tree(start: str, names: Iterable[str], tree: Tree) -> Iterator[str]:
    """git brings nothing outside the worktree."""
    for name in names:
        path = os.path.relpath(os.path.join(tree.root, start, os.path.expanduser(name)), tree.root)
        if path.split(os.sep)[0] != os.pardir and "\n" not in path:
            yield path
