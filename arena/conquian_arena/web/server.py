"""Listens on a port, and runs a web application there."""

import errno
import os
import socket
from ipaddress import ip_address
from typing import Any

import uvicorn
from starlette.types import ASGIApp

from conquian_arena.errors import ArenaError, argument


def listen(host: str, port: int) -> socket.socket:
    try:
        found = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)
    except (socket.gaierror, UnicodeError):
        raise ArenaError(
            f"Cannot serve on {host!r}: that is not an address or a name of this machine. Give "
            f"{argument('host', '127.0.0.1')} for this machine alone, or "
            f"{argument('host', '0.0.0.0')} for its network."
        ) from None
    family, *_, address = min(found, key=lambda entry: entry[0] != socket.AF_INET)
    try:
        listener = socket.create_server(address, family=family)
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise ArenaError(
                f"Port {port} is taken, perhaps by another `conquian` command. Stop that, or "
                f"choose another port with {argument('port')}. With {argument('port', 0)} the "
                "system picks a free one."
            ) from None
        raise ArenaError(
            f"Cannot serve on {host}, port {port}: {os.strerror(error.errno or 0)}. Choose an "
            f"address of this machine with {argument('host')}, and a port above 1023 with "
            f"{argument('port')}."
        ) from None
    # Connections inherit it. Without it a response's body waits 40 ms behind its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def is_private(listener: socket.socket) -> bool:
    """Return whether only this machine can reach it."""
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


def is_loopback(host: str) -> bool:
    try:
        return host.lower() == "localhost" or ip_address(host).is_loopback
    except ValueError:
        return False
