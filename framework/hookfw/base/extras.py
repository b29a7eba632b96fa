"""Whether the packages of the `otel` extra are installed. Asking runs none of their code."""

from importlib.util import find_spec

OTEL_MISSING = "`hookfw export` needs the OpenTelemetry packages."
OTEL_HINT = "Install hookfw with its `otel` extra: `pip install '.[otel]'` in a clone."


def has_otel() -> bool:
    try:
        return all(map(find_spec, ("opentelemetry.sdk", "opentelemetry.exporter.otlp.proto.http")))
    except ImportError:
        return False
