"""Which linters a project has set up for a file."""

import os

from hookfw.base.globs import matches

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


def configured(path: str, root: str) -> list[tuple[str, str]]:
    """Each linter's command, and the folder of the config nearest to the file."""
    found: dict[str, tuple[str, str]] = {}
    for command, endings, configs in _LINTERS:
        program = command.partition(" ")[0]
        for folder in folders_up_to(root, path) if path.endswith(tuple(endings.split())) else ():
            if program not in found and any(_has_config(folder, one) for one in configs.split()):
                found[program] = (command, folder)
    return list(found.values())


def _has_config(folder: str, config: str) -> bool:
    name, _, text = config.partition("=")
    if not text:
        return any(matches(name, entry) for entry in os.listdir(folder))
    try:
        with open(os.path.join(folder, name), "rb") as file:
            return text.encode() in file.read()
    except OSError:
        return False
