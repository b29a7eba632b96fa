"""Which URL the records go to."""

import os
from urllib.parse import urlsplit

from hookfw.base.errors import HookfwError

_LOGS_PATH = "/v1/logs"
_EXAMPLE = "Give `--endpoint http://HOST:4318`, or set OTEL_EXPORTER_OTLP_ENDPOINT."


def logs_url(endpoint: str | None) -> str:
    """From the option, or else the standard variables. There is no default."""
    if not endpoint and (_setting("LOGS_PROTOCOL") or _setting("PROTOCOL")) == "grpc":
        message = "The OTEL_EXPORTER_OTLP variables are set up for gRPC, and hookfw sends HTTP."
        raise HookfwError(message, hint="Give `--endpoint http://HOST:4318`.")
    exact = "" if endpoint else _setting("LOGS_ENDPOINT")
    url = endpoint or exact or _setting("ENDPOINT")
    if not url:
        raise HookfwError("There is no collector to send to.", hint=_EXAMPLE)
    if not _is_http(url):
        raise HookfwError("The endpoint is not an http or https URL.", hint=_EXAMPLE)
    parts = urlsplit(url)
    path = parts.path.rstrip("/").removesuffix(_LOGS_PATH) + _LOGS_PATH
    return exact or parts._replace(path=path).geturl()


def _setting(name: str) -> str:
    return os.environ.get(f"OTEL_EXPORTER_OTLP_{name}", "").strip()


def _is_http(url: str) -> bool:
    try:
        parts = urlsplit(url)
        return parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        return False
