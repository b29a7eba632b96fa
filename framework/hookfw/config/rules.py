"""Reading a `language: rule` hook, and refusing one that could never fire."""

from hookfw.base import globs
from hookfw.base.json_types import Rule, When
from hookfw.config.params import check_regex
from hookfw.config.shapes import Fields
from hookfw.model.events import TOOL_EVENTS

PROMPT_EVENTS = ("UserPromptSubmit", "UserPromptExpansion")
_ABOUT_A_CALL = ("command", "path", "reads", "writes", "content", "url", "tool", "input")
_REGEXES = ("content", "prompt")
_SHELL_TOOLS = ("Bash", "Monitor")


def read_rule(hook: Fields) -> Rule:
    when, unless = _conditions(hook.get("when", {})), _conditions(hook.get("unless", {}))
    _check_can_hold(hook, when, [*when, *unless])
    message = hook.get("message") or hook.get("description") or f"The rule {hook['id']} applies."
    rule: Rule = {"when": when, "then": hook["then"], "message": message}
    if unless:
        rule["unless"] = unless
    if hook.get("indirect"):
        rule["indirect"] = True
    return rule


def _conditions(given: Fields, *, all_regexes: bool = False) -> When:
    conditions: When = {}
    for name, item in given.items():
        if isinstance(item, Fields):
            if not item:
                raise given.error(name, f"`{name}` is empty.", "Give it a field and a regex.")
            conditions[name] = _conditions(item, all_regexes=True)
            continue
        conditions[name] = [item] if isinstance(item, str) else item
        for regex in conditions[name] if all_regexes or name in _REGEXES else ():
            check_regex(regex, given.place(name))
    return conditions


def _check_can_hold(hook: Fields, when: When, names: list[str]) -> None:
    if not names and not any(hook.get(key) for key in ("tools", "paths", "events")):
        hint = "Add `when`, or narrow it with `tools`, `paths` or `events`."
        raise hook.error("when", "This rule has no condition, so it would match every call.", hint)
    about_a_call = next((name for name in _ABOUT_A_CALL if name in names), None)
    if about_a_call and "prompt" in names:
        message = f"`prompt` and `{about_a_call}` can never hold together: no event has both."
        raise hook.error("when", message, "Write two rules.")
    if about_a_call:
        _check_events(hook, about_a_call, TOOL_EVENTS)
    if "prompt" in names:
        _check_events(hook, "prompt", PROMPT_EVENTS)
    tools = hook.get("tools") or when.get("tool") or ["*"]
    reaches_a_shell = any(globs.matches(tool, shell) for tool in tools for shell in _SHELL_TOOLS)
    if "command" in when and not reaches_a_shell:
        message = "`command` can never hold: none of these tools runs a command that hookfw reads."
        hint = "Add Bash, or remove `tools`."
        if "PowerShell" in tools:
            hint = "To stop PowerShell as a whole, keep `tools` and remove `when`."
        raise hook.error("tools", message, hint)


def _check_events(hook: Fields, condition: str, possible: tuple[str, ...]) -> None:
    if "events" in hook and not set(hook["events"]) & set(possible):
        message = f"`{condition}` can never hold on these events."
        raise hook.error("events", message, f"It needs an event such as {possible[0]}.")
