"""`language: http`. It runs as a child that turns the response into a program's output."""

import os
import re
import urllib.request
from base64 import b64encode
from urllib.error import HTTPError
from urllib.parse import unquote_to_bytes, urlsplit

from hookfw.base import fastjson
from hookfw.model.failures import HookFailure
from hookfw.model.hook import Hook


class _NoRedirect(urllib.request.HTTPRedirectHandler):
    """urllib would follow with a GET, and the verdict would be on no event at all."""

    def redirect_request(self, *_: object, **__: object) -> None:
        return None


def post(hook: Hook) -> None:
    url = hook.handler.get("url", hook.entry)
    parts, headers = urlsplit(url), _headers(hook)
    login, _, address = parts.netloc.rpartition("@")
    if login:  # urllib would take it for part of the host, and quote it in its error
        headers["Authorization"] = f"Basic {b64encode(unquote_to_bytes(login)).decode()}"
    url = parts._replace(netloc=address).geturl()
    request = urllib.request.Request(url, os.fdopen(0, "rb").read(), headers)
    local = parts.hostname in ("localhost", "127.0.0.1", "::1")
    opener = urllib.request.build_opener(
        _NoRedirect, urllib.request.ProxyHandler({} if local else None)
    )
    try:
        with opener.open(request) as response:
            body = response.read().decode("utf-8-sig", "replace").strip()
    except HTTPError as error:
        raise HookFailure(f"{address} answered with status {error.code}") from None
    except OSError as error:
        raise HookFailure(f"no answer from {address}: {getattr(error, 'reason', error)}") from None
    try:
        if body and not isinstance(fastjson.loads(body), dict):
            raise ValueError
    except ValueError:
        raise HookFailure("the response is not a JSON object") from None
    print(body)


def _headers(hook: Hook) -> dict[str, str]:
    allowed = hook.handler.get("allowedEnvVars", ())

    def variable(match: re.Match[str]) -> str:
        name = match[1] or match[2]
        return os.environ.get(name, "") if name in allowed else ""

    given = hook.handler.get("headers", {})
    expanded = {key: re.sub(r"\$\{(\w+)\}|\$(\w+)", variable, text) for key, text in given.items()}
    return {"Content-Type": "application/json", **expanded}
