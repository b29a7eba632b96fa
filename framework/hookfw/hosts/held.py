"""Holding texts that a host cannot take at this event, until a later one of the session."""

import os

from hookfw.api.event import Event
from hookfw.base import fastjson, places


def hold(event: Event, texts: list[str], kind: str = "") -> bool:
    """Save instructions, or texts of another `kind`, for `take`. Returns whether that worked."""
    try:
        for text in texts:
            os.makedirs(os.path.dirname(_path(event, kind)), 0o700, exist_ok=True)
            with open(_path(event, kind), "ab", buffering=0) as file:
                file.write(fastjson.dump_line(text))
    except OSError:
        return False
    return True


def take(event: Event, kind: str = "") -> list[str]:
    taken = f"{_path(event, kind)}.{os.getpid()}"  # calls may end side by side
    try:
        os.rename(_path(event, kind), taken)
        with open(taken, "rb") as file:
            os.unlink(taken)
            return [fastjson.loads(line.decode()) for line in file]
    except (OSError, ValueError):
        return []


def _path(event: Event, kind: str) -> str:
    return os.path.join(places.state_dir(), "held", places.key_for(event.session_id + kind))
