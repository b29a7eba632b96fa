"""`language: rule`: conditions that must all hold, and a fixed verdict."""

from __future__ import annotations

from hookfw.api.verdicts import Verdict
from hookfw.base import globs
from hookfw.languages import Language
from hookfw.model.failures import TimeLimit
from hookfw.model.hook import Hook, any_path_matches

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hookfw.api.event import Event
    from hookfw.base.json_types import When
    from hookfw.shell.effects import Command, Effects


class Rule(Language):
    keys = ("when", "then", "message", "indirect")
    in_process = True

    def run(self, hook: Hook, event: Event, state_root: str | None) -> Verdict | None:
        when = hook.rule["when"]
        if "content" in when or "prompt" in when:  # a regex may take for ever
            with TimeLimit(hook.timeout):
                return _verdict(hook, event)
        return _verdict(hook, event)


LANGUAGE = Rule()


def _verdict(hook: Hook, event: Event) -> Verdict | None:
    rule, when = hook.rule, hook.rule["when"]
    if _holds(when, event):
        return Verdict(rule["then"], rule["message"])
    if rule.get("indirect") and when.keys() & {"command", "path", "content"}:
        for command in event.effects.indirect_commands:
            is_meant = any(map(command.matches, when.get("command", ["*"])))
            if is_meant and _holds_for(when, command, event):
                return Verdict(rule["then"], f"{rule['message']} (Found in {command.origin}.)")
    return None


def _holds(when: When, event: Event) -> bool:
    if "prompt" in when and not _found(when["prompt"], event.payload.get("prompt")):
        return False
    if "command" not in when:
        return _on_branch(when, event.branch) and _touches(when, event.effects, event)
    for command in event.effects.commands:
        for pattern in when["command"]:
            if command.matches(pattern) and _holds_for(when, command, event):
                return True
    return False


def _holds_for(when: When, command: Command, event: Event) -> bool:
    """The other conditions are about that command: its own branch and its own files."""
    return _on_branch(when, command.branch) and _touches(when, command, event)


def _on_branch(when: When, branch: str | None) -> bool:
    if "branch" not in when:
        return True
    return branch is not None and any(globs.matches(glob, branch) for glob in when["branch"])


def _touches(when: When, actor: Effects | Command, event: Event) -> bool:
    """`path` alone is about reads and writes; with `content`, both are about one write."""
    if "content" in when:
        return any(
            ("path" not in when or any_path_matches(when["path"], write.path, event))
            and _found(when["content"], write.content)
            for write in actor.writes
        )
    if "path" in when:
        touched = [*actor.reads, *(write.path for write in actor.writes)]
        return any(any_path_matches(when["path"], path, event) for path in touched)
    return True


def _found(patterns: list[str], text: object) -> bool:
    if not isinstance(text, str):
        return False
    import re

    return any(re.search(pattern, text, re.MULTILINE) for pattern in patterns)
