"""Values given to a name such as `api_key` or `PASSWORD`, in code, configs and commands."""

from __future__ import annotations

from hookfw.policies.secrets import placeholders
from hookfw.policies.secrets.finding import Finding, occurs, scan

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

_KEYWORDS = ("secret", "token", "pass", "pwd", "key", "credential", "auth")
_NAME_CHARACTERS = "abcdefghijklmnopqrstuvwxyz0123456789_-"
_ASSIGNMENT = (
    r"(?P<name>(?:secret|token|pass|pwd|key|credential|auth)[\w-]{0,40}+)"
    r"(?:\\?[\"'`]\]?)?"
    r"(?::[ \t]*+[\w&\[\]|.' ]{1,30}+(?==)| string(?= =)|\[\d*\])?"  # a declared type
    r"(?:[ \t]{0,40}+(?::=|=>|\?=|[=:](?!=)|>(?=\w))"
    r"|,?\s{1,40}+\"?value\"?:"  # a `name` and `value` pair, as in Kubernetes
    r"|(?:(?<=[\"'])(?:,| value=)|\)? ?(?:\|\||\?\?|or))(?= ?[\"'])"  # `getenv("KEY", "...")`
    r"|(?P<directive>[ \t])(?=[ \t]{0,40}+(?:\"|[\w+/-]{10,200}+(?!\S))))"
    r"[ \t]{0,40}+(?:\(?\n[ \t]{1,40}+(?=[\"']))?"
    r"(?:(?=[bru@]?(?P<quote>\\?[\"'`])(?:bearer |basic |token )?"  # may hold more assignments
    r"(?!(?P=quote))(?P<quoted>[^\n]+?)(?P=quote))"
    r"|(?![\w.]{0,20}env\.)(?:bearer |basic |token )?(?P<bare>[^\s\"'`,;&<\\]++))"
)
# These set a name with no sign between it and the value.
_DIRECTIVES = ("#define ", "env ", "setenv ")
_PASSWORD_ENDINGS = ("password", "passwd", "passphrase", "pwd")
_SECRET_ENDINGS = ("secret", "token", "apikey", "accesskey", "secretkey", "privatekey", "authkey")
_SECRET_WORDS = ("credential", "credentials", "auth", "authorization")
_KINDS_OF_SECRET_KEY = (
    "api access secret private signing sign encryption encrypt master auth app application client "
    "license service account subscription admin session hmac aes jwt shared consumer webhook crypto"
)
# After the telling word, these say that the value is about the secret, and is not the secret.
_ABOUT = (
    "hash hashed digest sha sha1 sha256 md5 checksum fingerprint id ids name names url uri path "
    "file dir type field header prefix suffix pattern regex re format label length len size count "
    "chars characters alphabet charset address addr arn ref version endpoint env var salt policy"
)
# Anywhere in the name, these say that the value is not confidential.
_NOT_SECRET = (
    "public pub publishable site hashed encrypted example sample dummy fake mock invalid page next "
    "continuation cursor sync idempotency cache csrf xsrf"
)
_NOT_A_SECRET_VALUE = (
    r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\Z"  # a UUID
    r"|\$(?:2[abxy]?|argon2\w*|scrypt|pbkdf2[\w-]*|apr1|[156y])\$|pbkdf2[_:]|\{\w+\}"  # hashes
    r"|(?:sha\d+|md5)[-:$=]|0x[0-9a-f]{40}\Z|pk_(?:live|test)_|enc[\[(]|arn:|aws4-|[a-z][a-z+]*://"
    r"|[~.]{0,2}/[\w.-]+/.*\.\w+\Z|.*\.(?:json|pem|key|txt|ya?ml)\Z"  # a path
    r"|.*(?:\\[dswx]|\[a-z|a-za-z|\(\?|\{\w*\})"  # a regex or a format string
)


def random_values(text: str, folded: str) -> Iterator[Finding]:
    """Values that both the name and the entropy mark as credentials."""
    for name, start, end, quoted in _assignments(text, folded):
        value = text[start:end]
        if len(value) < 10 or " " in value or not (quoted or _is_literal(value)):
            continue
        kind = kind_of(name)
        if kind and _is_long_enough(kind, value) and _is_credential(value):
            yield Finding(start, end, f"random value for `{name[-60:]}`")


def all_values(text: str, folded: str) -> Iterator[Finding]:
    """Whatever is given to a secret's name, however weak: for text that is kept or sent on."""
    for name, start, end, quoted in _assignments(text, folded):
        value = text[start:end]
        is_prose = (
            not quoted and text.endswith(": ", 0, start) and value.isalpha() and value.islower()
        )
        if is_sensitive(name, value) and not (is_prose and _is_phrase(text, end)):
            yield Finding(start, end, "secret")


def _is_phrase(text: str, end: int) -> bool:
    """Whether more words follow, as in "auth: handle expiry"."""
    return text[end : end + 1] == " " and text[end + 1 : end + 2].isalpha()


def is_sensitive(name: str, value: str) -> bool:
    if name in ("PWD", "OLDPWD") or placeholders.is_fill_in(value):
        return False
    kind = kind_of(name) if any(keyword in name.lower() for keyword in _KEYWORDS) else None
    if kind == "key":
        return len(value) >= 16 and placeholders.is_random(value)
    return kind is not None and value.lower() not in ("true", "false", "none", "null")


def _assignments(text: str, folded: str) -> Iterator[tuple[str, int, int, bool]]:
    """Each name, where its value starts and ends, and whether the value is in quotes."""

    def promising(start: int) -> bool:
        if folded.startswith("author", start) and not folded.startswith("authorization", start):
            return False
        if folded.endswith(_DIRECTIVES, 0, _name_start(folded, start)):
            return True
        after = folded[start : start + 100].lstrip(_NAME_CHARACTERS)
        signs = ("=", ":", "?=", "??", "||", ">", "[", "string =", "value:")
        return after.lstrip("\\\"'`] \t\r\n").startswith(signs) or after.startswith(('"', "'"))

    if not any(occurs(keyword, folded, promising) for keyword in _KEYWORDS):
        return
    for match in scan(_ASSIGNMENT, folded):
        name_start = _name_start(folded, match.start())
        if match["directive"] and not folded.endswith(_DIRECTIVES, 0, name_start):
            continue
        start, end = match.span("quoted" if match["quote"] else "bare")
        yield text[name_start : match.end("name")], start, end, bool(match["quote"])


def _name_start(folded: str, keyword_start: int) -> int:
    before = folded[max(keyword_start - 60, 0) : keyword_start]
    return keyword_start - len(before) + len(before.rstrip(_NAME_CHARACTERS + "."))


def kind_of(name: str) -> str | None:
    """What a name says it holds: "password", "secret", some "key", or nothing of the kind."""
    words = [word[0].lower() for word in scan(r"[A-Z]?[a-z]+\d*|[A-Z]+\d*(?![a-z])", name)]
    words = [word if word in _ABOUT.split() else word.rstrip("0123456789") for word in words]
    if not set(words).isdisjoint(_NOT_SECRET.split()):
        return None
    for index, word in reversed(list(enumerate(words))):
        if word in _ABOUT.split():
            return None
        if word == "pass" or word.endswith(_PASSWORD_ENDINGS):
            return "password"
        if word in _SECRET_WORDS or word.endswith(_SECRET_ENDINGS):
            return "secret"
        if word == "key":
            return "secret" if index and words[index - 1] in _KINDS_OF_SECRET_KEY.split() else "key"
    return None


def _is_literal(bare: str) -> bool:
    """Whether an unquoted value is a setting's text, and not an expression."""
    in_parts = "." in bare or "_" in bare or len(bare) < 16
    is_name = in_parts and bare.replace(".", "_").isidentifier() and _digits(bare) < 3
    return not is_name and not any(sign in bare for sign in ("(", ")", "[", "{", "->", "::"))


def _is_long_enough(kind: str, value: str) -> bool:
    if kind == "key":  # a bare "key" is as often a map's key, or a hash
        mixed = not value.islower() and not value.isupper() and _digits(value) > 0
        return mixed and 24 <= len(value) <= 100
    is_hex = not value.lower().strip("0123456789abcdef")
    return kind == "password" or len(value) >= (20 if is_hex else 16)


def _digits(value: str) -> int:
    return sum(map(str.isdigit, value))


def _is_credential(value: str) -> bool:
    harmless = next(scan(rf"(?i)\A(?:{_NOT_A_SECRET_VALUE})", value), None)
    return not harmless and placeholders.is_random(value)
