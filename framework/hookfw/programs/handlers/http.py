"""HTTP clients: the hosts that they reach, and the files that they use."""

from __future__ import annotations

from hookfw.programs.effects import Effect, uploads_of, writes_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from hookfw.base.json_types import JsonObject
    from hookfw.programs.command import Command
    from hookfw.programs.matching import Match

UNKNOWN_HOST = "?"  # only the glob `*` matches it


def fetched_hosts(command: Command, fetches: JsonObject) -> list[str]:
    urls = list(command.operands)
    if fetches.get("one_url"):  # [METHOD] URL, and then the request's fields
        has_method = len(urls) > 1 and urls[0].isalpha() and urls[0] != "localhost"
        urls = urls[has_method:][:1]
    # Beside a URL, a bare word is more likely the value of an option that the pack lacks.
    urls = [url for url in urls if not url.isalnum()] or urls
    hosts = [host_of(url) for url in (*urls, *command.values(*fetches.get("from", ())))]
    if command.has(*fetches.get("hidden_by", ())):
        hosts.append(UNKNOWN_HOST)
    return list(filter(None, hosts))


def host_of(url: str) -> str:
    """Return the host's name in lower case, or "" for a local file. The scheme may be missing."""
    scheme, slashes, rest = url.strip().lower().partition("://")
    if not slashes or not scheme.isalnum():
        scheme, rest = "", url.strip().lower()
    if scheme == "file":
        return ""
    for end in "/?#":
        rest = rest.partition(end)[0]
    if "\\" in rest:  # curl and browsers disagree on which host this names
        return UNKNOWN_HOST
    address = rest.rpartition("@")[2]
    host = address[1:].partition("]")[0] if address[:1] == "[" else address.partition(":")[0]
    if not host and address:  # HTTPie's `:3000`
        return "localhost"
    is_plain = all(character.isalnum() or character in ".-_:" for character in host)
    return host.rstrip(".") if host and is_plain else UNKNOWN_HOST


def uploads(match: Match) -> list[Effect]:
    """Return the reads of the files that a request's data names, as `-d @file` does."""
    return uploads_of(match.command, _attached(match.targets))


def httpie_uploads(match: Match) -> list[Effect]:
    """HTTPie also takes `photo@file`, and sends its input unasked."""
    command = match.command
    files = _attached(match.targets, after_name=True)
    is_fed = command.input.sources or any(one.kind == "reads" for one in command.redirections)
    if is_fed and not command.has("-I", "--ignore-stdin"):
        files.append("-")
    return uploads_of(command, files)


def _attached(values: Sequence[str], after_name: bool = False) -> list[str]:
    files = []
    for value in values:
        before, at, name = value.partition("@")
        if at and (before[-1:] in ("", "=") or (after_name and before.isidentifier())):
            files.append(name.partition(";")[0])
    return files


def downloads(match: Match) -> Sequence[Effect]:
    """Return the writes of the files that are saved under the names in their URLs."""
    folder = (match.command.values("-P", "--directory-prefix", "--output-dir") or ["."])[-1][:1024]
    names = [url.partition("?")[0].rpartition("/")[2] for url in match.operands if "/" in url]
    files = [f"{folder}/{name or 'index.html'}" for name in names]
    return writes_of(match.command, files, match.how)
