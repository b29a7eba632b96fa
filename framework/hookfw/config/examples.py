"""Turning a hook's `examples` into events."""

from hookfw.base.json_types import JsonObject
from hookfw.config.model import Example
from hookfw.config.rules import PROMPT_EVENTS
from hookfw.config.shapes import Fields
from hookfw.model.events import TOOL_EVENTS

_NEVER_TOGETHER = (("bash", "tool"), ("bash", "input"), ("bash", "prompt"), ("tool", "prompt"))
_PAYLOAD_KEYS = {"prompt": "prompt", "response": "tool_response"}


def read_example(example: Fields, events: list[str], params: JsonObject | None) -> Example:
    for one, other in _NEVER_TOGETHER:
        if one in example and other in example:
            raise example.error(other, f"An example cannot have both `{one}` and `{other}`.")
    event = example.get("event") or _first_that_fits(example, events)
    payload = {"hook_event_name": event, **_call(example, event)}
    payload |= {name: example[key] for key, name in _PAYLOAD_KEYS.items() if key in example}
    return Example(
        payload=payload,
        expect=example["expect"],
        place=example.node.place,
        params=params,
        branch=example.get("branch"),
        files=dict(example.get("files", {})),
    )


def _first_that_fits(example: Fields, events: list[str]) -> str:
    fitting: tuple[str, ...] = ()
    if "response" in example:
        fitting = ("PostToolUse",)
    elif "prompt" in example:
        fitting = PROMPT_EVENTS
    elif "bash" in example or "tool" in example:
        fitting = TOOL_EVENTS
    return next((event for event in events if event in fitting), events[0])


def _call(example: Fields, event: str) -> JsonObject:
    if "bash" in example:
        return {"tool_name": "Bash", "tool_input": {"command": example["bash"]}}
    if "tool" in example:
        return {"tool_name": example["tool"], "tool_input": dict(example.get("input", {}))}
    if event in TOOL_EVENTS or "input" in example or "response" in example:
        hint = "Give it `bash`, or `tool` and `input`, or another `event`."
        raise example.error("input", f"This {event} example names no tool.", hint)
    return {}
