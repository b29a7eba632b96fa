"""The settings that a git command will see: those on disk, of earlier steps, and its own."""

from __future__ import annotations

import os

from hookfw.base.live_state import CannotTell
from hookfw.shell.programs.git import new_branch
from hookfw.shell.programs.git_repository import Repository
from hookfw.shell.values import Launch, Stream

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hookfw.shell.command import Command


class Config:
    """Git reads the files, so that `include` and `includeIf` count."""

    def __init__(self, repository: Repository) -> None:
        self.values: dict[str, list[str]] = {}
        for item in repository.settings().split("\0")[:-1]:
            key, has_value, value = item.partition("\n")
            self._add(key, value if has_value else "true")
        for step in repository.command._branches.steps:
            if step == repository.maker and step.operands[0] == "clone":
                self._set("remote.origin.url", _address(step, step.operands[1]))
            elif step.has("--global") or _store_of(step) == repository.store:
                self._follow(step)
        for key, value in own_settings(repository.command):
            self._add(key, value)

    def all(self, key: str) -> list[str]:
        return self.values.get(_normal(key), [])

    def get(self, key: str) -> str:
        return "".join(self.all(key)[-1:])

    def is_on(self, key: str) -> bool:
        return self.get(key).lower() in ("true", "yes", "on", "1")

    def _add(self, key: str, value: str) -> None:
        self.values.setdefault(_normal(key), []).append(value)

    def _set(self, key: str, value: str) -> None:
        self.values[_normal(key)] = [value] if value else []

    def _follow(self, step: Command) -> None:
        match [word for word in step.operands if word != "set"]:
            case ["config", "unset", key]:
                self._set(key, "")
            case ["config", key] if step.has("--unset", "--unset-all"):
                self._set(key, "")
            case ["config", key, value]:
                (self._add if step.has("--add", "--append") else self._set)(key, value)
            case ["remote", "add" | "set-url", name, url]:
                self._set(f"remote.{name}.url", _address(step, url))
            case ["branch", *names] if step.has("-u", "--set-upstream-to", "--unset-upstream"):
                upstream = "".join(step.values("-u", "--set-upstream-to")[-1:])
                self._track("".join(names[:1]) or step.branch, upstream)
            case _ if made := new_branch(step):
                name, start = made
                mode = self.get("branch.autoSetupMerge")
                refuses = mode == "false" or (mode == "simple" and not start.endswith("/" + name))
                tracks = step.has("-t", "--track") or not (refuses or step.has("--no-track"))
                if tracks and self.all(f"remote.{start.partition('/')[0]}.url"):
                    self._track(name, start)

    def _track(self, branch: str | None, upstream: str) -> None:
        remote, _, name = upstream.removeprefix("refs/remotes/").partition("/")
        self._set(f"branch.{branch}.remote", remote)
        self._set(f"branch.{branch}.merge", name and f"refs/heads/{name}")


def own_settings(command: Command) -> list[tuple[str, str]]:
    """What `-c` and the environment set for this command alone."""
    env = command.env
    items = [
        f"{key}={env.get(name.replace('KEY', 'VALUE'), '')}"
        for name, key in env.items()
        if name.startswith("GIT_CONFIG_KEY_")
    ]
    items += env.get("GIT_CONFIG_PARAMETERS", "").replace("'", "").split()
    items += command.values("git -c", "git --config-env")
    parts = (item.partition("=") for item in items)
    return [(_normal(key), value if equals else "true") for key, equals, value in parts]


def alias_launches(command: Command) -> list[Launch]:
    """What the command runs if its subcommand is an alias. The guards repeat a look that fails."""
    name, words = command.operands[0], command._words
    try:
        text = Config(Repository(command)).get(f"alias.{name}")
    except CannotTell:
        return []
    rest = words[words.index(name, 1) + 1 :]
    if text.startswith("!"):
        code = f'cd "$(git rev-parse --show-toplevel)"; {text[1:]} "$@"'
        return [Launch("shell", [name, *rest], Stream(code))]
    import shlex

    try:
        expanded = shlex.split(text)
    except ValueError:
        return []  # git refuses it too
    # `-C` has already moved the command's folder.
    own = [option for option in command.options if option[0].startswith(("git --", "git -c"))]
    kept = [word for option, value in own for word in (option[4:], value) if word]
    return [Launch("command", ["git", *kept, *expanded, *rest])] if expanded else []


def _normal(key: str) -> str:
    """Only the middle of a key, such as a branch's name, keeps its case."""
    section, _, rest = key.partition(".")
    middle, dot, name = rest.rpartition(".")
    return f"{section.lower()}.{middle}{dot}{name.lower()}"


def _address(step: Command, url: str) -> str:
    return url if ":" in url or os.path.isabs(url) else step.path(url) or url


def _store_of(step: Command) -> str:
    return Repository(step).store if step.path(".") else ""
