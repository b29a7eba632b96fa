"""Telling the user a thing only once. A file holds a digest of each recent occasion."""

from hookfw.base import files, places
from hookfw.base.errors import HookfwError

REMEMBERED = 200


def not_yet_told(occasions: dict[str, str], path: str) -> list[str]:
    """The texts whose occasion, such as a session and a problem, is new. It notes them as told."""
    if not occasions:
        return []
    try:
        told = files.read_text(path).split()
    except (OSError, HookfwError):
        told = []
    keyed = {places.key_for(occasion)[-24:]: text for occasion, text in occasions.items()}
    new = {key: text for key, text in keyed.items() if key not in told}
    try:
        if new:
            files.write_text(path, "\n".join([*told, *new][-REMEMBERED:]))
    except OSError:
        pass  # then they are told again, which is the safe side
    return list(new.values())
