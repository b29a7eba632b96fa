"""`hookfw export` of 100,000 records, to a receiver on loopback that decodes and counts them.

No two commands are alike, one in twenty holds a secret, and one record in fifty is a session's.
"""

import json
import tempfile
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from shutil import rmtree

from measure import Case, interleave, target
from opentelemetry.proto.collector.logs.v1.logs_service_pb2 import ExportLogsServiceRequest
from workbench import ALL_GUARDS, Workbench, bash

RECORDS = 100_000
counts: list[int] = []


class Counter(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        body = self.rfile.read(int(self.headers["Content-Length"]))
        [resource] = ExportLogsServiceRequest.FromString(body).resource_logs
        counts.append(len(resource.scope_logs[0].log_records))
        self.send_response(200)
        self.end_headers()

    def log_message(self, *_: object) -> None:
        pass


def fill_log(bench: Workbench, project: Path, log: Path) -> None:
    """Vary two records that hookfw really wrote."""
    bench.event("start", project, {"hook_event_name": "SessionStart"}).run()
    bench.event("denial", project, bash("sudo ls"), exit_codes=(2,)).run()
    session, denial = map(json.loads, log.read_text().splitlines())
    with log.open("w") as file:
        for number in range(RECORDS):
            secret = "" if number % 20 else f"API_TOKEN=k{number}x9Qz7Lm2 "
            command = f"{secret}sudo systemctl restart worker-{number}"
            record = denial | {
                "subject": command,
                "message": denial["message"].replace("sudo ls", command),
                "tool_use_id": f"toolu_{number}",
            }
            record = session if number % 50 == 1 else record
            print(json.dumps(record | {"id": f"{number:032x}"}), file=file)


def main(bench: Workbench, url: str) -> None:
    project, state = bench.installed("project", ALL_GUARDS), bench.home / ".local/state/hookfw"
    fill_log(bench, project, state / "log/decisions.jsonl")

    def start_anew() -> None:
        counts.clear()
        rmtree(state / "export", ignore_errors=True)

    argv = ["hookfw", "export", "--endpoint", url]
    everything = Case(f"export {RECORDS:,} records", argv, project, bench.env, before=start_anew)
    megabytes = everything.peak_megabytes()
    everything.run()
    assert sum(counts) == RECORDS
    print(f"{everything.name}: {everything.cpu_seconds[0]:.1f} s of processor time")
    target("seconds", everything.median, 30)
    target("peak MB", megabytes, 150)

    use = f"      - {{id: export-decisions, params: {{endpoint: '{url}'}}}}\n"
    exporting = bench.installed("exporting", ALL_GUARDS + use)
    stop = {"hook_event_name": "Stop"}
    turns = [bench.event(f"a turn ends, {one.name}", one, stop) for one in (project, exporting)]
    interleave([*turns, Case("export with nothing new", argv, project, bench.env)], 5)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        server = HTTPServer(("127.0.0.1", 0), Counter)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        main(Workbench(folder), f"http://127.0.0.1:{server.server_port}")
