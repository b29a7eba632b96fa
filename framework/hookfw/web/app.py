"""The routes, and who may use them. Only the page and the route for events are public."""

import secrets
import time
from collections.abc import Callable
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

from hookfw.web.decisions import Decisions, Query
from hookfw.web.events import Received, RecentEvents, read_event

EVENTS_PATH = "/claude_code/hooks"
LARGEST_BODY = 64 << 20
_FILTERS = ("period", "search", "group", "hook", "project")
_STATIC = Path(__file__).with_name("static")
_LOOPBACK_NAMES = ("127.0.0.1", "localhost", "[::1]")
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


def create_app(token: str, on_event: Callable[[Received], None]) -> Starlette:
    site = _Site(token, on_event)
    routes = [
        Route(EVENTS_PATH, site.receive, methods=["POST"]),
        Route("/", site.page),
        Route("/data/status", site.status),
        Route("/data/events", site.recent_events),
        Route("/data/decisions", site.report),
        Mount("/static", StaticFiles(directory=_STATIC)),
    ]
    return Starlette(routes=routes, middleware=[Middleware(_OwnPagesOnly)])


class _Site:
    def __init__(self, token: str, on_event: Callable[[Received], None]) -> None:
        self._token = token
        self._on_event = on_event
        self._events = RecentEvents()
        self._decisions = Decisions()

    async def receive(self, request: Request) -> Response:
        try:
            received = await run_in_threadpool(read_event, await _body(request))
        except ValueError as problem:
            raise HTTPException(400, f"The body is not a JSON event: {problem}\n") from None
        self._events.add(received.summary)
        self._on_event(received)
        return JSONResponse({})

    async def page(self, request: Request) -> Response:
        self._require_token(request)
        return FileResponse(_STATIC / "index.html")

    async def status(self, request: Request) -> Response:
        """Counters that tell the page what to fetch again."""
        self._require_token(request)
        problem = ""
        try:
            self._decisions.catch_up()
        except OSError as error:
            problem = f"The decision log cannot be read: {error.strerror}."
        counts = {"events": self._events.count, "decisions": self._decisions.count}
        return JSONResponse({**counts, "minute": time.time() // 60, "problem": problem})

    async def recent_events(self, request: Request) -> Response:
        self._require_token(request)
        return JSONResponse(self._events.newest_first())

    async def report(self, request: Request) -> Response:
        self._require_token(request)
        asked = request.query_params
        filters = {key: asked.get(key, "") for key in _FILTERS}
        rows = asked.get("rows", "")
        limit = int(rows[:9]) if rows.isdecimal() else Query.rows
        return JSONResponse(self._decisions.report(Query(**filters, rows=limit)))

    def _require_token(self, request: Request) -> None:
        given = request.query_params.get("token", "")
        if not secrets.compare_digest(given.encode(), self._token.encode()):
            raise HTTPException(
                403, "Open the address that `hookfw serve` printed, token and all.\n"
            )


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
