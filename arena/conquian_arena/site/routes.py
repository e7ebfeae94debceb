"""The live site's routes, and `conquian serve`."""

import re
import socket
from collections.abc import Callable
from functools import partial

from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, Response

from conquian_arena.site.live import LiveSite
from conquian_arena.web.application import REVALIDATE, Endpoint, ErrorPages, web_application
from conquian_arena.web.server import is_loopback, is_private, run


def serve_site(site: LiveSite, listener: socket.socket, report: Callable[[str], None]) -> None:
    """Serve until Ctrl-C. `report` hears of any trouble in reading the league."""
    private = is_private(listener)
    application = web_application(
        site_endpoints(site),
        ErrorPages({"title": site.title}, report),
        answers_to=lambda name: is_loopback(name) or not private,
        advice="Use localhost or, to share it, start it with --host.",
        compress=not private,
    )
    run(application, listener)


def site_endpoints(site: LiveSite) -> list[Endpoint]:
    def page(path: str, render: Callable[..., str], *, lists_games: bool = False) -> Endpoint:
        def answer(request: Request) -> Response:
            query = _query(request) if lists_games else {}
            return HTMLResponse(render(**request.path_params, **query), headers=REVALIDATE)

        return Endpoint("GET", path, "anyone", answer)

    def status(request: Request) -> Response:
        return JSONResponse(site.status(), headers=REVALIDATE)

    return [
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
        Endpoint("GET", "/status.json", "anyone", status),
    ]


def _query(request: Request) -> dict[str, object]:
    page = request.query_params.get("page", "")
    return {
        "page": int(page) if re.fullmatch("[0-9]{1,12}", page) else 1,
        "only": request.query_params.get("only", ""),
    }
