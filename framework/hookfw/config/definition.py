"""Read one hook's definition, with its rule and its examples, from a manifest or a config."""

from collections.abc import Callable
from dataclasses import replace

from hookfw.base import globs
from hookfw.base.errors import did_you_mean
from hookfw.base.json_types import JsonObject, Rule, When
from hookfw.config import keys
from hookfw.config.model import Definition, Example, Manifest, Parameter, Settings
from hookfw.config.params import check_regex, resolve_params, typed_value
from hookfw.config.plugin_handlers import tools_of
from hookfw.config.shapes import Fields
from hookfw.languages import get_language
from hookfw.model.events import SHELL_TOOLS, TOOL_EVENTS

# The keys of `language: claude`, and what Claude Code calls them.
_HANDLER_KEYS = {
    "args": "args",
    "async": "async",
    "headers": "headers",
    "allowed_env_vars": "allowedEnvVars",
}
_PROMPT_EVENTS = ("UserPromptSubmit", "UserPromptExpansion")
_ABOUT_A_CALL = ("command", "path", "reads", "writes", "content", "url", "effect", "tool", "input")
_REGEXES = ("content", "prompt")
_SHELL_TOOLS = (*SHELL_TOOLS, "Monitor")
_NEVER_TOGETHER = (("bash", "tool"), ("bash", "input"), ("bash", "prompt"), ("tool", "prompt"))
_PAYLOAD_KEYS = {"prompt": "prompt", "response": "tool_response"}


def read_settings(hook: Fields) -> Settings:
    """Read the settings of a definition or a use. A rule about prompts implies its event."""
    given = {name: hook[name] for name in keys.SETTINGS if name in hook}
    if "prompt" in (*hook.get("when", {}), *hook.get("unless", {})):
        given.setdefault("events", ["UserPromptSubmit"])
    return Settings(**given)


def read_definition(
    hook: Fields, builtins: Callable[[], Manifest], preset: Fields | None
) -> Definition:
    """Read a hook that `keys` has validated.

    A hook may be a preset: a built-in under another name, with `preset` as its params.
    """
    settings = read_settings(hook)
    language = get_language(hook["language"])
    handler = _claude_handler(hook) if language.is_independent else {}
    if handler and settings.tools is None and set(settings.events or ()) <= set(TOOL_EVENTS):
        settings = replace(settings, tools=tools_of(handler))
    parameters = {name: _parameter(name, p) for name, p in (hook.get("parameters") or {}).items()}
    events, accepted = settings.events, parameters
    if language.entry_is == "builtin":
        builtin = _named_builtin(hook, builtins())
        events, accepted = events or builtin.settings.events, builtin.parameters
    examples = []
    for case in hook.get("examples") or []:
        params = _author_params(case.get("params"), accepted, hook)
        examples.append(_read_example(case, events or ["PreToolUse"], params))
    return Definition(
        id=hook["id"],
        language=hook["language"],
        place=hook.place("id"),
        description=hook.get("description", "").strip(),
        entry=hook.get("entry", ""),
        settings=settings,
        parameters=parameters,
        params=_author_params(preset, accepted, hook) or {},
        additional_dependencies=hook.get("additional_dependencies", []),
        rule=_read_rule(hook) if "then" in hook else None,
        handler=handler,
        observer=hook.get("observer", False),
        side_effects=hook.get("side_effects"),
        traits=hook.get("traits", []),
        judges=hook.get("judges", []),
        examples=examples,
        entry_place=hook.place("entry"),
        aliases=hook.get("aliases", []),
        deprecated=hook.get("deprecated", "").strip(),
    )


def _claude_handler(hook: Fields) -> JsonObject:
    """Return the keys of `language: claude` in the form that a plugin's handlers have."""
    given = hook.get("matcher", "")
    matchers = ["" if matcher == "*" else matcher for matcher in _as_list(given)]
    for matcher in matchers:
        check_regex(matcher, hook.place("matcher"))
    return {
        "type": "http" if hook["entry"].startswith(("http://", "https://")) else "command",
        "triggers": [[matcher, hook.get("if", "")] for matcher in matchers],
        **{name: hook[key] for key, name in _HANDLER_KEYS.items() if key in hook},
    }


def _parameter(name: str, fields: Fields) -> Parameter:
    what = f"The default of `{name}`"
    default = typed_value(fields["type"], fields["default"], what, fields.place("default"))
    description = fields.get("description", "").strip()
    return Parameter(fields["type"], default, description, fields.get("stricter", ""))


def _named_builtin(hook: Fields, builtins: Manifest) -> Definition:
    name = hook["entry"]
    if name not in builtins.hooks:
        hint = did_you_mean(name, list(builtins.hooks)) or "See `hookfw list --available`."
        raise hook.error("entry", f"There is no built-in hook `{name}`.", hint)
    return builtins.hooks[name]


def _author_params(
    given: Fields | None, parameters: dict[str, Parameter], hook: Fields
) -> JsonObject | None:
    """Check params that the hook's author wrote. Unlike in a config, an unknown one is an error."""
    if given is None:
        return None
    place = given.node.place
    values, unknown = resolve_params(parameters, hook["id"], given, place, given.places())
    if unknown:
        raise unknown[0]
    return {name: values[name] for name in given}


def _read_rule(hook: Fields) -> Rule:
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
        conditions[name] = _as_list(item)
        if all_regexes or name in _REGEXES:
            for regex in conditions[name]:
                check_regex(regex, given.place(name))
    return conditions


def _as_list(value: str | list[str]) -> list[str]:
    return [value] if isinstance(value, str) else value


def _check_can_hold(hook: Fields, when: When, names: list[str]) -> None:
    """Refuse a rule that could never fire, or that would fire on every call."""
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
        _check_events(hook, "prompt", _PROMPT_EVENTS)
    tools = hook.get("tools") or when.get("tool") or ["*"]
    reaches_a_shell = globs.any_matches(tools, _SHELL_TOOLS)
    if "command" in when and not reaches_a_shell:
        message = "`command` can never hold: none of these tools runs a command that hookfw reads."
        raise hook.error("tools", message, "Add Bash, or remove `tools`.")


def _check_events(hook: Fields, condition: str, possible: tuple[str, ...]) -> None:
    if "events" in hook and not set(hook["events"]) & set(possible):
        message = f"`{condition}` can never hold on these events."
        raise hook.error("events", message, f"It needs an event such as {possible[0]}.")


def _read_example(example: Fields, events: list[str], params: JsonObject | None) -> Example:
    """Turn one of a hook's `examples` into an event."""
    for one, other in _NEVER_TOGETHER:
        if one in example and other in example:
            raise example.error(other, f"An example cannot have both `{one}` and `{other}`.")
    event = example.get("event") or _example_event(example, events)
    payload = {"hook_event_name": event, **_example_call(example, event)}
    payload |= {name: example[key] for key, name in _PAYLOAD_KEYS.items() if key in example}
    return Example(
        payload=payload,
        expect=example["expect"],
        place=example.node.place,
        params=params,
        branch=example.get("branch"),
        files=dict(example.get("files", {})),
    )


def _example_event(example: Fields, events: list[str]) -> str:
    """Return the first of the hook's events that fits the example."""
    fitting: tuple[str, ...] = ()
    if "response" in example:
        fitting = ("PostToolUse",)
    elif "prompt" in example:
        fitting = _PROMPT_EVENTS
    elif "bash" in example or "tool" in example:
        fitting = TOOL_EVENTS
    return next((event for event in events if event in fitting), events[0])


def _example_call(example: Fields, event: str) -> JsonObject:
    if "bash" in example:
        return {"tool_name": "Bash", "tool_input": {"command": example["bash"]}}
    if "tool" in example:
        return {"tool_name": example["tool"], "tool_input": dict(example.get("input", {}))}
    if event in TOOL_EVENTS or "input" in example or "response" in example:
        hint = "Give it `bash`, or `tool` and `input`, or another `event`."
        raise example.error("input", f"This {event} example names no tool.", hint)
    return {}
