import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from support.authoring import local, specific, using

DENY = specific(permissionDecision="deny", permissionDecisionReason="no")
RESPONSES = {
    "deny": (200, DENY),
    "empty": (204, ""),
    "text": (200, "OK"),
    "forbidden": (403, DENY),
    "moved": (302, ""),
}


class Policy(BaseHTTPRequestHandler):
    def do_POST(self):
        event = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.seen.append((self.headers, event))
        if event["tool_input"]["command"] == "hang":
            self.rfile.read()
            return
        status, body = RESPONSES[event["tool_input"]["command"]]
        self.send_response(status)
        self.send_header("Location", "/elsewhere")
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def server():
    with ThreadingHTTPServer(("127.0.0.1", 0), Policy) as server:
        server.seen, server.address = [], f"127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.02]).start()
        yield server
        server.shutdown()


def test_the_body_is_the_reply(project, server):
    project.install(local({"id": "web", "language": "http", "entry": f"http://{server.address}"}))
    assert project.bash("deny").reason == "Blocked by hookfw: no [local/web]"
    assert server.seen[0][1]["hook_event_name"] == "PreToolUse"
    assert project.bash("empty").silent
    for command, cause in {"text": "not a JSON", "forbidden": "403", "moved": "302"}.items():
        reply = project.bash(command)
        assert reply.decision is None and cause in reply.notice


def test_a_server_that_does_not_answer_is_a_failure(project, server):
    url = f"http://me:s%40cret@{server.address}/"
    hook = {"id": "web", "language": "http", "entry": url, "on_error": "deny", "timeout": 3}
    project.install(local(hook))
    assert "timed out" in project.bash("hang").reason
    assert server.seen[0][0]["Authorization"] == "Basic bWU6c0BjcmV0"
    server.shutdown()
    server.server_close()
    reply = project.bash("empty")
    assert "no answer from 127.0.0.1" in reply.reason and "cret" not in reply.text


def test_a_plugins_headers_expand_only_the_allowed_variables(project, make_source, server):
    handler = {"type": "http", "url": f"http://{server.address}", "allowedEnvVars": ["A"]}
    handler["headers"] = {"X-Token": "$A,${A},$B"}
    hooks = {"hooks": {"PreToolUse": [{"hooks": [handler]}]}}
    project.install(using(make_source({"hooks/hooks.json": json.dumps(hooks)})))
    assert project.bash("deny", env={"A": "a", "B": "b"}).decision == "deny"
    assert server.seen[0][0]["X-Token"] == "a,a,"


def test_an_imported_hook_keeps_its_headers(project, server):
    handler = {"type": "http", "url": f"http://{server.address}/", "allowedEnvVars": ["TOKEN"]}
    handler["headers"] = {"X-Token": "$TOKEN/$HOME"}
    hooks = {"PreToolUse": [{"matcher": "Bash", "hooks": [handler]}]}
    project.write({".claude/settings.json": json.dumps({"hooks": hooks})})
    project.hookfw("import")
    assert project.bash("deny", env={"TOKEN": "t"}).decision == "deny"
    assert [headers["X-Token"] for headers, _ in server.seen] == ["t/"]
