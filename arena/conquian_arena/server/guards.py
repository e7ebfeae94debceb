"""What is checked before a route runs: the host's name, the origin, who asks, and the size."""

import inspect
import socket
from collections.abc import Callable
from contextlib import suppress
from ipaddress import ip_address
from typing import Any, Literal, NamedTuple
from urllib.parse import urlsplit

import anyio
from limits import RateLimitItemPerMinute
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Route
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from conquian_arena.records.entrants import Entrant
from conquian_arena.server.context import host_of, reading, session_of
from conquian_arena.web.server import host_name, is_loopback

Access = Literal["anyone", "entrant", "organiser"]

_WRONG_TOKENS = RateLimitItemPerMinute(20)  # from one address
_LARGEST_FORM = 16_000  # bytes
_PATIENCE = 30  # seconds, for each part of a request's body
_HEADERS = {
    # Charts place their marks with style attributes. No script is ever inline.
    "Content-Security-Policy": "default-src 'self'; img-src 'self' data:; style-src 'self' "
    "'unsafe-inline'; object-src 'none'; base-uri 'none'; form-action 'self'; "
    "frame-ancestors 'none'",
    "Cache-Control": "no-store",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class Endpoint(NamedTuple):
    """A row of the route table. A plain function runs in a thread."""

    method: Literal["GET", "POST"]
    path: str
    access: Access
    answer: Callable[[Request], Any]
    limits_itself: bool = False  # its body, which is then no small form

    def route(self) -> Route:
        async def guarded(request: Request) -> Response:
            if self.access != "anyone":
                await run_in_threadpool(_identify, request, self.access)
            if self.method == "POST":
                _check_origin(request)
            if self.method == "POST" and not self.limits_itself:
                too_large = HTTPException(413, "That form is too large.")
                request = limited(request, _LARGEST_FORM, too_large)
                await request.body()
                request.state.form = await request.form(max_files=0)
            is_async = inspect.iscoroutinefunction(self.answer)
            response: Response = await (
                self.answer(request) if is_async else run_in_threadpool(self.answer, request)
            )
            return response

        return Route(self.path, guarded, methods=[self.method])


def limited(request: Request, most: int, too_large: Exception) -> Request:
    """The same request, whose body fails as soon as it passes `most` bytes or stalls."""
    declared, size = request.headers.get("content-length", ""), 0
    if declared.isdecimal() and (len(declared) > 20 or int(declared) > most):
        raise too_large

    async def receive() -> Message:
        nonlocal size
        with anyio.move_on_after(_PATIENCE):
            message = await request.receive()
            if (size := size + len(message.get("body", b""))) > most:
                raise too_large
            return message
        raise HTTPException(408, "The request stopped arriving. Send it again.")

    return Request(request.scope, receive)


def wrong_token(request: Request) -> HTTPException:
    """A good token is never slowed, or one student could lock out a class behind one address."""
    host_of(request).limit(_WRONG_TOKENS, "attempts to sign in", client_of(request))
    return HTTPException(
        401,
        "That link or token is not known here. A newer invitation replaces it: ask the organiser.",
    )


def client_of(request: Request) -> str:
    return request.client.host if request.client else ""


def _bearer(request: Request) -> str:
    scheme, _, token = request.headers.get("authorization", "").partition(" ")
    return token.strip() if scheme.lower() == "bearer" else ""


def _identify(request: Request, access: Access) -> None:
    bearer = _bearer(request)
    entrant: Entrant | None = None
    with reading(request) as league:
        holder = league.store.tokens.holder(bearer or session_of(request))
        if holder and holder.entrant is not None:
            entrant = league.store.entrants.get(holder.entrant)
    if holder is None or (entrant and entrant.removed):
        raise wrong_token(request) if bearer else HTTPException(401, "Sign in first.")
    if access == "entrant" and entrant is None and request.url.path == "/me.html":
        raise HTTPException(303, headers={"Location": "organiser.html"})
    if (access == "organiser") != (entrant is None):
        whose = "the organiser" if access == "organiser" else "entrants"
        raise HTTPException(403, f"That is only for {whose}.")
    request.state.entrant = entrant


def _check_origin(request: Request) -> None:
    """Against CSRF. A browser says where a form came from, and no page can forge that."""
    site, origin = request.headers.get("sec-fetch-site"), request.headers.get("origin")
    if _bearer(request) or site == "same-origin":
        return
    address = urlsplit(host_of(request).site.pages.settings.address or "")
    own = {
        f"{request.url.scheme}://{request.headers['host']}",
        f"{address.scheme}://{address.netloc}",
    }
    if site or origin not in own - {"://"}:
        raise HTTPException(403, "That did not come from this league's own pages.")


class Doorway:
    """Refuses a foreign Host header, and adds the headers that every response has."""

    def __init__(self, app: ASGIApp, address: str | None, *, private: bool) -> None:
        self._app, self._private = app, private
        machine = socket.gethostname().lower()
        self._names = {urlsplit(address or "").hostname}
        self._names |= set() if private else {machine, f"{machine}.local"}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        refusal = "This league does not answer to that name. Set its address in league.toml.\n"
        app = self._app if self._is_ours(host_name(scope)) else PlainTextResponse(refusal, 400)
        await app(scope, receive, send_with_headers)

    def _is_ours(self, name: str) -> bool:
        """Another site can point a name of its own at this machine, but not a bare address."""
        with suppress(ValueError):
            return ip_address(name).is_loopback or not self._private or name in self._names
        return is_loopback(name) or name in self._names
