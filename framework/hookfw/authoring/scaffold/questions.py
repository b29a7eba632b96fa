"""Filling in a template's variables. An answer is text, and is never read as Jinja."""

import json
import sys
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import click
from cookiecutter.prompt import render_variable

from hookfw.authoring.scaffold.rendering import blaming, environment
from hookfw.authoring.scaffold.template import Template
from hookfw.base.errors import HookfwError
from hookfw.base.text import printable
from hookfw.cli.render import output
from hookfw.config.shapes import suggest

Answers = dict[str, Any]


@dataclass
class Interview:
    """What hookfw knows beyond a template's own file. For a team's template, that is nothing."""

    defaults: dict[str, str] = field(default_factory=dict)
    notes: dict[str, str] = field(default_factory=dict)  # shown above the question
    readers: dict[str, Callable[[str], Any]] = field(default_factory=dict)
    is_relevant: Callable[[str, Answers], bool] = lambda name, answers: True
    conclude: Callable[[Answers], Answers] = lambda answers: answers


def answer(template: Template, interview: Interview, given: dict[str, str], ask: bool) -> Answers:
    _check_known(given, template)
    jinja = environment(template)
    answers: Answers = {}
    for name, raw in template.variables.items():
        if name.startswith("_") and (name == "__prompts__" or not name.startswith("__")):
            answers[name] = raw
            continue
        with blaming(template.place):
            default = interview.defaults.get(name, render_variable(jinja, raw, answers))
        read = interview.readers.get(name) or _reader(name, default)
        if name.startswith("__"):
            answers[name] = default
        elif name in given:
            answers[name] = read(given[name])
        elif ask and interview.is_relevant(name, answers):
            if name in interview.notes:
                output.say(interview.notes[name])
            answers[name] = _ask(_question(template, name, default), _as_typed(default), read)
        else:
            answers[name] = None if default is None else read(_as_typed(default))
    return interview.conclude(answers)


def _check_known(given: dict[str, str], template: Template) -> None:
    known = [name for name in template.variables if not name.startswith("_")]
    for name in given:
        if name not in known:
            raise HookfwError(f"The template has no variable `{name}`.", hint=suggest(name, known))


def _as_typed(default: Any) -> str:
    """A default as someone would type it. A list is a choice, whose first item is the default."""
    if isinstance(default, list):
        return _as_typed(default[0]) if default else ""
    if isinstance(default, bool):
        return "yes" if default else "no"
    return json.dumps(default) if isinstance(default, dict) else default or ""


def _reader(name: str, default: Any) -> Callable[[str], Any]:
    def read(text: str) -> Any:
        try:
            if isinstance(default, list):
                return {_as_typed(choice): choice for choice in default}[text]
            if isinstance(default, bool):
                return click.BOOL.convert(text, None, None)
            return dict(json.loads(text)) if isinstance(default, dict) else text
        except (KeyError, TypeError, ValueError, click.BadParameter):
            raise HookfwError(f"`{name}` takes {_accepted(default)}, not `{text}`.") from None

    return read


def _accepted(default: Any) -> str:
    if isinstance(default, list):
        return "one of " + ", ".join(map(_as_typed, default))
    return "yes or no" if isinstance(default, bool) else "a JSON object"


def _question(template: Template, name: str, default: Any) -> str:
    prompts = template.variables.get("__prompts__")
    question = prompts.get(name, name) if isinstance(prompts, dict) else name
    if isinstance(question, dict):
        question = question.get("__prompt__", name)
    return f"{question} ({_accepted(default)})" if isinstance(default, list) else str(question)


def _ask(question: str, default: str, read: Callable[[str], Any]) -> Any:
    shown = printable(f"{question} [{default}]" if default else question)
    while True:
        try:
            return read(click.prompt(shown, default, show_default=False))
        except HookfwError as problem:
            output.error(problem)
        except click.Abort:
            if sys.stdin.isatty():
                raise
            output.say()
            hint = "Pass --no-input to take the defaults."
            raise HookfwError("There is nobody to answer the questions.", hint=hint) from None
