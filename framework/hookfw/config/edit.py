"""The edits that commands make to a config: text in, text out, and only their own span changed.

`index` counts `Config.sources`, and `position` a source's `hooks`.
"""

import re
from typing import Any

from hookfw.config.load import parse_config
from hookfw.config.splice import Document, dig

_FROZEN = re.compile(r"[ \t]+# frozen: (\S+)")
_ONLY_A_COMMENT = re.compile(r"(,?)([ \t]+#.*|[ \t]*)")


def set_rev(text: str, path: str, index: int, rev: str, frozen_tag: str | None = None) -> str:
    """Set a source's rev, and write or remove the `# frozen: TAG` comment after it."""
    if parse_config(text, path).sources[index].rev != rev:
        text = Document(text, path).put(("repos", index), "rev", rev)
    config = Document(text, path)
    start = _comment_start(config, index)
    if start is not None:
        old = _FROZEN.match(text, start)
        new = f"  # frozen: {frozen_tag}" if frozen_tag else ""
        span = (old.span(1) if frozen_tag else old.span()) if old else (start, start)
        changed = config.splice(*span, frozen_tag if old and frozen_tag else new)
        if old and not frozen_tag and not config.reads_as(changed, config.data()):
            changed = config.splice(*span, "  #")  # the user's own words followed the tag
        text = config.proved(changed, config.data(), config.find(("repos", index, "rev")))
    return _valid(text, path)


def frozen_tag(text: str, path: str, index: int) -> str | None:
    start = _comment_start(Document(text, path), index)
    comment = None if start is None else _FROZEN.match(text, start)
    return comment[1] if comment else None


def set_custom_hooks(text: str, path: str, value: str | None) -> str:
    if parse_config(text, path).custom_hooks == value:
        return text
    config = Document(text, path)
    if value is None:
        return config.remove((), "custom_hooks")
    return _valid(config.put((), "custom_hooks", value), path)


def add_source(text: str, path: str, source: dict[str, Any]) -> str:
    """Add an item, given with the config's own keys, to the end of `repos`."""
    return _valid(Document(text, path).append((), "repos", source), path)


def add_use(text: str, path: str, index: int, use: dict[str, Any]) -> str:
    """Add a hook to a source. If it is there as a comment, that line comes to life."""
    config = Document(text, path)
    changed = _uncommented(config, index, use) or config.append(("repos", index), "hooks", use)
    return _valid(changed, path)


def set_enabled(text: str, path: str, index: int, position: int, enabled: bool) -> str:
    """Turning a hook off and on again gives back the same text."""
    uses = parse_config(text, path).sources[index].hooks or []
    if uses[position].enabled == enabled:
        return text
    config = Document(text, path)
    route = ("repos", index, "hooks", position)
    if enabled and "<<" not in config.find(route).written:
        return config.remove(route, "enabled")
    return config.put(route, "enabled", enabled)


def _valid(text: str, path: str) -> str:
    parse_config(text, path)
    return text


def _comment_start(config: Document, index: int) -> int | None:
    """Where a comment about a source's rev goes. None if the line goes on with other values."""
    source = config.find(("repos", index))
    if "rev" not in source.written or source.get("rev").style in ("|", ">"):
        return None
    end: int = source.get("rev").end
    if source.flow and config.line_end(end) >= source.end:
        end = source.end  # a whole item on one line takes its comment after the brace
        if config.line_end(source.start) < end or source.is_alias:
            return None
        others = [item for item in config.find(("repos",)).items if item.end <= source.start]
        if others and config.line_end(others[-1].end) >= end and config.find(("repos",)).flow:
            return None
    rest = _ONLY_A_COMMENT.fullmatch(config.text, end, config.line_end(end))
    return rest.end(1) if rest else None


def _uncommented(config: Document, index: int, use: dict[str, Any]) -> str | None:
    """The text with `# - id: NAME` uncommented, if that adds this use and nothing else."""
    line = rf"(?m)^ *(# ?) *- id: {re.escape(use['id'])}(?=\s|$)"
    for comment in re.finditer(line, config.text):
        changed = config.splice(*comment.span(1), "")
        expected = config.data()
        source = dig(expected, ("repos", index))
        above = [item for item in _uses(config, index) if item.start < comment.start()]
        source["hooks"] = source["hooks"] or []
        source["hooks"].insert(len(above), use)
        if config.reads_as(changed, expected):
            return changed
    return None


def _uses(config: Document, index: int) -> list[Any]:
    return getattr(config.find(("repos", index, "hooks")), "items", [])
