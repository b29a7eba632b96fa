"""A decision log record as an OpenTelemetry log record."""

import getpass
import socket
from contextlib import suppress

from opentelemetry import logs
from opentelemetry.sdk.logs import ReadableLogRecord
from opentelemetry.sdk.resources import Resource
from opentelemetry.sdk.util.instrumentation import InstrumentationScope

from hookfw.base.json_types import LogRecord
from hookfw.base.version import VERSION
from hookfw.decisions.log import time_of
from hookfw.policies.secrets.detector import map_text

# The fields for which OpenTelemetry has a name. Any other goes as `hookfw.FIELD`.
STANDARD_NAMES = {
    "id": "log.record.uid",
    "host": "gen_ai.agent.name",
    "session": "session.id",
    "origin": "vcs.repository.url.full",
    "cwd": "process.working_directory",
    "tool": "gen_ai.tool.name",
    "tool_use_id": "gen_ai.tool.call.id",
    "hook": "security_rule.name",
    "source": "security_rule.ruleset.name",
    "rev": "security_rule.version",
}
_SEVERITIES = {"error": "ERROR", "deny": "WARN", "ask": "WARN", "halt": "WARN"}
_SCOPE = InstrumentationScope("hookfw", VERSION)


def this_machine() -> Resource:
    """Who is sending. OTEL_RESOURCE_ATTRIBUTES adds to it, and may rename the host or the user."""
    names = {"host.name": socket.gethostname()}
    with suppress(KeyError, OSError):  # a container's user may have no account
        names["user.name"] = getpass.getuser()
    service = Resource.create({"service.name": "hookfw", "service.version": VERSION})
    return Resource(names).merge(service)


def otel_record(record: LogRecord, resource: Resource) -> ReadableLogRecord:
    # Protobuf refuses the lone surrogates that stand for a file name's odd bytes.
    fields = map_text(record, lambda _, text: text.encode(errors="backslashreplace").decode())
    nanoseconds = round((time_of(record) or 0) * 1e3) * 10**6
    verdict = str(fields.get("verdict"))
    severity = _SEVERITIES.get(verdict, "INFO")
    converted = logs.LogRecord(
        timestamp=nanoseconds if 0 < nanoseconds < 2**64 else None,
        event_name="hookfw.session" if verdict == "session" else "hookfw.decision",
        severity_text=severity,
        severity_number=logs.SeverityNumber[severity],
        body=str(fields.pop("message", "")),
        attributes={
            STANDARD_NAMES.get(name) or f"hookfw.{name}": value
            for name, value in fields.items()
            if name != "time" and value != ""
        },
    )
    return ReadableLogRecord(converted, resource, _SCOPE)
