"""`hookfw export`."""

import os
from contextlib import suppress

import click

from hookfw.base.errors import HookfwError
from hookfw.base.extras import OTEL_HINT, OTEL_MISSING
from hookfw.cli.render import output
from hookfw.export.endpoint import logs_url
from hookfw.policies.workflow.export import ONLY_CLONE


@click.command("export")
@click.option(
    "--endpoint",
    metavar="URL",
    help="The collector, such as http://HOST:4318. The default is OTEL_EXPORTER_OTLP_ENDPOINT.",
)
@click.option("-f", "--follow", is_flag=True, help="Go on sending records as they are made.")
def command(endpoint: str | None, follow: bool) -> None:
    """Send the log's new records to an OpenTelemetry collector, as OTLP over HTTP.

    The standard OTEL_EXPORTER_OTLP_* variables give headers, certificates and compression.
    """
    try:
        from hookfw.export import sending
        from hookfw.export.collector import Collector
    except ImportError:
        raise HookfwError(OTEL_MISSING, hint=OTEL_HINT) from None

    collector = Collector(logs_url(endpoint))
    try:
        if follow:
            with suppress(KeyboardInterrupt):
                output.say(f"Sending to {collector.address}  (Ctrl-C stops)")
                sending.follow(collector, output.warn)
        else:
            sending.send_new(collector, output.warn, os.environ.get(ONLY_CLONE, ""))
    finally:
        output.say(f"Sent {output.count(collector.taken, 'record')} to {collector.address}.")
