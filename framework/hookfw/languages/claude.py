"""`language: claude`: a handler of Claude Code's settings, run when and how Claude Code would."""

import os

from hookfw.api.event import Event
from hookfw.base import globs
from hookfw.languages.programs import Program
from hookfw.model.events import TOOL_EVENTS
from hookfw.model.hook import Hook, any_path_matches
from hookfw.model.scopes import SCOPES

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
# The tools whose `if` may have a pattern: a command's, or a path's.
PATTERN_TOOLS = ("Bash", "Read", "Edit", "Write", "NotebookEdit")


class Handler(Program):
    """What a handler of a settings file and one of a plugin have in common."""

    entry_is = "command"

    def fires(self, hook: Hook, event: Event) -> bool:
        return any(
            _matcher_hits(matcher, event) and _condition_holds(condition, event)
            for matcher, condition in hook.handler.get("triggers", [("", "")])
        )

    def argv(self, hook: Hook, variables: dict[str, str]) -> list[str]:
        if "args" in hook.handler:
            return [filled(word, variables) for word in (hook.entry, *hook.handler["args"])]
        return ["/bin/sh", "-c", hook.entry]

    def execute(self, hook: Hook, event: Event, state_root: str | None) -> None:
        if hook.handler.get("type") == "http":
            from hookfw.languages.http import post

            return post(hook)
        super().execute(hook, event, state_root)


class Claude(Handler):
    keys = ("entry", "args", "matcher", "if", "async", "headers", "allowed_env_vars")
    entry_help = "A command line, a program that takes `args`, or an http or https URL."
    entry_checks = {r"\x00": "cannot hold a NUL character."}  # noqa: RUF012
    is_independent = True

    def execute(self, hook: Hook, event: Event, state_root: str | None) -> None:
        if hook.handler.get("async"):
            from hookfw.languages.late_output import keep_output

            keep_output(hook, event, state_root)
        started_in = os.path.realpath(os.environ.get("CLAUDE_PROJECT_DIR") or event.project_dir)
        if hook.scope and SCOPES[hook.scope].committed and started_in != event.project_dir:
            # Claude Code skips the committed settings in a subfolder, so these expect the root.
            os.environ["CLAUDE_PROJECT_DIR"] = event.project_dir
            event = event.changed(cwd=event.project_dir)
        super().execute(hook, event, state_root)


LANGUAGE = Claude()


def exact_names(matcher: str) -> list[str] | None:
    """The names in a matcher such as `Edit|Write`; None for a regular expression."""
    names = [name for piece in matcher.replace(",", "|").split("|") if (name := piece.strip())]
    bare = all(name.replace("_", "a").replace("-", "a").isalnum() for name in names)
    return names if bare and names else None


def filled(text: str, variables: dict[str, str]) -> str:
    for name, value in variables.items():
        text = text.replace("${" + name + "}", value)
    return text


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
    if pattern in ("", "*"):
        return True
    from hookfw.shell.effects import TooComplex

    try:
        effects = event.effects
    except TooComplex:
        return True  # the host, too, starts a hook on a command that it cannot read
    if tool == "Bash":
        pattern = pattern.replace(":*", " *").replace("[", "[[]").replace("?", "[?]")
        text = str(event.tool_input.get("command")).replace("$HOME", "")
        if ("$" in text or "`" in text) and pattern.partition(" ")[2] != "*":
            return True  # the host then trusts only the programs' names
        lines = [" ".join(command.argv) for command in effects.commands]
        return any(globs.matches(pattern, line + end) for line in lines for end in ("", " "))
    touched = [*effects.reads, *(write.path for write in effects.writes)]
    # In a permission rule `/x` is below the project and `//x` is absolute.
    pattern = pattern[1:] if pattern.startswith("//") else pattern.removeprefix("/")
    return not touched or any(any_path_matches([pattern], path, event) for path in touched)
