"""`forward-events`: a detached process does the posting, so the agent waits for none of it."""

from __future__ import annotations

import os

from hookfw import Context, Verdict, notify

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hookfw.base.json_types import JsonObject

_SECONDS_OF_SILENCE = 5
_SECONDS_IN_ALL = 60


def forward_events(ctx: Context) -> Verdict | None:
    url = ctx.params["url"]
    if not _is_usable(url):
        return notify("forward-events needs a `url` like http://HOST:PORT/PATH, with no user name.")
    child = os.fork()
    if child:
        os.waitpid(child, 0)
        return None
    try:
        _detach()
        _post(url, ctx.payload)
    finally:
        os._exit(0)  # whatever happened, dispatch must not go on in this process too


def _is_usable(url: str) -> bool:
    """Checked here, as the sender has nobody to tell; by hand, as urllib is slow to import."""
    scheme, _, rest = url.partition("://")
    address = rest.partition("/")[0].partition("?")[0]
    port = address.rpartition("]")[2].partition(":")[2] or "0"
    is_plain = url.isascii() and url.split() == [url] and "@" not in address
    return scheme in ("http", "https") and bool(address) and port.isdecimal() and is_plain


def _detach() -> None:
    """Let go of the host's pipes, which it waits on, and become nobody's child."""
    os.setsid()
    nowhere = os.open(os.devnull, os.O_RDWR)
    for stream in (0, 1, 2):
        os.dup2(nowhere, stream)
    os.closerange(3, 1024)
    if os.fork():
        os._exit(0)


def _post(url: str, payload: JsonObject) -> None:
    import signal
    from http.client import HTTPConnection, HTTPSConnection
    from urllib.parse import urlsplit

    from hookfw.base import fastjson
    from hookfw.policies.secrets.detector import mask_data

    signal.signal(signal.SIGALRM, signal.SIG_DFL)
    signal.alarm(_SECONDS_IN_ALL)
    body = fastjson.dumps(mask_data(payload)).encode()
    parts = urlsplit(url)
    connect = HTTPSConnection if parts.scheme == "https" else HTTPConnection
    connection = connect(parts.netloc, timeout=_SECONDS_OF_SILENCE)
    target = (parts.path or "/") + (f"?{parts.query}" if parts.query else "")
    connection.request("POST", target, body, {"Content-Type": "application/json"})
    connection.getresponse()  # some servers drop a request whose sender has hung up
