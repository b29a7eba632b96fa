"""Remotes on the loopback interface: one that wants a password, and one that never answers."""

import base64
import os
import pty
import re
import select
import socket
import subprocess
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

USER, PASSWORD = "reader", "-".join(["open", "sesame", "42"])
NO_PROXY = {"no_proxy": "127.0.0.1", "NO_PROXY": "127.0.0.1"}


class PrivateGit(BaseHTTPRequestHandler):
    def answer(self):
        expected = "Basic " + base64.b64encode(f"{USER}:{PASSWORD}".encode()).decode()
        if self.headers["Authorization"] != expected:
            self.wfile.write(b"HTTP/1.0 401 No\r\nWWW-Authenticate: Basic realm=git\r\n\r\n")
            return
        path, _, query = self.path.partition("?")
        request = {
            "PATH": os.environ["PATH"],
            "GIT_PROJECT_ROOT": self.server.root,
            "GIT_HTTP_EXPORT_ALL": "1",
            "GIT_PROTOCOL": self.headers.get("Git-Protocol", ""),
            "REQUEST_METHOD": self.command,
            "PATH_INFO": path,
            "QUERY_STRING": query,
            "CONTENT_TYPE": self.headers.get("Content-Type", ""),
        }
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        reply = subprocess.run(
            ["git", "http-backend"], env=request, input=body, capture_output=True
        )
        status = re.match(rb"Status: (.*)\r\n", reply.stdout)
        self.wfile.write(b"HTTP/1.0 %s\r\n%s" % (status[1] if status else b"200 OK", reply.stdout))

    do_GET = do_POST = answer

    def log_message(self, *_):
        pass


@contextmanager
def private_remote(repo):
    """The repository's http URL, behind USER and PASSWORD."""
    with ThreadingHTTPServer(("127.0.0.1", 0), PrivateGit) as server:
        server.root = str(repo.path.parent)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/{repo.path.name}"
        finally:
            server.shutdown()


@contextmanager
def silent_remote():
    """A URL that takes connections and says nothing, and its listening socket."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.settimeout(30)
        yield f"http://127.0.0.1:{listener.getsockname()[1]}/policies", listener


def in_terminal(argv, cwd, answers=()):
    """Run with a terminal, answering each (prompt, reply). Returns the exit code and screen."""
    ours, theirs = pty.openpty()
    process = subprocess.Popen(
        [str(word) for word in argv], cwd=cwd, preexec_fn=lambda: os.login_tty(theirs)
    )
    os.close(theirs)
    screen, answers = b"", list(answers)
    try:
        while select.select([ours], [], [], 60)[0] and (chunk := _read(ours)):
            screen += chunk
            if answers and answers[0][0].encode() in screen:
                os.write(ours, answers.pop(0)[1].encode() + b"\n")
        return process.wait(10), screen.decode()
    finally:
        process.kill()
        os.close(ours)


def _read(terminal):
    try:
        return os.read(terminal, 4096)
    except OSError:  # Linux's way of saying that the other end has closed
        return b""
