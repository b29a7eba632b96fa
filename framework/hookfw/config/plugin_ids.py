"""Naming a plugin's handlers, which have no ids, so that a new release keeps the names.

A name is the event and the script. It never depends on position, so handlers that share both are
told apart by the first of their traits that differs.
"""

import json
import re
import zlib
from collections import defaultdict
from pathlib import PurePosixPath
from typing import Any

from hookfw.config.urls import public_url

Handler = dict[str, Any]
Entry = tuple[str, Handler]

_SCRIPT_SUFFIXES = {".sh", ".bash", ".py", ".js", ".mjs", ".cjs", ".ts", ".rb", ".pl", ".ps1"}
_RUNNERS = {"sh", "bash", "env", "exec", "node", "npx", "bun", "bunx", "deno", "uv", "uvx", "run"}
_RUNNERS |= {"python", "python3"}


def name_handlers(entries: list[Entry]) -> dict[str, Entry]:
    """The (event, handler) pairs by id, in their order."""
    names = [_slug(f"{_kebab(event)}-{_script(handler)}") for event, handler in entries]
    for trait in (_arguments, _matcher, _command_digest, _whole_digest):
        sharing = defaultdict(list)
        for index, name in enumerate(names):
            sharing[name].append(index)
        for indexes in sharing.values():
            traits = {index: trait(entries[index][1]) for index in indexes}
            if len(set(traits.values())) > 1:
                for index, text in traits.items():
                    names[index] = _slug(f"{names[index]}-{text}")
    return dict(zip(names, entries, strict=True))


def _words(handler: Handler) -> list[str]:
    if handler["type"] == "http":
        line = re.split(r"[?#]", public_url(handler["url"]))[0]
    else:
        line = " ".join([handler["command"], *handler.get("args", [])])
    return re.findall(r"[^\s;&|<>()]+", re.sub(r"[\"']", "", line)) or ["hook"]


def _script_index(words: list[str]) -> int:
    """A script among the words, else a file of the plugin's, else the program that is run."""
    plain = [(i, word) for i, word in enumerate(words) if word[0] != "-" and "=" not in word]
    candidates = (
        [i for i, word in plain if PurePosixPath(word).suffix in _SCRIPT_SUFFIXES]
        or [i for i, word in plain if re.search(r"PLUGIN_ROOT\}?/.", word)]
        or [i for i, word in plain if PurePosixPath(word).name not in _RUNNERS]
    )
    return candidates[0] if candidates else 0


def _script(handler: Handler) -> str:
    words = _words(handler)
    name = PurePosixPath(words[_script_index(words)]).name
    return PurePosixPath(re.sub(r"(?<=.)@.*", "", name)).stem[:40]  # `tool@1.2.3` is `tool`


def _arguments(handler: Handler) -> str:
    """Subcommands: the words between the script and its first flag."""
    words = _words(handler)
    rest = " ".join(["", *words[_script_index(words) + 1 :]])
    return _slug(rest.partition(" -")[0])[:40]


def _matcher(handler: Handler) -> str:
    return _slug(handler["matcher"])[:40]


def _command_digest(handler: Handler) -> str:
    return _whole_digest({key: handler.get(key) for key in ("command", "args", "url", "if")})


def _whole_digest(handler: Handler) -> str:
    return f"{zlib.crc32(json.dumps(handler, sort_keys=True).encode()):08x}"


def _kebab(event: str) -> str:
    return re.sub(r"(?<=.)(?=[A-Z])", "-", event)


def _slug(text: str) -> str:
    return re.sub(r"[^a-z0-9]+", "-", text.lower()).strip("-")
