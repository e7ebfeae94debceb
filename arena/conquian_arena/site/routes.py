"""The live site's routes, and `conquian serve`."""

import re
import socket
from collections.abc import Callable
from functools import partial

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.middleware.gzip import GZipMiddleware
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, Response
from starlette.routing import Route

from conquian_arena.errors import ArenaError
from conquian_arena.site.live import LiveSite, Missing
from conquian_arena.web import rendering
from conquian_arena.web.server import HEADERS, LoopbackHosts, asset, is_private, run


def serve_site(site: LiveSite, listener: socket.socket, report: Callable[[str], None]) -> None:
    """Serve until Ctrl-C. `report` hears of any trouble in reading the league."""
    middleware = [Middleware(LoopbackHosts if is_private(listener) else GZipMiddleware)]
    run(site_application(site, middleware, report), listener)


def site_application(
    site: LiveSite, middleware: list[Middleware], report: Callable[[str], None]
) -> Starlette:
    reported = ""

    def page(path: str, render: Callable[..., str], *, lists_games: bool = False) -> Route:
        def endpoint(request: Request) -> Response:
            query = _query(request) if lists_games else {}
            return HTMLResponse(render(**request.path_params, **query), headers=HEADERS)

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
            rendering.problem(site.title, depth, heading, advice, hosted=site.hosted),
            status,
            HEADERS,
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
        Route("/status.json", lambda _: JSONResponse(site.status(), headers=HEADERS)),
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
