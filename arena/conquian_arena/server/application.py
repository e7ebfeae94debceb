"""The routes, the guards and the public site, put together; and how a refusal is shown."""

import errno

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.middleware.gzip import GZipMiddleware
from starlette.requests import ClientDisconnect, Request
from starlette.responses import HTMLResponse, JSONResponse, Response
from starlette.routing import Mount

from conquian_arena.errors import ArenaError, log
from conquian_arena.league.uploads import Barred, TooLarge, TooOften
from conquian_arena.server.context import Host, host_of, page, root_of
from conquian_arena.server.guards import Doorway
from conquian_arena.server.routes import ROUTES
from conquian_arena.site.live import Missing
from conquian_arena.site.routes import site_application
from conquian_arena.web import rendering

_STATUSES = {Barred: 403, Missing: 404, TooLarge: 413, TooOften: 429, ClientDisconnect: 400}
_HEADINGS = {403: "You cannot do that", 404: "There is no such page", 429: "Not so fast"}


def application(host: Host, *, private: bool) -> Starlette:
    squeezing = [] if private else [Middleware(GZipMiddleware, compresslevel=1)]
    site = site_application(host.site, squeezing, lambda error: log.info("Error: %s", error))
    app = Starlette(
        routes=[*(endpoint.route() for endpoint in ROUTES), Mount("", site)],
        middleware=[Middleware(Doorway, host.site.pages.settings.address, private=private)],
        exception_handlers=dict.fromkeys(
            (HTTPException, ArenaError, OSError, *_STATUSES), _refusal
        ),
    )
    app.state.host = host
    return app


def _refusal(request: Request, error: Exception) -> Response:
    headers = None
    if isinstance(error, HTTPException):
        status, message, headers = error.status_code, error.detail, error.headers
    elif type(error) in _STATUSES:
        status, message = _STATUSES[type(error)], str(error)
    else:
        log.info("Error: %s", error)  # it may name the organiser's folders
        status = 507 if getattr(error, "errno", 0) in (errno.ENOSPC, errno.EDQUOT) else 503
        message = "The host has trouble of its own, and did nothing. Tell the organiser."
    if request.url.path.startswith("/api/") or request.headers.get("accept") == "application/json":
        scheme = {"WWW-Authenticate": "Bearer"} if status == 401 else None
        return JSONResponse({"error": message}, status, headers or scheme)
    if status == 401:
        return page(request, "sign-in", 401, problem=request.method == "POST" and message)
    heading, title = _HEADINGS.get(status, "That did not work"), host_of(request).site.title
    depth = root_of(request).count("/")
    return HTMLResponse(
        rendering.problem(title, depth, heading, message, hosted=True), status, headers
    )
