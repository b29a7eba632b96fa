"""A Claude Code plugin's handlers: when each fires, and with what command line."""

import os

from hookfw.api.context import Context
from hookfw.api.event import Event
from hookfw.base import globs
from hookfw.languages.programs import Program
from hookfw.model.events import TOOL_EVENTS
from hookfw.model.failures import HookFailure
from hookfw.model.hook import Hook, any_path_matches

# The payload field that a matcher is about. Other events ignore their matcher.
MATCHER_FIELDS = {
    "SessionStart": "source",
    "ConfigChange": "source",
    "SessionEnd": "reason",
    "SubagentStart": "agent_type",
    "SubagentStop": "agent_type",
    "Setup": "trigger",
    "PreCompact": "trigger",
    "PostCompact": "trigger",
    "PreModelSwitch": "to_model",
    "PostModelSwitch": "to_model",
    "UserPromptExpansion": "command_name",
    "Notification": "notification_type",
    "InstructionsLoaded": "load_reason",
    "FileChanged": "file_path",
    "StopFailure": "error",
    "Elicitation": "mcp_server_name",
    "ElicitationResult": "mcp_server_name",
}
_INTERPRETERS = ("python", "node", "sh", "bash", "zsh", "ruby", "perl", "bun", "deno", "uv")


def exact_names(matcher: str) -> list[str] | None:
    """The names in a matcher such as `Edit|Write`; None for a regular expression."""
    names = [name.strip() for name in matcher.replace(",", "|").split("|")]
    bare = all(name.replace("_", "a").replace("-", "a").isalnum() for name in names)
    return names if bare else None


class Plugin(Program):
    keys = ()
    entry_is = "command"

    def fires(self, hook: Hook, event: Event) -> bool:
        return any(
            _matcher_hits(matcher, event) and _condition_holds(condition, event)
            for matcher, condition in hook.handler.get("triggers", [("", "")])
        )

    def argv(self, hook: Hook, variables: dict[str, str]) -> list[str]:
        if "args" in hook.handler:
            return [_filled(word, variables) for word in (hook.entry, *hook.handler["args"])]
        # Older hosts paste paths into the command, even between single quotes. One that the shell
        # would read as more than text is left for the shell to expand from the environment.
        plain = {name: value for name, value in variables.items() if _is_plain(value)}
        return ["/bin/sh", "-c", _filled(hook.entry, plain)]

    def variables(self, hook: Hook, event: Event, state_root: str | None) -> dict[str, str]:
        variables = {**super().variables(hook, event, state_root), "CLAUDE_PLUGIN_ROOT": hook.root}
        try:
            variables["CLAUDE_PLUGIN_DATA"] = Context(event, {}, hook.source, state_root).state_dir
        except OSError:
            pass  # most plugins keep no data, and still work in a read-only home
        return variables

    def execute(self, hook: Hook, event: Event, state_root: str | None) -> None:
        if hook.handler.get("type") == "http":
            from hookfw.languages.http import post

            return post(hook)
        if script := missing_script(hook):  # Python would exit with 2, which reads as a denial
            raise HookFailure(f"its script {script} is missing")
        super().execute(hook, event, state_root)


LANGUAGE = Plugin()


def missing_script(hook: Hook) -> str:
    """The script of the source's own that a command line starts, if it is not there."""
    line = hook.entry.replace('"', "").replace("'", "")
    program, *words = [*line.split(), *hook.handler.get("args", ())] or [""]
    if os.path.basename(program).rstrip("0123456789.") in _INTERPRETERS:
        program = next((word for word in words if word != "run" and word[:1] != "-"), "")
    folder, _, script = program.partition("/")
    is_ours = folder.strip("${}") in ("CLAUDE_PLUGIN_ROOT", "HOOKFW_SOURCE") and "$" in folder
    is_whole = "." in os.path.basename(script) and _is_plain(script) and "||" not in words
    is_missing = is_ours and is_whole and not os.path.exists(os.path.join(hook.root, script))
    return script if is_missing else ""


def _matcher_hits(matcher: str, event: Event) -> bool:
    if not matcher or (event.name not in TOOL_EVENTS and event.name not in MATCHER_FIELDS):
        return True
    subjects = event.tool_names
    if event.name in MATCHER_FIELDS:
        value = str(event.payload.get(MATCHER_FIELDS[event.name], ""))
        subjects = (os.path.basename(value) if event.name == "FileChanged" else value,)
    if names := exact_names(matcher):
        return any(subject in names for subject in subjects)
    import re

    return any(re.search(matcher, subject) for subject in subjects)


def _condition_holds(condition: str, event: Event) -> bool:
    """`if` is a permission rule: `Bash(git *)`, `Edit(*.ts)` or a bare tool."""
    if not condition:
        return True
    tool, _, pattern = condition.removesuffix(")").partition("(")
    if not any(globs.matches(tool, name) for name in event.tool_names):
        return False
    if not pattern:
        return True
    if tool == "Bash":
        pattern = pattern.replace(":*", " *")
        lines = [" ".join(command.argv) for command in event.effects.commands]
        return any(globs.matches(pattern, line + end) for line in lines for end in ("", " "))
    touched = [*event.effects.reads, *(write.path for write in event.effects.writes)]
    # In a permission rule `/x` is below the project and `//x` is absolute.
    pattern = pattern[1:] if pattern.startswith("//") else pattern.removeprefix("/")
    return not touched or any(any_path_matches([pattern], path, event) for path in touched)


def _filled(text: str, variables: dict[str, str]) -> str:
    for name, value in variables.items():
        text = text.replace("${" + name + "}", value)
    return text


def _is_plain(value: str) -> bool:
    return all(character.isalnum() or character in "/._-+@" for character in value)
