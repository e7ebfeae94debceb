"""What is checked before a route runs: the host's name, the origin, who asks, and the size."""

import socket
from contextlib import suppress
from ipaddress import ip_address
from urllib.parse import urlsplit

from limits import RateLimitItemPerMinute
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response

from conquian_arena.records.entrants import Entrant
from conquian_arena.server.context import RefusedForm, host_of, page, reading, session_of
from conquian_arena.web.application import Access, Endpoint, limited, wants_json
from conquian_arena.web.server import is_loopback

_WRONG_TOKENS = RateLimitItemPerMinute(20)  # from one address
_CHALLENGE = {"WWW-Authenticate": "Bearer"}
_LARGEST_FORM = 16_000  # bytes
HEADERS = {
    # Charts place their marks with style attributes. No script is ever inline.
    "Content-Security-Policy": "default-src 'self'; img-src 'self' data:; style-src 'self' "
    "'unsafe-inline'; object-src 'none'; base-uri 'none'; form-action 'self'; "
    "frame-ancestors 'none'",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
}


def guarded(endpoint: Endpoint) -> Endpoint:
    """Return the endpoint behind its guards. A browser that is not signed in is asked to."""

    async def answer(request: Request) -> Response:
        try:
            return await endpoint.respond(await _admitted(request, endpoint))
        except HTTPException as error:
            if error.status_code != 401 or wants_json(request):
                raise
            if request.method == "POST":
                request.state.refused = RefusedForm("", f"Nothing was done. {error.detail}", {})
            return await run_in_threadpool(page, request, "sign-in", 401)

    return endpoint._replace(answer=answer)


async def _admitted(request: Request, endpoint: Endpoint) -> Request:
    if endpoint.access != "anyone":
        await run_in_threadpool(_identify, request, endpoint.access)
    if endpoint.method == "POST":
        _check_origin(request)
        if not endpoint.limits_itself:
            request = limited(request, _LARGEST_FORM)
            await request.body()
            request.state.form = await request.form(max_files=0)
    return request


def wrong_token(request: Request) -> HTTPException:
    """Count a wrong token, and return its refusal.

    A good token is never slowed, or one student could lock out a class behind one address.
    """
    host_of(request).limit(_WRONG_TOKENS, "attempts to sign in", client_of(request))
    return HTTPException(
        401,
        "That link or token is not known here. A newer invitation replaces it: ask the organiser.",
        _CHALLENGE,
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
        raise wrong_token(request) if bearer else HTTPException(401, "Sign in first.", _CHALLENGE)
    if access == "entrant" and entrant is None and request.url.path == "/me.html":
        raise HTTPException(303, headers={"Location": "organiser.html"})
    if (access == "organiser") != (entrant is None):
        whose = "the organiser" if access == "organiser" else "entrants"
        raise HTTPException(403, f"That is only for {whose}.")
    request.state.entrant = entrant
    if access == "organiser":
        request.state.audience = "organiser"


def _check_origin(request: Request) -> None:
    """Refuse a post from another site (CSRF). No page can forge what a browser says of that."""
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


def is_own_name(name: str, address: str | None, *, private: bool) -> bool:
    """Return whether a Host header names this league, whose settings may give its `address`."""
    if is_loopback(name) or name == urlsplit(address or "").hostname:
        return True
    if private:
        return False
    with suppress(ValueError):
        ip_address(name)
        return True  # another site can point a name of its own here, but not a bare address
    machine = socket.gethostname().lower()
    return name in (machine, f"{machine}.local")
