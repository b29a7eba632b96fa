"""Sending the decision log to an OpenTelemetry collector. It needs the `otel` extra."""
