"""Every route of a hosted league, with who may use it. All others are the public site's."""

from collections.abc import Callable
from typing import Any

from starlette.requests import Request

from conquian_arena.play.routes import play_endpoints
from conquian_arena.server import receiving
from conquian_arena.server.forms import form_on
from conquian_arena.server.routes import entrant, organiser, play, public, signed_in
from conquian_arena.web.application import Access, Endpoint

_FORMS_PAGES = {"anyone": public.sign_in_page, "entrant": entrant.home, "organiser": organiser.home}


def _form(
    path: str, access: Access, answer: Callable[[Request], Any], *, limits_itself: bool = False
) -> Endpoint:
    return form_on(_FORMS_PAGES[access], Endpoint("POST", path, access, answer, limits_itself))


ROUTES = [
    Endpoint("GET", "/", "anyone", signed_in.standings),
    Endpoint("GET", "/index.html", "anyone", signed_in.standings),
    Endpoint("GET", "/games/{id}.html", "anyone", signed_in.replay),
    Endpoint("GET", "/enter.html", "anyone", public.enter),
    Endpoint("GET", "/mybot.py", "anyone", public.starter),
    Endpoint("GET", "/sign-in.html", "anyone", public.sign_in_page),
    _form("/sign-in", "anyone", public.sign_in),
    _form("/join", "anyone", public.join),
    _form("/sign-out", "anyone", public.sign_out),
    Endpoint("GET", "/api/league", "anyone", public.describe),
    Endpoint("GET", "/api/table", "anyone", public.table),
    Endpoint("GET", "/api/openapi.json", "anyone", public.openapi),
    Endpoint("POST", "/api/submissions", "entrant", receiving.upload, limits_itself=True),
    Endpoint("GET", "/api/submissions/{id}", "entrant", entrant.upload_status),
    Endpoint("GET", "/api/me", "entrant", entrant.state),
    Endpoint("GET", "/api/versions", "entrant", entrant.versions),
    Endpoint("GET", "/api/games", "entrant", entrant.games),
    Endpoint("GET", "/api/games/{id}", "entrant", entrant.game),
    Endpoint("GET", "/me.html", "entrant", entrant.home),
    _form("/me/upload", "entrant", receiving.upload_from_page, limits_itself=True),
    _form("/me/alias", "entrant", entrant.set_alias),
    _form("/me/version", "entrant", entrant.go_back),
    Endpoint("GET", "/me/games/{id}.html", "entrant", entrant.replay),
    Endpoint("GET", "/me/habits.html", "entrant", entrant.habits),
    Endpoint("GET", "/me/games.jsonl", "entrant", entrant.export),
    *play_endpoints(play.pages_for),
    Endpoint("GET", "/organiser.html", "organiser", organiser.home),
    _form("/organiser/invite", "organiser", organiser.invite),
    _form("/organiser/disqualify", "organiser", organiser.disqualify),
    _form("/organiser/reinstate", "organiser", organiser.lift_disqualification),
    _form("/organiser/lift-suspension", "organiser", organiser.lift_suspension),
    _form("/organiser/pause", "organiser", organiser.pause),
]
