"""Check a source's URL and rev before git sees them, and keep a URL's secrets out of messages."""

import os
import re

from hookfw.base.errors import HookfwError
from hookfw.base.text import one_line

SCHEMES = ("https", "http", "ssh", "git+ssh", "ssh+git", "git", "file")
TRANSPORT = re.compile(r"([A-Za-z][A-Za-z0-9+.-]*)(://|::)")
SCP_STYLE = re.compile(r"[^/]+:")
# What git would read as an option, a refspec or an expression rather than as one name.
NOT_A_NAME = re.compile(r"^[-+/.]|[\x00-\x20\x7f:*?\[\\^~]|\.\.|@\{|//|[/.]$|^$")
URL_CREDENTIALS = re.compile(r"(?<=://)[^/\s]*@")
URL_QUERY = re.compile(r"(://[^\s?]*)\?[^\s']*")


def locate(repo: str, base: str) -> str:
    """What to give git for `repo`: a URL as it is, or an absolute path."""
    if not repo or repo.startswith("-") or not repo.isprintable():
        raise HookfwError(f"`{without_secrets(repo)}` is not a git URL or a path.")
    if transport := TRANSPORT.match(repo):
        if transport[1] not in SCHEMES or transport[2] == "::":
            hint = "Use an https, ssh, git or file URL, or a path."
            raise HookfwError(f"hookfw does not fetch `{transport[0]}` URLs.", hint=hint)
        return repo
    if SCP_STYLE.match(repo):
        return repo
    return os.path.abspath(os.path.join(base, os.path.expanduser(repo)))


def check_rev(rev: str) -> None:
    if NOT_A_NAME.search(rev):
        raise HookfwError(f"The rev `{rev}` is not the name of a tag, a branch or a commit.")


def looks_like_commit(rev: str) -> bool:
    """True of a short commit id too, and so of a tag such as `20240101`."""
    return re.fullmatch(r"[0-9a-fA-F]{4,64}", rev) is not None


def without_secrets(text: str) -> str:
    """Text with the user, password and query taken out of each URL in it."""
    return URL_QUERY.sub(r"\1", URL_CREDENTIALS.sub("", text))


def last_lines(text: str, count: int) -> list[str]:
    """The end of a program's output, made safe to show."""
    lines = [line for line in without_secrets(text).splitlines() if line.strip()]
    return [one_line(line) for line in lines[-count:]]
