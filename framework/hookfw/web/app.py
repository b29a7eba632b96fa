"""The routes, and who may use them. Only the page and the route for events are public."""

import secrets
import threading
import time
from collections import deque
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path

from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import Headers, MutableHeaders
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.requests import ClientDisconnect, Request
from starlette.responses import FileResponse, JSONResponse, PlainTextResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from hookfw.base.json_types import JsonObject
from hookfw.web import undoable
from hookfw.web.decisions import Decisions, Query
from hookfw.web.events import EVENTS_KEPT, Received, read_event

EVENTS_PATH = "/claude_code/hooks"
LARGEST_BODY = 64 << 20
_FILTERS = ("period", "search", "group", "hook", "project")
_STATIC = Path(__file__).with_name("static")
_LOOPBACK_NAMES = ("127.0.0.1", "localhost", "[::1]")
_WRONG_TOKEN = "Open the address that `hookfw serve` printed, token and all.\n"
_SAFETY_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; "
        "img-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
        "require-trusted-types-for 'script'"
    ),
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


def create_app(
    token: str, on_event: Callable[[Received], None], is_stopping: Callable[[], bool]
) -> Starlette:
    events: deque[JsonObject] = deque(maxlen=EVENTS_KEPT)  # newest first
    decisions = Decisions()

    def event_count() -> int:
        return events[0]["id"] if events else 0

    async def receive(request: Request) -> Response:
        try:
            received = await run_in_threadpool(read_event, await _body(request))
        except ValueError as problem:
            raise HTTPException(400, f"The body is not a JSON event: {problem}\n") from None
        events.appendleft({"id": event_count() + 1, **asdict(received.summary)})
        on_event(received)
        return JSONResponse({})

    def read_log() -> str:
        """Returns the problem, if there is one."""
        try:
            decisions.catch_up(is_stopping)
        except OSError as error:
            return f"The decision log cannot be read: {error.strerror}."
        return ""

    def status(_: Request) -> Response:
        """Counters that tell the page what to fetch again."""
        problem = read_log()
        counts = {
            "events": event_count(),
            "decisions": decisions.count,
            "sessions": decisions.sessions,
            "copies": undoable.last_change(),
        }
        return JSONResponse({**counts, "minute": time.time() // 60, "problem": problem})

    def report(request: Request) -> Response:
        filters = {key: request.query_params.get(key, "") for key in _FILTERS}
        rows, after = _number(request, "rows", Query.rows), _number(request, "after", 0)
        return JSONResponse(decisions.report(Query(**filters, rows=rows, after=after)))

    def by_project(path: str, describe: Callable[[str], object]) -> Route:
        return with_token(
            path, lambda request: JSONResponse(describe(request.query_params.get("project", "")))
        )

    def with_token(path: str, respond: Callable[[Request], Response]) -> Route:
        async def endpoint(request: Request) -> Response:
            given = request.query_params.get("token", "")
            if not secrets.compare_digest(given.encode(), token.encode()):
                raise HTTPException(403, _WRONG_TOKEN)
            return await run_in_threadpool(respond, request)  # events must not wait for it

        return Route(path, endpoint)

    # Masking a long log takes seconds, so it starts before the user has opened the page.
    threading.Thread(target=read_log, daemon=True).start()
    routes = [
        Route(EVENTS_PATH, receive, methods=["POST"]),
        with_token("/", lambda _: FileResponse(_STATIC / "index.html")),
        with_token("/data/status", status),
        with_token("/data/events", lambda _: JSONResponse(list(events))),
        with_token("/data/decisions", report),
        by_project("/data/guards", decisions.guards),
        by_project("/data/undoable", undoable.undoable),
        Mount("/static", StaticFiles(directory=_STATIC)),
    ]
    return Starlette(routes=routes, middleware=[Middleware(_OwnPagesOnly)])


def _number(request: Request, name: str, default: int) -> int:
    text = request.query_params.get(name, "")
    return int(text[:9]) if text.isdecimal() else default


async def _body(request: Request) -> bytes:
    too_large = HTTPException(413, f"An event may have {LARGEST_BODY >> 20} MB at most.\n")
    if int(request.headers.get("content-length", 0)) > LARGEST_BODY:
        raise too_large
    body = bytearray()
    try:
        async for chunk in request.stream():
            body += chunk
            if len(body) > LARGEST_BODY:
                raise too_large
    except ClientDisconnect:
        raise HTTPException(400) from None
    return bytes(body)


class _OwnPagesOnly:
    """Turns away other sites' pages, which reach loopback through the user's browser."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_SAFETY_HEADERS)
            await send(message)

        refusal = PlainTextResponse("This server answers only its own pages.\n", 403)
        app = self._app if _is_own(Headers(scope=scope)) else refusal
        await app(scope, receive, send_with_headers)


def _is_own(headers: Headers) -> bool:
    """Whether a request is from our own page. Any port will do: an SSH tunnel changes it."""
    host = headers.get("host", "").lower()
    name = host if host in _LOOPBACK_NAMES else host.rstrip("0123456789").removesuffix(":")
    port = host.removeprefix(name)
    own_origins = [None, *(f"http://{loopback}{port}" for loopback in _LOOPBACK_NAMES)]
    return (
        name in _LOOPBACK_NAMES and port[:1] in ("", ":") and headers.get("origin") in own_origins
    )
