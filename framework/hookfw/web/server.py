"""Listening on loopback until the user stops it."""

import errno
import secrets
import socket
from collections.abc import Callable

import uvicorn

from hookfw.base.errors import HookfwError
from hookfw.web.app import EVENTS_PATH, create_app
from hookfw.web.events import Received

_ADDRESS = "127.0.0.1"


class Server:
    """Holds the port from the start, so its addresses work as soon as they are known."""

    def __init__(self, port: int) -> None:
        try:
            self._socket = socket.create_server((_ADDRESS, port))
        except OSError as problem:
            message, hint = f"Port {port}: {problem.strerror}.", "Choose another port with --port."
            if problem.errno == errno.EADDRINUSE:
                message = f"Port {port} is already in use."
                hint = "Stop the other `hookfw serve`, or choose a port with --port."
            raise HookfwError(message, hint=hint) from None
        self._token = secrets.token_urlsafe(24)
        origin = f"http://{_ADDRESS}:{self._socket.getsockname()[1]}"
        self.events_url = origin + EVENTS_PATH
        self.dashboard_url = f"{origin}/?token={self._token}"

    def run(self, on_event: Callable[[Received], None]) -> None:
        def deliver(received: Received) -> None:
            try:
                on_event(received)
            except BrokenPipeError:  # as in `hookfw serve --json | head -1`
                server.should_exit = True

        config = uvicorn.Config(
            lambda: create_app(self._token, deliver, lambda: server.should_exit),
            factory=True,
            log_level="error",
            access_log=False,
            lifespan="off",
            ws="none",
            proxy_headers=False,
            timeout_graceful_shutdown=2,
        )
        server = uvicorn.Server(config)
        server.run([self._socket])
