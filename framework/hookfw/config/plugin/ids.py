"""Naming a plugin's handlers, which have no ids, so that a new release keeps the names.

A name is the event, the script and its subcommand. It depends on no position, matcher, flag or
timeout, and on other handlers only where two would otherwise share it.
"""

import json
import re
import zlib
from collections import defaultdict
from itertools import takewhile
from pathlib import PurePosixPath

from hookfw.base.json_types import JsonObject
from hookfw.config.urls import public_url

Handler = JsonObject
Entry = tuple[str, Handler]

_WORD_BREAK = re.compile(r"(?<=.)(?=[A-Z])")  # as in PreToolUse
SCRIPT_SUFFIXES = {".sh", ".bash", ".py", ".js", ".mjs", ".cjs", ".ts", ".rb", ".pl", ".ps1"}
_RUNNERS = {"sh", "bash", "env", "exec", "node", "npx", "bun", "bunx", "deno", "uv", "uvx", "run"}
_RUNNERS |= {"python", "python3"}


def name_handlers(entries: list[Entry]) -> dict[str, Entry]:
    """The (event, handler) pairs by id, in their order."""
    names = [plain_name(event, handler) for event, handler in entries]
    for trait in (_flags, _matchers, _command_digest, _whole_digest):
        sharing = defaultdict(list)
        for index, name in enumerate(names):
            sharing[name].append(index)
        for indexes in sharing.values():
            traits = {index: trait(entries[index][1]) for index in indexes}
            if len(set(traits.values())) > 1:
                for index, text in traits.items():
                    names[index] = _slug(f"{names[index]}-{text}")
    return dict(zip(names, entries, strict=True))


def plain_name(event: str, handler: Handler) -> str:
    return _slug(f"{_WORD_BREAK.sub('-', event)}-{_command(handler)}")


def likenesses(handler: Handler) -> list[object]:
    """What tells a handler from others of its plain name, surest first."""
    command, matchers = _command_digest(handler), _matchers(handler)
    script = _words(handler)[_script_index(_words(handler))]
    flags = _flags(handler)
    return [(command, matchers), command, (script, flags, matchers), (script, flags), matchers]


def _words(handler: Handler) -> list[str]:
    """Operators count as words."""
    if handler["type"] == "http":
        line = re.split(r"[?#]", public_url(handler["url"]))[0]
    else:
        line = " ".join([handler["command"], *handler.get("args", [])])
    return re.findall(r"\d*[;&|<>()\n]+|[^\s;&|<>()]+", re.sub(r"[\"']", "", line)) or ["hook"]


def _script_index(words: list[str]) -> int:
    """The last script, as those before it launch it; else a file of the plugin's, or a program."""
    plain = [(i, word) for i, word in enumerate(words) if re.fullmatch(r"[\w$./~@{][^=<>]*", word)]
    candidates = (
        [i for i, word in reversed(plain) if PurePosixPath(word).suffix in SCRIPT_SUFFIXES]
        or [i for i, word in plain if re.search(r"PLUGIN_ROOT\}?/.", word)]
        or [i for i, word in plain if PurePosixPath(word).name not in _RUNNERS]
    )
    return candidates[0] if candidates else 0


def _command(handler: Handler) -> str:
    words = _words(handler)
    script, *rest = words[_script_index(words) :]
    name = re.sub(r"(?<=.)@.*", "", PurePosixPath(script).name)  # `tool@1.2.3` is `tool`
    if name in ("echo", "printf"):
        return name  # what follows is prose, which gets reworded
    subcommand = takewhile(re.compile(r"[A-Za-z][\w:-]*").fullmatch, rest[:3])
    return "-".join([PurePosixPath(name).stem, *subcommand])[:60]


def _flags(handler: Handler) -> str:
    words = _words(handler)
    flags = (word for word in words[_script_index(words) :] if word.startswith("-"))
    return _slug(" ".join(flags))[:40]


def _matchers(handler: Handler) -> str:
    return _slug(" ".join(sorted({matcher for matcher, _ in handler["triggers"]})))[:40]


def _command_digest(handler: Handler) -> str:
    return _whole_digest({key: handler.get(key) for key in ("command", "args", "url")})


def _whole_digest(handler: Handler) -> str:
    return f"{zlib.crc32(json.dumps(handler, sort_keys=True).encode()):08x}"


def _slug(text: str) -> str:
    return re.sub(r"[^a-z0-9]+", "-", text.lower()).strip("-")
