"""The public pages that show more to an entrant who is signed in."""

from starlette.requests import Request
from starlette.responses import HTMLResponse, Response

from conquian_arena import coach
from conquian_arena.league.own_games import is_withheld
from conquian_arena.records.bots import BotVersion
from conquian_arena.records.games import GameRecord
from conquian_arena.server.context import host_of, page, reading, session_of
from conquian_arena.server.own_page import private_deal
from conquian_arena.web.application import REVALIDATE
from conquian_arena.web.replay_script import replay_values

_UNCOMPRESSED = {"Content-Encoding": "identity"}  # as every private page is


def standings(request: Request) -> Response:
    """The standings, with the visitor's row marked."""
    site = host_of(request).site
    if bot := _visitors_bot(request):
        return HTMLResponse(site.standings(you=bot.name))
    return HTMLResponse(site.standings(), headers=REVALIDATE)


def replay(request: Request) -> Response:
    """A replay, with the prints and traceback of the visitor's bot if it played."""
    id = request.path_params["id"]
    if bot := _visitors_bot(request):
        with reading(request) as league:
            deal = private_deal(league, bot, id)
            is_own = bool(deal) and not is_withheld(league, deal)
        if is_own:
            response = own_replay(request, bot, deal)
            response.headers.update(_UNCOMPRESSED)
            return response
    return HTMLResponse(host_of(request).site.replay(id), headers=REVALIDATE)


def own_replay(request: Request, bot: BotVersion, deal: list[GameRecord]) -> Response:
    """The page for the first game of `deal`, as `private_deal` gives it."""
    game = deal[0]
    log = game.details and game.details.logs[game.bots.index(bot.name)]
    review = coach.saved(host_of(request).folder, game.id)
    return page(request, "own-replay", 200, log=log, **replay_values(game, deal, review))


def _visitors_bot(request: Request) -> BotVersion | None:
    if not session_of(request):
        return None
    with reading(request) as league:
        holder = league.store.tokens.holder(session_of(request))
        if holder is None or holder.entrant is None:
            return None
        me = league.store.entrants.get(holder.entrant)
        return None if me.removed else league.register().current(me)
