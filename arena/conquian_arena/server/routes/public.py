"""The routes that need no token: how to enter, signing in, and the table."""

from importlib.resources import files

from limits import RateLimitItemPerHour, RateLimitItemPerMinute
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from conquian_arena.author.starter import python_starter
from conquian_arena.installing import release
from conquian_arena.kit.package import package_name
from conquian_arena.league.deadlines import announced_settings
from conquian_arena.league.folder import LeagueFolder
from conquian_arena.league.settings import public_values
from conquian_arena.server import invitations
from conquian_arena.server.context import (
    address_of,
    changing,
    field_of,
    host_of,
    page,
    reading,
    redirect,
    session_of,
)
from conquian_arena.server.forms import invite_once
from conquian_arena.server.guards import client_of, wrong_token

_SESSION_SECONDS = 30 * 86_400
_WRONG_CODES = RateLimitItemPerMinute(10, 10)  # from one address, in ten minutes
_JOINS = RateLimitItemPerHour(300)  # from one address, which a whole class may share


def enter(request: Request) -> Response:
    with reading(request) as league:
        address, starter = address_of(request, league), _starter(league)
    return page(request, "enter", address=address, package=_package(address), starter=starter)


def starter(request: Request) -> Response:
    saved = {"Content-Disposition": 'attachment; filename="mybot.py"'}
    with reading(request) as league:
        return Response(_starter(league), media_type="text/x-python", headers=saved)


def describe(request: Request) -> Response:
    with reading(request) as league:
        install = {"release": release(), "package": _package(address_of(request, league))}
        return JSONResponse(install | public_values(announced_settings(league)))


def sign_in_page(request: Request) -> Response:
    return page(request, "sign-in")


def sign_in(request: Request) -> Response:
    with changing(request) as league:
        invitation = field_of(request, "token").rpartition("#")[2]
        return _signed_in(request, league, invitation, redirect(request, "me.html"))


def join(request: Request) -> Response:
    host, client = host_of(request), client_of(request)
    host.limit(_WRONG_CODES, "wrong codes", client, count=False)
    with changing(request) as league:
        if not invitations.is_join_code(league, field_of(request, "code")):
            host.limit(_WRONG_CODES, "wrong codes", client)
            raise HTTPException(403, "That is not this league's code. Ask its organiser.")
        host.limit(_JOINS, "new entrants", client)
        name = field_of(request, "name")
        id, token = invite_once(request, lambda: invitations.join(league, name), name)
        return _signed_in(request, league, token, redirect(request, f"me.html?link={id}"))


def sign_out(request: Request) -> Response:
    with changing(request) as league:
        league.store.tokens.revoke(session_of(request))
    response = redirect(request, "index.html")
    _set_cookie(request, response, "", seconds=0)
    return response


def table(request: Request) -> Response:
    return JSONResponse(host_of(request).site.pages.overview.standings.to_dict())


def openapi(request: Request) -> Response:
    document = files(__package__) / "openapi.json"
    return Response(document.read_bytes(), media_type="application/json")


def _signed_in(
    request: Request, league: LeagueFolder, invitation: str, response: Response
) -> Response:
    """Begin a session in place of the browser's last one, and add its cookie to `response`."""
    token = league.store.tokens.begin_session(invitation, _SESSION_SECONDS)
    if token is None:
        raise wrong_token(request)
    league.store.tokens.revoke(session_of(request))
    _set_cookie(request, response, token, _SESSION_SECONDS)
    return response


def _set_cookie(request: Request, response: Response, token: str, seconds: int) -> None:
    """Fit the cookie to the address that the browser used, with a proxy or without.

    Given no path, a browser takes the folder of the request, which is the league's root.
    """
    origin = request.headers.get("origin", "")
    is_https = request.url.scheme == "https" or origin.startswith("https:")
    name = host_of(request).cookie
    response.set_cookie(name, token, seconds, path=None, secure=is_https, httponly=True)


def _starter(league: LeagueFolder) -> str:
    return next(iter(python_starter("mybot", league.settings).values()))


def _package(address: str) -> str:
    return f"{address}kit/{package_name()}"
