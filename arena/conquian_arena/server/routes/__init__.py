"""Every route of a hosted league, with who may use it. All others are the public site's."""

from conquian_arena.play.routes import play_endpoints
from conquian_arena.server import receiving
from conquian_arena.server.routes import entrant, organiser, play, public
from conquian_arena.web.application import Endpoint

ROUTES = [
    Endpoint("GET", "/enter.html", "anyone", public.enter),
    Endpoint("GET", "/mybot.py", "anyone", public.starter),
    Endpoint("GET", "/sign-in.html", "anyone", public.sign_in_page),
    Endpoint("POST", "/sign-in", "anyone", public.sign_in),
    Endpoint("POST", "/join", "anyone", public.join),
    Endpoint("POST", "/sign-out", "anyone", public.sign_out),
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
    Endpoint("POST", "/me/upload", "entrant", receiving.upload_from_page, limits_itself=True),
    Endpoint("POST", "/me/alias", "entrant", entrant.set_alias),
    Endpoint("POST", "/me/version", "entrant", entrant.go_back),
    Endpoint("GET", "/me/games/{id}.html", "entrant", entrant.replay),
    Endpoint("GET", "/me/habits.html", "entrant", entrant.habits),
    Endpoint("GET", "/me/games.jsonl", "entrant", entrant.export),
    *play_endpoints(play.pages_for),
    Endpoint("GET", "/organiser.html", "organiser", organiser.home),
    Endpoint("POST", "/organiser/invite", "organiser", organiser.invite),
    Endpoint("POST", "/organiser/disqualify", "organiser", organiser.disqualify),
    Endpoint("POST", "/organiser/reinstate", "organiser", organiser.lift_disqualification),
    Endpoint("POST", "/organiser/lift-suspension", "organiser", organiser.lift_suspension),
    Endpoint("POST", "/organiser/pause", "organiser", organiser.pause),
]
