"""Entrants play the league's bots in a browser. The games stay in memory, outside the league."""

import pickle
from functools import partial
from pathlib import Path
from threading import Lock

from limits import RateLimitItemPerMinute
from starlette.exceptions import HTTPException
from starlette.requests import Request

from conquian_arena.coach import Review
from conquian_arena.errors import log
from conquian_arena.play.game import HumanGame
from conquian_arena.play.game_room import Caps, GameRoom
from conquian_arena.play.opponents import LeagueOpponents
from conquian_arena.play.routes import PlayPages
from conquian_arena.play.running_game import Outcome
from conquian_arena.records.games import GameRecord
from conquian_arena.reports.words import plain
from conquian_arena.server import jobs
from conquian_arena.server.context import entrant_of, host_of, reading

_IDLE_TIME = 10 * 60  # seconds
_REQUESTS = RateLimitItemPerMinute(300)  # by one entrant; a move takes two
_NEW_GAMES = RateLimitItemPerMinute(10)  # by one entrant; each starts a bot's process
_opening = Lock()


def pages_for(request: Request) -> PlayPages:
    """Return the entrant's pages. New games follow league.toml as it is now."""
    host, me = host_of(request), entrant_of(request)
    host.limit(_REQUESTS, "requests", me.id)
    shared = host.site.pages
    if not (most := shared.settings.browser_games):
        raise HTTPException(403, "The organiser has turned off playing in a browser.")
    rules, caps = shared.settings.rules, Caps(most, games_each=1, idle_time=_IDLE_TIME)
    with _opening:
        if host.room is None:
            opponents = LeagueOpponents(host.folder, host.sandbox)
            host.room = GameRoom(rules, opponents, caps, _report, partial(_review, host.folder))
    host.room.rules, host.room.caps = rules, caps
    shell = vars(shared) | {"stamp": None}
    return PlayPages(host.room, str(me.id), shell, partial(_check_may_start, request))


def _check_may_start(request: Request) -> None:
    me = entrant_of(request)
    host_of(request).limit(_NEW_GAMES, "new games", me.id)
    with reading(request) as league:
        if league.register().is_disqualified(me):
            raise HTTPException(403, "You are disqualified, so you cannot play the league's bots.")
        if league.store.facts.paused.get():
            raise HTTPException(409, "The league is paused, so no bot can be started just now.")


def _review(folder: Path, game: GameRecord) -> Review:
    """Review a game in another process. It takes seconds, which would slow every page."""
    with jobs.output("review", folder, pickle.dumps(game)) as output:
        review: Review = pickle.load(output)
    return review


def _report(game: HumanGame, outcome: Outcome) -> None:
    if isinstance(outcome, Exception):
        log.info("A game in a browser failed: %s", plain(str(outcome), lines=True))
