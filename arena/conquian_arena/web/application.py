"""Makes a web application of a table of routes, for `serve`, `play --web` and `host` alike.

It refuses a foreign Host header, serves the static files, and turns every error into a page or
JSON. No address is ever turned into a file's path.
"""

import errno
import inspect
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import anyio
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import Headers, MutableHeaders
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.middleware.gzip import GZipMiddleware
from starlette.requests import ClientDisconnect, Request
from starlette.responses import HTMLResponse, JSONResponse, PlainTextResponse, Response
from starlette.routing import Route
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from conquian_arena.errors import ArenaError, log
from conquian_arena.web.rendering import assets, problem
from conquian_arena.web.server import is_loopback

Access = Literal["anyone", "entrant", "organiser"]

REVALIDATE = {"Cache-Control": "no-cache"}  # for what is public; the rest is never stored
_HEADERS = {"Cache-Control": "no-store", "X-Content-Type-Options": "nosniff"}
_PATIENCE = 30  # seconds, for each part of a request's body
_HOST = re.compile(r"(?:\[(?P<ipv6>[^\]]+)\]|(?P<name>[^:]+))(?::\d*)?")
_MEDIA_TYPES = {
    "css": "text/css",
    "gz": "application/gzip",
    "html": "text/html",
    "js": "text/javascript",
    "svg": "image/svg+xml",
    "woff2": "font/woff2",
}
_HEADINGS = {403: "You cannot do that", 404: "There is no such page", 429: "Not so fast"}


class Missing(Exception):
    """An address names something that does not exist. The text says what."""


class Endpoint(NamedTuple):
    """A row of a route table. Only a host has visitors to tell apart, so only it checks access."""

    method: Literal["GET", "POST"]
    path: str
    access: Access
    answer: Callable[[Request], Any]
    limits_itself: bool = False  # its body, which is then no small form

    async def respond(self, request: Request) -> Response:
        return await call(self.answer, request)


@dataclass
class ErrorPages:
    """Answers every error with a page or JSON. `report` hears of the faults that are ours."""

    shell: Mapping[str, object]  # the values for base.html
    report: Callable[[str], None] = lambda fault: log.info("Error: %s", fault)
    _reported: str = ""

    def respond(self, request: Request, error: Exception) -> Response:
        heading, headers = None, None
        if isinstance(error, HTTPException):
            status, message, headers = error.status_code, error.detail, error.headers
        elif isinstance(error, Missing):
            status, heading = 404, str(error)
            message = "Check the address, or start again from the standings."
        elif isinstance(error, ClientDisconnect):
            status, message = 400, "The request was broken off."
        else:
            # The error may name the organiser's folders, so it goes to their terminal.
            if str(error) != self._reported:
                self._reported = str(error)
                self.report(str(error))
            status = 507 if getattr(error, "errno", 0) in (errno.ENOSPC, errno.EDQUOT) else 503
            message = "The host has trouble of its own, and did nothing. Tell the organiser."
            if request.method == "GET" and not wants_json(request):
                heading = "The league cannot be read just now"
                message = "The organiser's terminal says why. This page keeps trying."
        if wants_json(request):
            return JSONResponse({"error": heading or message}, status, headers)
        heading = heading or _HEADINGS.get(status, "That did not work")
        html = problem(root_of(request), heading, message, **self.shell)
        return HTMLResponse(html, status, headers)


@dataclass(frozen=True)
class HostGuard:
    """Refuses a foreign Host header, and adds the headers that every response has.

    Without it any website could read the league, by pointing a name of its own at 127.0.0.1.
    """

    app: ASGIApp
    answers_to: Callable[[str], bool]
    advice: str
    headers: Mapping[str, str]

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in self.headers.items():
                    headers.setdefault(name, value)
            await send(message)

        host = _HOST.fullmatch(Headers(scope=scope).get("host", ""))
        name = (host["ipv6"] or host["name"]).lower() if host else ""
        refusal = f"This server does not answer to that name. {self.advice}\n"
        app = self.app if self.answers_to(name) else PlainTextResponse(refusal, 400)
        await app(scope, receive, send_with_headers)


def web_application(
    endpoints: Iterable[Endpoint],
    errors: ErrorPages,
    *,
    answers_to: Callable[[str], bool] = is_loopback,
    advice: str = "Use localhost.",
    headers: Mapping[str, str] | None = None,
    compress: bool = False,
) -> Starlette:
    """Return the application. `advice` is for a visitor whose Host header `answers_to` refuses."""

    def route(endpoint: Endpoint) -> Route:
        # A compressed page's length can give away a secret in it, so private ones stay whole.
        is_public = endpoint.access == "anyone" and endpoint.method == "GET"
        gzip = [Middleware(GZipMiddleware, compresslevel=1)] if compress and is_public else []
        return Route(endpoint.path, endpoint.respond, methods=[endpoint.method], middleware=gzip)

    async def no_such_page(scope: Scope, receive: Receive, send: Send) -> None:
        raise Missing(_HEADINGS[404])

    handled = (HTTPException, Missing, ClientDisconnect, ArenaError, OSError)
    app = Starlette(
        routes=list(map(route, [*endpoints, Endpoint("GET", "/static/{name}", "anyone", _asset)])),
        middleware=[Middleware(HostGuard, answers_to, advice, {**_HEADERS, **(headers or {})})],
        exception_handlers=dict.fromkeys(handled, errors.respond),
    )
    app.router.default = no_such_page
    app.router.redirect_slashes = False  # its redirects would lead out of a proxy's sub-path
    return app


async def call(answer: Callable[..., Any], *arguments: object) -> Response:
    """Return what a route's function answers. A plain function runs in a thread."""
    if inspect.iscoroutinefunction(answer):
        response: Response = await answer(*arguments)
    else:
        response = await run_in_threadpool(answer, *arguments)
    return response


def limited(request: Request, most: int, too_large: Exception | None = None) -> Request:
    """Return the same request, whose body fails as soon as it passes `most` bytes or stalls."""
    refusal = too_large or HTTPException(413, f"That is too large. Send at most {most:,} bytes.")
    declared, size = request.headers.get("content-length", ""), 0
    if declared.isdecimal() and (len(declared) > 20 or int(declared) > most):
        raise refusal

    async def receive() -> Message:
        nonlocal size
        with anyio.move_on_after(_PATIENCE):
            message = await request.receive()
            size += len(message.get("body", b""))
            if size > most:
                raise refusal
            return message
        raise HTTPException(408, "The request stopped arriving. Send it again.")

    return Request(request.scope, receive)


def wants_json(request: Request) -> bool:
    media_types = request.headers.get("accept"), request.headers.get("content-type")
    return request.scope["path"].startswith("/api/") or "application/json" in media_types


def root_of(request: Request) -> str:
    """Return the way up from this address, since a proxy may serve the site under any path."""
    return "../" * (int(request.scope["raw_path"].count(b"/")) - 1)


def media_type_of(name: str) -> str:
    return _MEDIA_TYPES.get(name.rpartition(".")[2], "text/plain")


async def _asset(request: Request) -> Response:
    name = request.path_params["name"]
    if name not in assets():
        raise Missing(_HEADINGS[404])
    return Response(assets()[name], headers=REVALIDATE, media_type=media_type_of(name))
