"""Posting records with OpenTelemetry's exporter, and checking that they were really taken."""

import logging
from typing import Any

import requests
from google.protobuf.message import DecodeError
from opentelemetry.exporter.otlp.proto.http.log_exporter import OTLPLogExporter
from opentelemetry.proto.collector.logs.v1.logs_service_pb2 import ExportLogsServiceResponse

from hookfw.base.errors import HookfwError
from hookfw.base.json_types import LogRecord
from hookfw.base.text import one_line
from hookfw.export.otel_records import otel_record, this_machine
from hookfw.store.addresses import without_secrets

_KEPT = "The records are kept, and the next export sends them."


class PartlyRejected(HookfwError):
    """The collector took a batch but for some of its records, and does not say which."""


class Collector:
    def __init__(self, url: str) -> None:
        # The library's own messages quote URLs and malformed headers, secrets and all.
        logging.getLogger("opentelemetry").setLevel(logging.CRITICAL)
        self.address = without_secrets(url)
        self.taken = 0
        self._resource = this_machine()
        self._session = _WatchedSession()
        self._exporter = OTLPLogExporter(url, session=self._session)

    def send(self, records: list[LogRecord]) -> None:
        """Raises HookfwError unless the collector took every record."""
        self._session.outcome = None
        self._exporter.export([otel_record(record, self._resource) for record in records])
        rejected, reason = self._rejections(self._session.outcome)
        self.taken += max(len(records) - rejected, 0)
        message = f"{self.address} rejected {rejected} of {len(records)} records. {reason}".strip()
        if rejected >= len(records):
            raise HookfwError(message, hint=_KEPT)
        if rejected:
            raise PartlyRejected(message, hint="They are not sent again. `hookfw log` has them.")

    def _rejections(self, outcome: requests.Response | Exception | None) -> tuple[int, str]:
        if not isinstance(outcome, requests.Response):
            cause = f" ({type(outcome).__name__})" if outcome else ""
            raise HookfwError(f"No answer from {self.address}{cause}.", hint=_KEPT)
        if outcome.status_code >= 300:
            message = f"{self.address} answered with status {outcome.status_code}."
            raise HookfwError(message, hint=_KEPT)
        if "html" in outcome.headers.get("Content-Type", "") and outcome.content:
            raise HookfwError(f"{self.address} answered with a web page.", hint=_KEPT)
        try:
            partial = ExportLogsServiceResponse.FromString(outcome.content).partial_success
        except DecodeError:
            return 0, ""  # some collectors answer in JSON
        return partial.rejected_log_records, one_line(partial.error_message)


class _WatchedSession(requests.Session):
    """Keeps the last outcome. The exporter takes a redirect or a rejection for success."""

    outcome: requests.Response | Exception | None = None

    def send(self, request: requests.PreparedRequest, **options: Any) -> requests.Response:
        try:
            self.outcome = response = super().send(request, **options)
        except Exception as error:
            self.outcome = error
            raise
        return response
