"""Filling in a template's variables. An answer is text, and is never read as Jinja.

cookiecutter's `prompt_for_config` evaluates answers as Jinja, outside any sandbox, and cannot ask
again after a wrong one. So the loop is ours, and cookiecutter renders and converts each value.
"""

import json
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial

from cookiecutter.prompt import YesNoPrompt, process_json, render_variable
from rich.prompt import InvalidResponse

from hookfw.authoring.scaffold.template import Template, reported_at
from hookfw.base.errors import HookfwError
from hookfw.base.json_types import JsonObject
from hookfw.config.shapes import suggest

Answers = JsonObject  # each template has its own variables
Parser = Callable[[str], object]
Ask = Callable[[str, str, str, Parser], object]  # takes a note, the question and its default


@dataclass
class Interview:
    """What hookfw adds to a bundled template's questions. A team's template has an empty one."""

    defaults: dict[str, str] = field(default_factory=dict)
    notes: dict[str, str] = field(default_factory=dict)  # shown above the question
    parsers: dict[str, Parser] = field(default_factory=dict)
    is_relevant: Callable[[str, Answers], bool] = lambda name, answers: True
    conclude: Callable[[Answers], Answers] = lambda answers: answers


def answer(
    template: Template, interview: Interview, given: dict[str, str], ask: Ask | None
) -> Answers:
    """Each variable's value: from `given`, or else from `ask`, or else its default."""
    known = [name for name in template.variables if not name.startswith("_")]
    for name in given:
        if name not in known:
            raise HookfwError(f"The template has no variable `{name}`.", hint=suggest(name, known))
    answers: Answers = {}
    for name, raw in template.variables.items():
        if name.startswith("_") and (name == "__prompts__" or not name.startswith("__")):
            answers[name] = raw
            continue
        with reported_at(template.path):
            default = interview.defaults.get(name, render_variable(template.jinja, raw, answers))
        parse = interview.parsers.get(name) or partial(_parse, name, default)
        if name in given:
            answers[name] = parse(given[name])
        elif ask and name in known and interview.is_relevant(name, answers):
            note, question = interview.notes.get(name, ""), _question(template, name, default)
            answers[name] = ask(note, question, _as_typed(default), parse)
        else:
            is_final = default is None or name not in known
            answers[name] = default if is_final else parse(_as_typed(default))
    return interview.conclude(answers)


def _as_typed(default: object) -> str:
    """A default as someone would type it. A list is a choice, whose first item is the default."""
    if isinstance(default, list):
        return _as_typed(default[0]) if default else ""
    if isinstance(default, bool):
        return "yes" if default else "no"
    return json.dumps(default) if isinstance(default, dict) else str(default or "")


def _parse(name: str, default: object, text: str) -> object:
    try:
        if isinstance(default, list):
            return {_as_typed(choice): choice for choice in default}[text]
        if isinstance(default, bool):
            return YesNoPrompt().process_response(text)
        return dict(process_json(text)) if isinstance(default, dict) else text
    except (KeyError, InvalidResponse):
        raise HookfwError(f"`{name}` takes {_accepted(default)}, not `{text}`.") from None


def _accepted(default: object) -> str:
    if isinstance(default, list):
        return "one of " + ", ".join(map(_as_typed, default))
    return "yes or no" if isinstance(default, bool) else "a JSON object"


def _question(template: Template, name: str, default: object) -> str:
    prompts = template.variables.get("__prompts__")
    question = prompts.get(name, name) if isinstance(prompts, dict) else name
    if isinstance(question, dict):
        question = question.get("__prompt__", name)
    return f"{question} ({_accepted(default)})" if isinstance(default, list) else str(question)
