"""Gemini CLI takes no instruction before a call, so it is held until a call has run."""

import os

from hookfw.api.event import Event
from hookfw.base import fastjson, places


def hold(event: Event, instructions: list[str]) -> bool:
    """Save instructions for `take`. Returns whether that worked."""
    try:
        for instruction in instructions:
            os.makedirs(os.path.dirname(_path(event)), 0o700, exist_ok=True)
            with open(_path(event), "ab", buffering=0) as file:
                file.write(fastjson.dump_line(instruction))
    except OSError:
        return False
    return True


def take(event: Event) -> list[str]:
    taken = f"{_path(event)}.{os.getpid()}"  # calls may end side by side
    try:
        os.rename(_path(event), taken)
        with open(taken, "rb") as file:
            os.unlink(taken)
            return [fastjson.loads(line.decode()) for line in file]
    except (OSError, ValueError):
        return []


def _path(event: Event) -> str:
    return os.path.join(places.state_dir(), "held", places.key_for(event.session_id))
