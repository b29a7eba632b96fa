"""The scripts of package.json that npm, pnpm, yarn, bun and their task runners would run."""

from __future__ import annotations

import os

from hookfw.base import fastjson, globs
from hookfw.base.words import Value, is_unknown, shell_quoted
from hookfw.shell.scripts.files import Script, ScriptFiles
from hookfw.world.disk import upwards

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

    from hookfw.base.json_types import JsonObject
    from hookfw.programs.command import Command

_FOLDER_OPTIONS = ("--prefix", "-C", "--dir", "--cwd")
_FILTER_OPTIONS = ("--workspace", "--filter", "-F", "--scope")
_VALUED = (*_FOLDER_OPTIONS, *_FILTER_OPTIONS, "--loglevel", "--registry", "--reporter")
_EVERY_WORKSPACE = ("--workspaces", "-ws", "--ws", "-r", "--recursive")
_INERT = ("--help", "-h", "--version", "-v", "--dry-run", "--dry")
_NPM_SHORTHANDS = {"t": "test", **{name: name for name in ("test", "start", "stop", "restart")}}
# The managers' own commands, which win over a script of the same name.
_OWN = "add remove update upgrade exec dlx x link unlink init create why list audit pack config"
_ALSO_OWN = {"bun": "test build", "pnpm": "prune", "yarn": "check info"}
_INSTALLING = ("install", "prepare")
_LIFECYCLES = {
    **dict.fromkeys(("install", "i", "ci"), _INSTALLING),
    "publish": ("prepublishOnly", "publish"),
    "version": ("version",),
}


class _Request:
    """A package manager's command line: its options, and the words that say what to run."""

    def __init__(self, command: Command) -> None:
        self.options: list[tuple[str, str]] = []
        self.words = command.program.split(":", 1)[1:]  # the `watch` of `npm:watch`
        pending = command.argv[:0:-1]
        while pending and (word := pending.pop()) != "--":
            name, equals, value = word.partition("=")
            name = "--workspace" if (command.program, name) == ("npm", "-w") else name
            if word[:1] == "-":
                takes_next = name in _VALUED and not equals and pending
                self.options.append((name, pending.pop() if takes_next else value))
            elif word == "workspace" and not self.words and pending:
                self.options.append(("--workspace", pending.pop()))
            elif word in ("workspaces", "foreach", "recursive") and not self.words:
                self.options.append(("--workspaces", ""))
            else:
                self.words.append(word)
                if command.program in ("pnpm", "yarn", "bun") and word not in ("run", *_LIFECYCLES):
                    break  # the rest is the script's
        self.words += [word for word in pending[::-1] if word != "--"]

    def values(self, *names: str) -> list[str]:
        return [value for name, value in self.options if name in names]


def scripts_of(command: Command, files: ScriptFiles) -> Iterator[Script]:
    request = _Request(command)
    folder = command.path((request.values(*_FOLDER_OPTIONS) or ["."])[-1])
    if not folder or request.values(*_INERT):
        return
    if not (path := files.nearest(folder, ["package.json"])):
        return
    packages = [Package(path, files)]
    filters = request.values(*_FILTER_OPTIONS)
    is_root = bool(request.values("-w", "--workspace-root"))
    wants_all = request.values(*_EVERY_WORKSPACE) or command.program in ("turbo", "lerna")
    if filters or is_root or wants_all:
        packages = chosen_packages(command, folder, filters, is_root, files)
    for package in packages:
        names, arguments = _wanted(command.program, request, package)
        is_modern_yarn = command.program == "yarn" and files.first(package.folder, [".yarnrc.yml"])
        is_alone = is_modern_yarn or request.values("--ignore-scripts", "--run")
        for name in names:
            for step in [name] if is_alone else ["pre" + name, name, "post" + name]:
                if step in package.scripts:
                    yield package.script(step, arguments if step == name else ())


def _wanted(program: str, request: _Request, package: Package) -> tuple[Sequence[str], list[str]]:
    """Return the names of the scripts that are asked for, and their arguments."""
    first, *rest = request.words or ["install" if program == "yarn" else ""]
    if program not in ("npm", "pnpm", "yarn", "bun"):  # a task runner takes several, and globs
        return [n for word in request.words for n in package.scripts if globs.matches(word, n)], []
    if first in _LIFECYCLES:
        runs = not request.values("--ignore-scripts", "-g", "--global")
        return _LIFECYCLES[first] if runs and bool(rest) == (first == "version") else (), []
    if first in ("run", "run-script"):
        first, *rest = rest or [""]
    elif program == "npm":
        first = _NPM_SHORTHANDS.get(first, "")
    elif first in f"{_OWN} {_ALSO_OWN[program]}".split():
        first = ""
    return [first] if first in package.scripts else [], rest


class Package:
    """One package.json. A file that is no JSON object has no fields."""

    def __init__(self, path: str, files: ScriptFiles) -> None:
        self.path, self.folder = path, os.path.dirname(path)
        self.text = files.read(path) or "{}"
        try:
            fields = fastjson.loads(self.text)
        except (ValueError, RecursionError):
            fields = None
        self.fields: JsonObject = fields if isinstance(fields, dict) else {}
        scripts = self.fields.get("scripts")
        listed = scripts.items() if isinstance(scripts, dict) else ()
        self.scripts = {name: code for name, code in listed if isinstance(code, str)}

    def script(self, name: str, arguments: Sequence[str] = ()) -> Script:
        words = ['"${argument}"' if is_unknown(word) else shell_quoted(word) for word in arguments]
        code = " ".join([self.scripts[name].replace("\0", ""), *words])
        start = max(self.text.find('"scripts"'), 0)
        offset = max(self.text.find(f'"{name}"{gap}:', start) for gap in ("", " "))
        line = self.text.count("\n", 0, max(offset, start)) + 1
        return Script(code, self.folder, self.path, line, f"script {name}")


def chosen_packages(
    command: Command, folder: str, filters: list[str], wants_root: bool, files: ScriptFiles
) -> list[Package]:
    """Return the root, or the workspaces that the filters name. Without a filter, all of them."""
    roots = ((root, _workspace_patterns(root, files)) for root in upwards(folder))
    root, patterns = next((pair for pair in roots if pair[1]), (folder, []))
    if wants_root:
        return [Package(os.path.join(root, "package.json"), files)]
    paths: dict[str, None] = {}
    for pattern in patterns:
        word = Value(pattern.removeprefix("!") + "/package.json")
        word.glob = True
        for path in command.site.disk.files(root, word, follow=False):
            if pattern.startswith("!"):
                paths.pop(path, None)
            else:
                paths[path] = None
    wanted = [word for word in filters if not word.startswith("!")] or ["*"]
    unwanted = [word[1:] for word in filters if word.startswith("!")]
    return [
        package
        for package in (Package(path, files) for path in paths)
        if any(_is_named_by(word, package, folder) for word in wanted)
        and not any(_is_named_by(word, package, folder) for word in unwanted)
    ]


def _workspace_patterns(folder: str, files: ScriptFiles) -> list[str]:
    if path := files.first(folder, ["pnpm-workspace.yaml"]):
        patterns, key = [], ""
        for line in (files.read(path) or "").splitlines():
            key = line.partition(":")[0] if line[:1].isalpha() else key
            if key == "packages" and line.lstrip().startswith("- "):
                patterns.append(line.partition(" #")[0].strip()[2:].strip(" '\""))
        return patterns
    path = files.first(folder, ["package.json"])
    listed = Package(path, files).fields.get("workspaces") if path else None
    listed = listed.get("packages") if isinstance(listed, dict) else listed
    return [item for item in listed if isinstance(item, str)] if isinstance(listed, list) else []


def _is_named_by(word: str, package: Package, folder: str) -> bool:
    """Whether a filter names the package: by name, with or without its scope, or by folder."""
    word, name = word.removesuffix("...").strip("{}"), str(package.fields.get("name"))
    path = os.path.normpath(os.path.join(folder, word))
    return (
        globs.matches(word, name)
        or globs.matches(word, name.rpartition("/")[2])
        or (bool(word) and globs.matches(path, package.folder))
    )
