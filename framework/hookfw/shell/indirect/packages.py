"""The scripts of package.json that npm, pnpm, yarn, bun and their task runners would run."""

from __future__ import annotations

from hookfw.base import globs
from hookfw.shell.indirect.package_json import Package
from hookfw.shell.indirect.scripts import Script, ScriptFiles

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

    from hookfw.shell.command import Command

_FOLDER_OPTIONS = ("--prefix", "-C", "--dir", "--cwd")
_FILTER_OPTIONS = ("--workspace", "--filter", "-F", "--scope")
_VALUED = (*_FOLDER_OPTIONS, *_FILTER_OPTIONS, "--loglevel", "--registry", "--reporter")
_EVERY_WORKSPACE = ("--workspaces", "-ws", "--ws", "-r", "--recursive")
_INERT = ("--help", "-h", "--version", "-v", "--dry-run", "--dry")
_NPM_SHORTHANDS = {
    "t": "test",
    "test": "test",
    "start": "start",
    "stop": "stop",
    "restart": "restart",
}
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
        pending = command._words[:0:-1]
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
    if (
        not folder
        or request.values(*_INERT)
        or not (path := files.nearest(folder, ["package.json"]))
    ):
        return
    packages = [Package(path, files)]
    filters = request.values(*_FILTER_OPTIONS)
    is_root = bool(request.values("-w", "--workspace-root"))
    if (
        filters
        or is_root
        or request.values(*_EVERY_WORKSPACE)
        or command.program in ("turbo", "lerna")
    ):
        from hookfw.shell.indirect.workspaces import chosen_packages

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
    """The names of the scripts that are asked for, and their arguments."""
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
