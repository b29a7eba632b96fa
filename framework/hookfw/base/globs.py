"""Matching names and paths without `fnmatch`, which imports `re`."""

from __future__ import annotations

import os

from hookfw.base.letter_case import ignores_case, stored_path

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Collection, Iterable, Iterator, Sequence

_real_paths: dict[str, str] = {}


def matches(pattern: str, text: str) -> bool:
    """Whether `text` fits `*`, `?` and `[...]`, case and all. `*` also crosses `/`."""
    if "[" in pattern or "?" in pattern:
        return sequence_matches(_pieces(pattern), text, "*", _piece_matches)
    first, *middle = pattern.split("*")
    if not middle:
        return pattern == text
    last = middle.pop()
    position, end = len(first), len(text) - len(last)
    if position > end or not text.startswith(first) or not text.endswith(last):
        return False
    for piece in middle:
        position = text.find(piece, position, end)
        if position < 0:
            return False
        position += len(piece)
    return True


def is_within(path: str, folder: str) -> bool:
    return path == folder or path.startswith(folder.rstrip("/") + "/")


def encodable(text: str) -> str:
    """Return text that the system can take. An agent turns half a surrogate pair into U+FFFD."""
    if text.isascii():
        return text
    try:
        os.fsencode(text)
    except UnicodeEncodeError:
        return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return text


def real_path(path: str) -> str:
    """Return the path as a call's paths have it: links resolved, and names as the disk spells them.

    It is for the few paths that guards ask about again and again, such as the project.
    """
    if path not in _real_paths:
        _real_paths[path] = stored_path(os.path.realpath(encodable(path)))
    return _real_paths[path]


def may_fit(pattern: str, texts: Iterable[str]) -> list[str]:
    """Return the texts that hold each plain piece of a glob, in any case. It is a quick sieve."""
    kept = list(texts)
    for piece in _plain_pieces(pattern.lower()):
        kept = [text for text in kept if piece in text.lower()]
    return kept


def paths_that_match(pattern: str, paths: Collection[str], root: str) -> Iterator[str]:
    """Yield the paths that match a pattern, more quickly than `path_matches` on each."""
    whole = os.path.expanduser(pattern)
    if ".." not in whole:
        forms = {whole, real_path(whole)} if whole.startswith("/") else {whole}
        paths = [path for form in forms for path in may_fit(form, paths)]
    return (path for path in paths if path_matches(pattern, path, root))


def _plain_pieces(pattern: str) -> list[str]:
    plain = pattern.partition("[")[0].replace("?", "/").replace("*", "/")
    return sorted(set(plain.split("/")) - {"", "."}, key=len, reverse=True)


def path_matches(pattern: str, path: str, root: str) -> bool:
    """Match an absolute path much as .gitignore would from `root`.

    `*` stays within a name and `**` spans folders. A pattern with no inner `/` fits a name at
    any depth. A pattern that fits a folder fits all below it. `/` and `~` start absolute ones,
    which also fit through a linked folder, as `/tmp` is on macOS. Case counts unless the path's
    disk ignores it.
    """
    whole_path = path
    pattern = os.path.expanduser(pattern)
    names = [name for name in pattern.split("/") if name not in ("", ".")]
    inside = root.rstrip("/") + "/"
    if not pattern.startswith("/"):
        if "/" not in pattern.rstrip("/") or names[:1] == ["**"]:
            names.insert(0, "**")
            path = path.removeprefix(inside)
        elif names[:1] == [".."]:
            return path_matches(os.path.normpath(inside + pattern), path, root)
        elif path.startswith(inside):
            path = path.removeprefix(inside)
        else:
            return False
    elif (real := real_path(pattern)) != pattern and path_matches(real, path, root):
        return True
    pattern, path = "/".join([*names, "**"]), path.strip("/")
    if _names_match(pattern, path):
        return True
    has_capitals = not (pattern + path).islower()
    if has_capitals and _names_match(pattern.lower(), path.lower()):
        return ignores_case(os.path.dirname(whole_path))
    return False


def _names_match(pattern: str, path: str) -> bool:
    return sequence_matches(pattern.split("/"), path.split("/"), "**", matches)


def any_matches(patterns: Iterable[str], names: Collection[str]) -> bool:
    return any(matches(pattern, name) for pattern in patterns for name in names)


def sequence_matches(
    pattern: Sequence[str], items: Sequence[str], star: str, fits: Callable[[str, str], bool]
) -> bool:
    """Match item by item, where `star` stands for any run of items."""
    wanted = seen = 0
    resume = None  # only the latest star needs another try, which keeps this from blowing up
    while seen < len(items):
        if wanted < len(pattern) and pattern[wanted] == star:
            wanted += 1
            resume = (wanted, seen + 1)
        elif wanted < len(pattern) and fits(pattern[wanted], items[seen]):
            wanted, seen = wanted + 1, seen + 1
        elif resume:
            wanted, seen = resume
            resume = (wanted, seen + 1)
        else:
            return False
    return all(piece == star for piece in pattern[wanted:])


def _pieces(pattern: str) -> list[str]:
    """Return one piece for each character or `[...]` set."""
    pieces = []
    start = 0
    while start < len(pattern):
        end = start
        if pattern[start] == "[":
            first_member = start + 2 if pattern[start + 1 : start + 2] == "!" else start + 1
            end = max(pattern.find("]", first_member + 1), start)
        pieces.append(pattern[start : end + 1])
        start = end + 1
    return pieces


def _piece_matches(piece: str, character: str) -> bool:
    if len(piece) == 1:
        return piece in ("?", character)
    negated = piece[1] == "!"
    members = piece[1 + negated : -1]
    while members:
        width = 3 if len(members) > 2 and members[1] == "-" else 1
        if members[0] <= character <= members[width - 1]:
            return not negated
        members = members[width:]
    return negated
