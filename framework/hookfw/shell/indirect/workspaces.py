"""The packages of a JavaScript monorepo that a command line chooses."""

from __future__ import annotations

import os

from hookfw.base import globs
from hookfw.shell.indirect.package_json import Package
from hookfw.shell.indirect.scripts import ScriptFiles, upwards
from hookfw.shell.values import Value

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hookfw.shell.command import Command


def chosen_packages(
    command: Command, folder: str, filters: list[str], wants_root: bool, files: ScriptFiles
) -> list[Package]:
    """The root, or the workspaces that the filters name. Without a filter, all of them."""
    roots = ((root, _patterns(root, files)) for root in upwards(folder))
    root, patterns = next((pair for pair in roots if pair[1]), (folder, []))
    if wants_root:
        return [Package(os.path.join(root, "package.json"), files)]
    paths: dict[str, None] = {}
    for pattern in patterns:
        word = Value(pattern.removeprefix("!") + "/package.json")
        word.glob = True
        for path in command._disk.files(root, word, follow=False):
            paths.pop(path, None) if pattern.startswith("!") else paths.setdefault(path)
    wanted = [word for word in filters if not word.startswith("!")] or ["*"]
    unwanted = [word[1:] for word in filters if word.startswith("!")]
    return [
        package
        for package in (Package(path, files) for path in paths)
        if any(_names(word, package, folder) for word in wanted)
        and not any(_names(word, package, folder) for word in unwanted)
    ]


def _patterns(folder: str, files: ScriptFiles) -> list[str]:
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


def _names(word: str, package: Package, folder: str) -> bool:
    """Whether a filter names the package: by name, with or without its scope, or by folder."""
    word, name = word.removesuffix("...").strip("{}"), str(package.fields.get("name"))
    path = os.path.normpath(os.path.join(folder, word))
    return (
        globs.matches(word, name)
        or globs.matches(word, name.rpartition("/")[2])
        or (bool(word) and globs.matches(path, package.folder))
    )
