"""A real `hookfw serve` on a free port, and decisions for it to show."""

import http.client
import json
import re
import signal
import subprocess
import time
from datetime import UTC, datetime

from hookfw.decisions import log as decision_log
from support.scratch import HOOKFW


class Served:
    def __init__(self, *args):
        self.process = subprocess.Popen(
            [HOOKFW, "serve", "--port", "0", *args],
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )
        banner = self.process.stderr if "--json" in args else self.process.stdout
        found = re.search(r"http://127.0.0.1:(\d+)/\?token=(\S+)", banner.readline())
        self.url, self.port, self.token = found[0], int(found[1]), found[2]
        self.events_url = re.search(r"http\S+", banner.readline())[0]

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.communicate()

    def request(self, method, path, body=None, headers=None):
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=30)
        connection.request(method, path, body, headers or {})
        response = connection.getresponse()
        response.text = response.read().decode()
        connection.close()
        return response

    def post(self, event, **headers):
        body = json.dumps(event) if isinstance(event, dict) else event
        return self.request("POST", "/claude_code/hooks", body, headers)

    def data(self, name, query=""):
        return json.loads(self.request("GET", f"/data/{name}?token={self.token}&{query}").text)

    def stop(self):
        """Press Ctrl-C, and return what was printed after the addresses."""
        self.process.send_signal(signal.SIGINT)
        return self.process.communicate(timeout=30)


def bash_event(command):
    return {
        "hook_event_name": "PreToolUse",
        "tool_name": "Bash",
        "tool_input": {"command": command},
    }


def log_decision(*args, **fields):
    decision_log.append([decision(*args, **fields)])


def decision(subject, hook="builtin/block-sudo", verdict="deny", age=0, **fields):
    record = {
        "time": datetime.fromtimestamp(time.time() - age, UTC).isoformat(),
        "host": "claude",
        "event": "PreToolUse",
        "project": "/home/dev/shop",
        "tool": "Bash",
        "source": "builtin",
        "scope": "project",
        "mode": "enforce",
        "message": "Not here.",
    }
    return {**record, "subject": subject, "hook": hook, "verdict": verdict, **fields}
