"""Keeping the credentials in a source's URL out of locks and messages."""

import re

# Over HTTP the user name is often the token. Elsewhere (`ssh://git@host`) it is only a name.
_HTTP_USER = re.compile(r"(?i)(https?://)[^/\s]*@")
_PASSWORD = re.compile(r"(://[^/\s:@]*):[^/\s]*@")


def public_url(repo: str) -> str:
    """A URL, or any text that holds URLs, without their credentials."""
    return _PASSWORD.sub(r"\1@", _HTTP_USER.sub(r"\1", repo))
