"""`language: rule`: the conditions under `when` and `unless`, and a fixed verdict.

A rule fires if the call has one command, file and URL that meet `when` and do not meet `unless`.
"""

from __future__ import annotations

from hookfw.api.verdicts import Verdict
from hookfw.base import globs
from hookfw.base.signals import TimeLimit
from hookfw.languages import Language
from hookfw.model.events import SHELL_TOOLS
from hookfw.model.hook import Hook, any_path_matches

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
    from typing import Any

    from hookfw.api.event import Event
    from hookfw.base.json_types import When
    from hookfw.programs.command import Command
    from hookfw.programs.effects import Effect, Write
    from hookfw.shell.call import Call

    # Conditions that are about one thing, the things that the call has, and the test of one.
    Group = tuple[set[str], Sequence[Any], Callable[[When, Any], bool]]

_REGEXES = {"content", "input", "prompt"}
_ON_FILES = {"path", "reads", "writes", "content"}
_ON_ACTIONS = {"command", "url", *_ON_FILES}
_SHORT_COMMAND = 1000  # up to this many characters, an index costs more than it saves


class Rule(Language):
    keys = ("when", "unless", "then", "message", "indirect")
    in_process = True

    def run(self, hook: Hook, event: Event, state_root: str | None) -> Verdict | None:
        trial = _Trial(hook, event)
        if trial.names.isdisjoint(_REGEXES):
            return trial.verdict()
        with TimeLimit(hook.timeout):  # a regex may take for ever
            return trial.verdict()


class _Trial:
    """One rule, tried on one event."""

    def __init__(self, hook: Hook, event: Event) -> None:
        self.rule, self.event = hook.rule, event
        self.when, self.unless = hook.rule["when"], hook.rule.get("unless", {})
        self.names = {*self.when, *self.unless}

    def verdict(self) -> Verdict | None:
        if not self._event_meets(self.when):
            return None
        kind, message = self.rule["then"], self.rule["message"]
        if "effect" in self.when:
            for effect in filter(self._fires_on_effect, self.event.call.effects):
                found = f" (Found in {effect.origin}.)" if effect.origin else ""
                return Verdict(kind, message + found)
            return None
        if self._fires_on_a_command() if "command" in self.names else self._fires_on_the_call():
            return Verdict(kind, message)
        if self.rule.get("indirect") and self.names & _ON_ACTIONS:
            for command in filter(self._fires, self.event.call.indirect_commands):
                return Verdict(kind, f"{message} (Found in {command.origin}.)")
        return None

    def _fires_on_effect(self, effect: Effect) -> bool:
        """Whether it is of a wanted kind, and its command meets the other conditions."""
        is_judged = effect.certain or self.rule.get("indirect")
        return (
            effect.kind in self.when["effect"] and bool(is_judged) and self._fires(effect.command)
        )

    def _fires_on_the_call(self) -> bool:
        return self._is_possible() and self._fires(None)

    def _fires_on_a_command(self) -> bool:
        call = self.event.call
        commands = call.commands
        if "command" not in self.when and not commands:  # another tool has no command to excuse it
            return self._fires(None)
        if "command" in self.when and _is_long(self.event):
            from hookfw.languages.rule_index import CommandIndex

            index = call.once(CommandIndex)
            commands = [one for glob in self.when["command"] for one in index.may_match(glob)]
        return bool(commands) and self._is_possible() and any(map(self._fires, commands))

    def _is_possible(self) -> bool:
        """Whether each condition alone is met somewhere.

        This is a quick first look at a long call.
        """
        if self.names.isdisjoint(_ON_ACTIONS) or not _is_long(self.event):
            return True
        from hookfw.languages import rule_index as index

        call, when, root = self.event.call, self.when, self.event.project_dir
        if "content" in when and not _found(when["content"], *call.once(index.written_texts)):
            return False
        if "url" in when:
            hosts = call.once(index.hosts)
            if not any(globs.may_fit(glob.lower(), hosts) for glob in when["url"]):
                return False
        for name in when.keys() & {"path", "reads", "writes"}:
            paths = call.once(index.written_paths if name == "writes" else index.touched_paths)
            patterns: list[str] = when[name]
            if not any(any(globs.paths_that_match(one, paths, root)) for one in patterns):
                return False
        return True

    def _fires(self, command: Command | None) -> bool:
        """Whether the rule fires on this command or, given None, on the call as a whole."""
        if not self._command_meets(self.when, command):
            return False
        excused = bool(self.unless) and self._event_meets(self.unless)
        excused = excused and self._command_meets(self.unless, command)
        for names, things, meets in self._groups(command):
            when = {name: self.when[name] for name in names if name in self.when}
            unless = {name: self.unless[name] for name in names if name in self.unless}
            meant = [thing for thing in things if meets(when, thing)]
            if when and not meant:
                return False
            if excused and unless:
                excused = bool(meant) and all(meets(unless, thing) for thing in meant)
        return not excused

    def _groups(self, command: Command | None) -> list[Group]:
        groups: list[Group] = []
        if "url" in self.names:
            groups.append(({"url"}, _hosts(command, self.event), _host_meets))
        if on_files := self.names & _ON_FILES:
            actor = command or self.event.call
            if "reads" in on_files and on_files & {"writes", "content"}:  # a copy has two files
                on_files.remove("reads")
                groups.append(({"reads"}, actor.reads, self._file_meets))
            if on_files & {"path", "reads"}:
                groups.append((on_files, [*actor.reads, *actor.writes], self._file_meets))
            else:
                groups.append((on_files, actor.writes, self._file_meets))
        return groups

    def _event_meets(self, conditions: When) -> bool:
        event = self.event
        if "tool" in conditions and not globs.any_matches(conditions["tool"], event.tool_names):
            return False
        if "prompt" in conditions and not _found(conditions["prompt"], event.payload.get("prompt")):
            return False
        for field, regexes in conditions.get("input", {}).items():
            if field not in event.tool_input or not _found(regexes, _text(event.tool_input[field])):
                return False
        return True

    def _command_meets(self, conditions: When, command: Command | None) -> bool:
        patterns = conditions.get("command")
        if patterns and not (command and any(map(command.matches, patterns))):
            return False
        if "effect" in conditions and not self._has_effect(conditions["effect"], command):
            return False
        if "branch" not in conditions:
            return True
        branch = (command or self.event).branch
        return branch is not None and globs.any_matches(conditions["branch"], [branch])

    def _has_effect(self, kinds: list[str], command: Command | None) -> bool:
        """Whether this command or, given None, the call has an effect of one of these kinds."""
        call = self.event.call
        found = call.once(_kinds_by_command).get(command, set()) if command else call.kinds
        return not found.isdisjoint(kinds)

    def _file_meets(self, conditions: When, use: str | Write) -> bool:
        """Whether a write, or the path of a read, meets the conditions."""
        if isinstance(use, str):
            path, content, other_kind = use, None, "writes"
        else:
            path, content, other_kind = use.path, use.content, "reads"
        return other_kind not in conditions and all(
            _found(patterns, content)
            if name == "content"
            else any_path_matches(patterns, path, self.event)
            for name, patterns in sorted(conditions.items(), reverse=True)  # the regex goes last
        )


def _kinds_by_command(call: Call) -> dict[Command | None, set[str]]:
    kinds: dict[Command | None, set[str]] = {}
    for effect in call.effects:
        kinds.setdefault(effect.command, set()).add(effect.kind)
    return kinds


def _is_long(event: Event) -> bool:
    command = event.tool_input.get("command") if event.tool_name in SHELL_TOOLS else None
    return isinstance(command, str) and len(command) > _SHORT_COMMAND


def _hosts(command: Command | None, event: Event) -> list[str]:
    from hookfw.programs.handlers.http import host_of

    if isinstance(url := event.tool_input.get("url"), str) and event.tool_name not in SHELL_TOOLS:
        return list(filter(None, [host_of(url)]))
    commands = [command] if command else event.call.commands
    return [host for one in commands for host in one.hosts]


def _host_meets(conditions: When, host: str) -> bool:
    return not conditions or globs.any_matches([glob.lower() for glob in conditions["url"]], [host])


def _text(value: object) -> str:
    if isinstance(value, str):
        return value
    import json

    return json.dumps(value, ensure_ascii=False)


def _found(patterns: list[str], *texts: object) -> bool:
    if not (strings := [text for text in texts if isinstance(text, str)]):
        return False
    import re

    return any(any(map(re.compile(one, re.MULTILINE).search, strings)) for one in patterns)
