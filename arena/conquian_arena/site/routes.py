"""The live site's routes, which `serve` and `host` share."""

import re
from collections.abc import Callable
from functools import lru_cache, partial

from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, Response

from conquian_arena.kit.files import kit_files
from conquian_arena.site.live import LiveSite
from conquian_arena.web.application import REVALIDATE, Endpoint, Missing, media_type_of


def site_endpoints(site: LiveSite) -> list[Endpoint]:
    def page(path: str, render: Callable[..., str], *, lists_games: bool = False) -> Endpoint:
        def answer(request: Request) -> Response:
            query = _query(request) if lists_games else {}
            return HTMLResponse(render(**request.path_params, **query), headers=REVALIDATE)

        return Endpoint("GET", path, "anyone", answer)

    def status(request: Request) -> Response:
        return JSONResponse(site.status(), headers=REVALIDATE)

    latest_kit = lru_cache(maxsize=1)(partial(kit_files, title=site.title, on_site=True))

    def kit_file(request: Request) -> Response:
        name, files = request.path_params["name"] or "index.html", latest_kit(site.pages.settings)
        if name not in files:
            raise Missing("The kit has no such file")
        return Response(files[name], headers=REVALIDATE, media_type=media_type_of(name))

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
        Endpoint("GET", "/kit/{name:path}", "anyone", kit_file),
        Endpoint("GET", "/status.json", "anyone", status),
    ]


def _query(request: Request) -> dict[str, object]:
    page = request.query_params.get("page", "")
    return {
        "page": int(page) if re.fullmatch("[0-9]{1,12}", page) else 1,
        "only": request.query_params.get("only", ""),
    }
