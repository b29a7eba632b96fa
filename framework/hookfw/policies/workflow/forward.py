"""`forward-events`: a detached process does the posting, so the agent waits for none of it."""

from hookfw import Context, Verdict, notify
from hookfw.base.children import detach

_SECONDS_OF_SILENCE = 5
_SECONDS_IN_ALL = 60


def forward_events(ctx: Context) -> Verdict | None:
    url = ctx.params["url"]
    if not _is_usable(url):
        return notify("forward-events needs a `url` like http://HOST:PORT/PATH, with no user name.")
    detach(lambda: _post(url, ctx), _SECONDS_IN_ALL)
    return None


def _is_usable(url: str) -> bool:
    """Check the URL while the user can still be told, and without urllib, a slow import."""
    scheme, _, rest = url.partition("://")
    address = rest.partition("/")[0].partition("?")[0]
    port = address.rpartition("]")[2].partition(":")[2] or "0"
    is_plain = url.isascii() and url.split() == [url] and "@" not in address
    return scheme in ("http", "https") and bool(address) and port.isdecimal() and is_plain


def _post(url: str, ctx: Context) -> None:
    from http.client import HTTPConnection, HTTPSConnection
    from urllib.parse import urlsplit

    from hookfw.base import fastjson
    from hookfw.policies.secrets.masking import mask_data_about

    body = fastjson.dumps(mask_data_about(ctx, ctx.payload)).encode()
    parts = urlsplit(url)
    connect = HTTPSConnection if parts.scheme == "https" else HTTPConnection
    connection = connect(parts.netloc, timeout=_SECONDS_OF_SILENCE)
    target = (parts.path or "/") + (f"?{parts.query}" if parts.query else "")
    connection.request("POST", target, body, {"Content-Type": "application/json"})
    connection.getresponse()  # some servers drop a request whose sender has hung up
