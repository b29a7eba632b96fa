"""Passwords in connection strings, and cloud keys that only their setting's name gives away."""

from __future__ import annotations

from hookfw.policies.secrets import placeholders
from hookfw.policies.secrets.finding import Finding, occurs, scan

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

_LABEL = "connection-string password"
_URL = (
    r"://(?P<user>[^\s:/\"'`<>\[\\]{0,128}+):"
    r"(?P<secret>[^\s/\"'`\\]{1,256}|(?!\d+/)[\w+/=]{16,256})@(?P<host>[\w.${\[<%-]{1,256})"
)
# `Server=db;Password=...`, `jdbc:...?password=...` and `host=db password=...`.
_KEYWORD = r"(?:password|pwd)=(?P<secret>[^\s;&\"'`\\]{1,256}+)"
_KEYWORD_NEIGHBOURS = ("server=", "host=", "data source=", "dbname=", "database=", "uid=", "jdbc:")
_SEPARATOR = r"""[\\"' \t]{0,8}(?:=>|[=:]|[ \t])[\\"' \t]{0,8}"""
# A label, what the setting's name ends in, and a regex for the value in lower case.
_NAMED_KEYS = (
    ("AWS secret key", "secret_access_key secretaccesskey aws_secret_key", r"[a-z0-9/+]{40}"),
    ("AWS session token", "aws_session_token sessiontoken", r"[a-z0-9/+=]{100,}+"),
    ("Azure key", "accountkey sharedaccesskey", r"[a-z0-9/+]{40,}+={0,2}"),
    ("Twilio token", "twilio_auth_token", r"[a-f0-9]{32}"),
    ("Datadog key", "dd_api_key datadog_api_key dd_app_key", r"[a-f0-9]{32,40}"),
    ("Mailgun key", "mailgun_api_key", r"(?:key-)?[a-f0-9-]{32,50}"),
    ("npm token", ":_authtoken", r"[\w+/=-]{30,}+"),
)
_BY_NAME = [(name, label, value) for label, names, value in _NAMED_KEYS for name in names.split()]
_NAMES_FOR_A_PASSWORD = ("password", "pass", "passwd", "pwd", "pw", "token", "x-oauth-basic")


def find(text: str, folded: str) -> Iterator[Finding]:
    yield from _in_urls(text)
    if "password=" in folded or "pwd=" in folded:
        yield from _after_keywords(text, folded)
    for name, label, value in _BY_NAME:
        if name in folded:
            yield from _named(text, folded, label, f"{name}{_SEPARATOR}({value})(?![\\w/+])")


def _in_urls(text: str) -> Iterator[Finding]:
    def promising(start: int) -> bool:
        words = text[start + 3 : start + 400].split(maxsplit=1)
        return bool(words) and "@" in words[0] and ":" in words[0].partition("/")[0]

    if "@" not in text or not occurs("://", text, promising):
        return
    for match in scan(_URL, text):
        password, host = match["secret"], match["host"]
        is_repository = "@" in match["user"] and "/" in password
        if password != match["user"] and host != "sha256" and not is_repository:
            yield from _password(text, *match.span("secret"), _is_remote(host))


def _is_remote(host: str) -> bool:
    local = host.startswith(("127.", "0.0.0.0", "host.docker")) or "example" in host
    return "." in host and not local and not host.endswith((".test", ".local", ".invalid"))


def _after_keywords(text: str, folded: str) -> Iterator[Finding]:
    def promising(start: int) -> bool:
        before = folded[max(start - 200, 0) : start].rpartition("\n")[2]
        line = before + folded[start : start + 200].partition("\n")[0]
        is_argument = before.endswith(", ") or not before.strip()
        joined = before.endswith((";", "&", "?", " ", ",")) and not is_argument
        return joined and any(neighbour in line for neighbour in _KEYWORD_NEIGHBOURS)

    if occurs("password=", folded, promising) or occurs("pwd=", folded, promising):
        for match in scan(_KEYWORD, folded):
            if promising(match.start()) and not match["secret"].endswith((",", ")")):
                yield from _password(text, *match.span("secret"), remote=False)


def _password(text: str, start: int, end: int, remote: bool) -> Iterator[Finding]:
    password = text[start:end]
    if password.lower() in _NAMES_FOR_A_PASSWORD or placeholders.is_fill_in(password):
        return
    plain = password.replace("_", "").replace("-", "").isalpha() or password.isdigit()
    is_random, is_stock = placeholders.is_random(password), placeholders.is_stock_password(password)
    finding = Finding(start, end, _LABEL, not is_random and (is_stock or plain or not remote))
    is_simple = plain or (password.islower() and password.replace("-", "_").isidentifier())
    finding.sample = is_stock or (not is_random and is_simple and not remote)
    yield finding


def _named(text: str, folded: str, label: str, pattern: str) -> Iterator[Finding]:
    for match in scan(pattern, folded):
        key = text[match.start(1) : match.end(1)]
        if not placeholders.is_fill_in(key) and not placeholders.is_wordy(key):
            yield Finding(*match.span(1), label, placeholders.is_sample(key))
