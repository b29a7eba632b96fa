"""Which linters a project has set up for a file."""

from __future__ import annotations

import os

from hookfw.base.globs import matches

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

_SCRIPTS = ".js .jsx .mjs .cjs .ts .tsx .mts .cts"
# The command, the file endings that it takes, and its config: a glob, or `file=text in that file`.
_LINTERS = (
    (
        "ruff check --no-fix --no-cache --force-exclude --quiet --output-format concise",
        ".py .pyi .ipynb",
        "ruff.toml .ruff.toml pyproject.toml=[tool.ruff",
    ),
    ("flake8", ".py", ".flake8 setup.cfg=[flake8] tox.ini=[flake8]"),
    ("pylint --score=n", ".py", ".pylintrc pylintrc pyproject.toml=[tool.pylint"),
    ("eslint --max-warnings 0 --no-warn-ignored", f"{_SCRIPTS} .vue .svelte", "eslint.config.*"),
    ("eslint --quiet", f"{_SCRIPTS} .vue", '.eslintrc* package.json="eslintConfig"'),
    ("biome lint --no-errors-on-unmatched", f"{_SCRIPTS} .json .css", "biome.json biome.jsonc"),
    ("oxlint --deny-warnings", _SCRIPTS, ".oxlintrc.json"),
    ("stylelint --allow-empty-input", ".css .scss .less", ".stylelintrc* stylelint.config.*"),
    ("rubocop --force-exclusion --format emacs", ".rb", ".rubocop.yml"),
    ("shellcheck --format gcc", ".sh .bash", ".shellcheckrc"),
    ("yamllint --format parsable", ".yaml .yml", ".yamllint .yamllint.y*ml"),
)


def folders_up_to(root: str, path: str) -> list[str]:
    """From the file's own folder up to the project's root."""
    folders = [os.path.dirname(path)]
    while len(folders[-1]) > len(root):
        folders.append(os.path.dirname(folders[-1]))
    return folders


def configured(path: str, root: str) -> Iterator[tuple[str, str]]:
    """Each linter's command, and the folder of the config nearest to the file."""
    seen = set()
    for command, endings, configs in _LINTERS:
        program = command.partition(" ")[0]
        if program in seen or not path.endswith(tuple(endings.split())):
            continue
        for folder in folders_up_to(root, path):
            if any(_has_config(folder, config) for config in configs.split()):
                seen.add(program)
                yield command, folder
                break


def _has_config(folder: str, config: str) -> bool:
    name, _, text = config.partition("=")
    if not text:
        return any(matches(name, entry) for entry in os.listdir(folder))
    try:
        with open(os.path.join(folder, name), "rb") as file:
            return text.encode() in file.read()
    except OSError:
        return False
