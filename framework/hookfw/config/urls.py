"""Keeping the credentials in a source's URL out of locks and messages."""

import re

from hookfw.policies.secrets.placeholders import is_random

# Over HTTP the user name is often the token. Elsewhere (`ssh://git@host`) it is only a name.
_HTTP_USER = re.compile(r"(?i)(https?://)[^/\s]*@")
_PASSWORD = re.compile(r"(://[^/\s:@]*):[^/\s]*@")
_QUERY = re.compile(r"(://[^\s?'\"`]{0,2000})\?([^\s'\"`#]*)")
_SECRET_PARAMETER = re.compile(r"(?i)[^=]*(?:token|secret|pass|pwd|key|auth|sig|credential|jwt)")


def public_url(repo: str) -> str:
    """A URL, or any text that holds URLs, without their credentials."""
    return _QUERY.sub(_public_query, _PASSWORD.sub(r"\1@", _HTTP_USER.sub(r"\1", repo)))


def _public_query(url: re.Match[str]) -> str:
    kept = [
        parameter
        for parameter in url[2].split("&")
        if not (_SECRET_PARAMETER.match(parameter) or is_random(parameter.partition("=")[2]))
    ]
    return f"{url[1]}?{'&'.join(kept)}" if kept else url[1]
