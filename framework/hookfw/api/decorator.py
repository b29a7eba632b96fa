"""`@hook`, which marks the functions of a `custom_hooks` file."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
    from typing import Any, TypeVar

    from hookfw.base.json_types import JsonObject

    Function = TypeVar("Function", bound=Callable[..., Any])

# Each file is loaded in a process of its own, so this holds one file's hooks.
declared: list[tuple[JsonObject, Callable[..., Any]]] = []


def hook(
    name: str,
    *,
    events: Sequence[str] = ("PreToolUse",),
    tools: Sequence[str] = (),
    observer: bool = False,
    timeout: float | None = None,
) -> Callable[[Function], Function]:
    """Run the function as `custom/<name>` on those events, for those tools (default: all)."""
    if not isinstance(name, str):
        raise TypeError('@hook needs a name, as in @hook("require-ticket")')
    if isinstance(events, str) or isinstance(tools, str):
        raise TypeError('events and tools are lists, as in tools=["Bash"]')

    def declare(function: Function) -> Function:
        settings = {
            "id": name,
            "description": (function.__doc__ or "").strip().partition("\n")[0],
            "events": list(events),
            "tools": list(tools),
            "observer": observer,
            "timeout": timeout,
        }
        declared.append((settings, function))
        return function

    return declare
