"""What the name of a setting says about its value."""

from hookfw.policies.secrets.finding import scan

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
    "continuation cursor sync idempotency cache csrf xsrf gpg"
)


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
