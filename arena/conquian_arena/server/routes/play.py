"""Entrants play the league's bots in a browser. The games stay in memory, outside the league."""

from threading import Lock

from limits import RateLimitItemPerMinute
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response

from conquian_arena.errors import log
from conquian_arena.play import routes
from conquian_arena.play.game import HumanGame
from conquian_arena.play.game_room import Caps, GameRoom
from conquian_arena.play.opponents import LeagueOpponents
from conquian_arena.play.routes import PlayPages, PlayRoute
from conquian_arena.play.running_game import Outcome
from conquian_arena.reports.words import plain
from conquian_arena.server.context import entrant_of, host_of, reading
from conquian_arena.server.guards import Endpoint, limited
from conquian_arena.server.reviews import review_elsewhere

_IDLE_TIME = 10 * 60  # seconds
_REQUESTS = RateLimitItemPerMinute(300)  # by one entrant; a move takes two
_NEW_GAMES = RateLimitItemPerMinute(10)  # by one entrant; each starts a bot's process
_opening = Lock()


def endpoints() -> list[Endpoint]:
    return [_endpoint(route) for route in routes.ROUTES]


def _endpoint(route: PlayRoute) -> Endpoint:
    async def answer(request: Request) -> Response:
        host = host_of(request)
        host.limit(_REQUESTS, "requests", entrant_of(request).id)
        pages = await run_in_threadpool(_pages, request)
        if route.starts_a_game:
            await run_in_threadpool(_check_may_start, request)
        too_large = HTTPException(413, "That request is too large.")
        request = limited(request, routes.LARGEST_BODY, too_large)
        return await pages.respond(route, request)

    return Endpoint(route.method, route.path, "entrant", answer, limits_itself=True)


def _pages(request: Request) -> PlayPages:
    """New games follow league.toml as it is now."""
    host = host_of(request)
    shared = host.site.pages
    if not (most := shared.settings.browser_games):
        raise HTTPException(403, "The organiser has turned off playing in a browser.")
    rules, caps = shared.settings.rules, Caps(most, games_each=1, idle_time=_IDLE_TIME)
    with _opening:
        if host.room is None:
            opponents = LeagueOpponents(host.folder, host.sandbox)
            host.room = GameRoom(rules, opponents, caps, _report, review_elsewhere)
    host.room.rules, host.room.caps = rules, caps
    shell = vars(shared) | {"stamp": None}
    return PlayPages(host.room, lambda asked: str(entrant_of(asked).id), lambda _: shell)


def _check_may_start(request: Request) -> None:
    me = entrant_of(request)
    host_of(request).limit(_NEW_GAMES, "new games", me.id)
    with reading(request) as league:
        if league.register().is_disqualified(me):
            raise HTTPException(403, "You are disqualified, so you cannot play the league's bots.")
        if league.store.facts.paused.get():
            raise HTTPException(409, "The league is paused, so no bot can be started just now.")


def _report(game: HumanGame, outcome: Outcome) -> None:
    if isinstance(outcome, Exception):
        log.info("A game in a browser failed: %s", plain(str(outcome), lines=True))
