"""Serves a league's live pages over HTTP. No address is ever turned into a file's path."""

import errno
import os
import re
import socket
from collections.abc import Callable
from functools import partial
from ipaddress import ip_address
from typing import Any

import uvicorn
from starlette.applications import Starlette
from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.middleware.gzip import GZipMiddleware
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, PlainTextResponse, Response
from starlette.routing import Route
from starlette.types import ASGIApp, Receive, Scope, Send

from conquian_arena.errors import ArenaError
from conquian_arena.web import pages
from conquian_arena.web.live import LiveSite, Missing

_HEADERS = {"Cache-Control": "no-cache", "X-Content-Type-Options": "nosniff"}
_MEDIA_TYPES = {
    "css": "text/css",
    "js": "text/javascript",
    "svg": "image/svg+xml",
    "woff2": "font/woff2",
}
_HOST = re.compile(r"(?:\[(?P<ipv6>[^\]]+)\]|(?P<name>[^:]+))(?::\d*)?")


def listen(host: str, port: int) -> socket.socket:
    try:
        found = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)
    except (socket.gaierror, UnicodeError):
        raise ArenaError(
            f"Cannot serve on {host!r}: that is not an address or a name of this machine. Give "
            "--host 127.0.0.1 for this machine alone, or --host 0.0.0.0 for its network."
        ) from None
    family, *_, address = min(found, key=lambda entry: entry[0] != socket.AF_INET)
    try:
        listener = socket.create_server(address, family=family)
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise ArenaError(
                f"Port {port} is taken, perhaps by another `conquian` command. Stop that, or "
                "choose another port with --port N. With --port 0 the system picks a free one."
            ) from None
        raise ArenaError(
            f"Cannot serve on {host}, port {port}: {os.strerror(error.errno or 0)}. Choose an "
            "address of this machine with --host, and a port above 1023 with --port."
        ) from None
    # Connections inherit it. Without it a response's body waits 40 ms behind its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def is_private(listener: socket.socket) -> bool:
    """Only this machine can reach it."""
    return is_loopback(listener.getsockname()[0])


def address_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    if ip_address(host).is_unspecified:
        host = socket.gethostname()
    return f"http://[{host}]:{port}/" if ":" in host else f"http://{host}:{port}/"


def serve(site: LiveSite, listener: socket.socket, report: Callable[[str], None]) -> None:
    """Serve until Ctrl-C. `report` hears of any trouble in reading the league."""
    middleware = [Middleware(LoopbackHosts if is_private(listener) else GZipMiddleware)]
    run(site_application(site, middleware, report), listener)


def run(application: ASGIApp, listener: socket.socket) -> None:
    uvicorn.Server(configured(application)).run([listener])


def configured(application: ASGIApp, **options: Any) -> uvicorn.Config:
    return uvicorn.Config(
        application,
        log_level="error",
        lifespan="off",
        ws="none",
        server_header=False,
        timeout_graceful_shutdown=2,
        **options,
    )


def site_application(
    site: LiveSite, middleware: list[Middleware], report: Callable[[str], None]
) -> Starlette:
    reported = ""

    def page(path: str, render: Callable[..., str], *, lists_games: bool = False) -> Route:
        def endpoint(request: Request) -> Response:
            query = _query(request) if lists_games else {}
            return HTMLResponse(render(**request.path_params, **query), headers=_HEADERS)

        return Route(path, endpoint)

    def problem(request: Request, error: Exception) -> Response:
        nonlocal reported
        status, heading = 404, "There is no such page"
        advice = "Check the address, or start again from the standings."
        if isinstance(error, Missing):
            heading = str(error)
        elif not isinstance(error, HTTPException):
            # The message may name the organiser's folders, so it goes to their terminal.
            if reported != (reported := str(error)):
                report(reported)
            status, heading = 503, "The league cannot be read just now"
            advice = "The organiser's terminal says why. This page keeps trying."
        depth = request.scope["raw_path"].count(b"/") - 1
        return HTMLResponse(
            pages.problem(site.title, depth, heading, advice, hosted=site.hosted), status, _HEADERS
        )

    routes = [
        page("/", site.standings),
        page("/index.html", site.standings),
        page("/head-to-head.html", site.head_to_head),
        page("/head-to-head-{part}.html", site.head_to_head),
        page("/rules.html", site.rules),
        page("/history.html", site.history),
        page("/final.html", site.final),
        page("/final-{number}.html", site.final),
        page("/projector.html", partial(site.final, projector=True)),
        page("/projector-{number}.html", partial(site.final, projector=True)),
        page("/bots/{number}.html", site.bot, lists_games=True),
        page("/pairings/{first}-{second}.html", site.pairing, lists_games=True),
        page("/games/{id}.html", site.replay),
        Route("/status.json", lambda _: JSONResponse(site.status(), headers=_HEADERS)),
        Route("/static/{name}", asset),
    ]
    handlers = dict.fromkeys((404, Missing, ArenaError, OSError), problem)
    app = Starlette(routes=routes, middleware=middleware, exception_handlers=handlers)
    app.router.redirect_slashes = False  # its redirects would lead out of a proxy's sub-path
    return app


def _query(request: Request) -> dict[str, object]:
    page = request.query_params.get("page", "")
    return {
        "page": int(page) if re.fullmatch("[0-9]{1,12}", page) else 1,
        "only": request.query_params.get("only", ""),
    }


async def asset(request: Request) -> Response:
    name = request.path_params["name"]
    if name not in pages.assets():
        raise HTTPException(404)
    media_type = _MEDIA_TYPES.get(name.rpartition(".")[2], "text/plain")
    return Response(pages.assets()[name], headers=_HEADERS, media_type=media_type)


class LoopbackHosts:
    """Refuses a foreign Host header.

    Without it any website could read the league, by pointing a name of its own at 127.0.0.1.
    """

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if is_loopback(host_name(scope)):
            await self._app(scope, receive, send)
        else:
            refusal = "This server answers only to localhost. To share it, start it with --host.\n"
            await PlainTextResponse(refusal, 400)(scope, receive, send)


def host_name(scope: Scope) -> str:
    """The Host header without its port. Empty if it is malformed."""
    host = _HOST.fullmatch(Headers(scope=scope).get("host", ""))
    return (host["ipv6"] or host["name"]).lower() if host else ""


def is_loopback(host: str) -> bool:
    try:
        return host.lower() == "localhost" or ip_address(host).is_loopback
    except ValueError:
        return False
