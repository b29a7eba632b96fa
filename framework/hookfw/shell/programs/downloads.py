"""The hosts that a command fetches from."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hookfw.shell.command import Command

UNKNOWN_HOST = "?"  # only the glob `*` matches it

# For each program: the options whose value is also a URL, and those that hide where it goes.
_HTTPIE = ("--proxy", "")
_WGET = ("", "-i --input-file")
DOWNLOADERS = {
    "curl": ("--url -x --proxy", "-K --config --connect-to --resolve"),
    "aria2c": _WGET,
    "wget": _WGET,
    "wget2": _WGET,
    "fetch": ("", ""),
    "http": _HTTPIE,
    "https": _HTTPIE,
    "xh": _HTTPIE,
}


def fetched_hosts(command: Command) -> list[str]:
    if command.program not in DOWNLOADERS:
        return []
    naming, hiding = DOWNLOADERS[command.program]
    urls = list(command.operands)
    if DOWNLOADERS[command.program] is _HTTPIE:  # [METHOD] URL, and then the request's fields
        has_method = len(urls) > 1 and urls[0].isalpha() and urls[0] != "localhost"
        urls = urls[has_method:][:1]
    # Beside a URL, a bare word is more likely the value of an option that the table lacks.
    urls = [url for url in urls if not url.isalnum()] or urls
    hosts = [host_of(url) for url in (*urls, *command.values(*naming.split()))]
    return [*filter(None, hosts), *[UNKNOWN_HOST] * command.has(*hiding.split())]


def host_of(url: str) -> str:
    """The host's name in lower case, or "" for a local file. The scheme may be missing."""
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
