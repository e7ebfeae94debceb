"""Serves a league's live pages over HTTP. No address is ever turned into a file's path."""

import errno
import os
import re
import socket
from ipaddress import ip_address
from typing import Any

import uvicorn
from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send

from conquian_arena.errors import ArenaError
from conquian_arena.web.rendering import assets

HEADERS = {"Cache-Control": "no-cache", "X-Content-Type-Options": "nosniff"}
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


async def asset(request: Request) -> Response:
    name = request.path_params["name"]
    if name not in assets():
        raise HTTPException(404)
    media_type = _MEDIA_TYPES.get(name.rpartition(".")[2], "text/plain")
    return Response(assets()[name], headers=HEADERS, media_type=media_type)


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
