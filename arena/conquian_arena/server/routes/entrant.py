"""An entrant's private pages."""

from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Any

from limits import RateLimitItemPerMinute
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, Response, StreamingResponse

from conquian_arena.course.feedback import own_trace
from conquian_arena.errors import did_you_mean
from conquian_arena.intake.names import name_key
from conquian_arena.league import hand_ins
from conquian_arena.league.folder import LeagueFolder
from conquian_arena.league.hosted import HostedFolder
from conquian_arena.league.own_games import WITHHELD, is_withheld
from conquian_arena.records.bots import BotVersion
from conquian_arena.records.export import export_fields
from conquian_arena.records.games import FORFEIT_KINDS, GameRecord
from conquian_arena.reports.base import json_fields
from conquian_arena.reports.listing import Query
from conquian_arena.server import jobs
from conquian_arena.server.context import (
    changing,
    entrant_of,
    field_of,
    host_of,
    page,
    reading,
    redirect,
)
from conquian_arena.server.forms import new_link
from conquian_arena.server.own_lists import game_list, version_list
from conquian_arena.server.own_page import OwnState, own_details, own_state, private_deal
from conquian_arena.server.routes.signed_in import own_replay

_CHANGES = RateLimitItemPerMinute(10)
_QUICK_LIST = 200  # games; a longer list is a report
_REPORTS = RateLimitItemPerMinute(4)


def home(request: Request) -> Response:
    with reading(request) as league:
        state = _state(request, league)
        details = own_details(league, state)
        invitee, link = new_link(request, league)
    me = entrant_of(request)
    link = link if invitee == me.id else None
    return page(request, "me", 200, me=me, own=state, link=link, trace=own_trace, **details)


def state(request: Request) -> Response:
    with reading(request) as league:
        own = _state(request, league)
        playing = sum(bot.playing for bot in league.store.bots.all())
        has_opponents = playing >= league.settings.rules.players
    return JSONResponse(
        {
            "name": entrant_of(request).name,
            "alias": own.owner.alias,
            "version": own.bot and own.bot.version,
            "standing": own.standing and json_fields(own.standing),
            "summary": own.summary,
            "in_play": bool(own.bot and own.bot.playing and has_opponents and not own.paused),
            "waiting": sum(upload.status == "waiting" for upload in own.uploads),
            "max_bytes": host_of(request).site.pages.settings.max_bytes,
            "stamp": own.stamp,
        }
    )


def upload_status(request: Request) -> Response:
    me = entrant_of(request)
    with reading(request) as league:
        found = league.store.uploads.get(request.path_params["id"])
    if found is None or not (found.sender == me.id or found.owner == me.team):
        raise HTTPException(404, "You have no such upload.")
    refused = found.status == "refused"
    return JSONResponse(
        {
            "id": found.id,
            "status": found.status,
            "reason": found.notes[0] if refused else None,
            "notes": [] if refused else found.notes,
            "version": found.version,
            "arrived": datetime.fromtimestamp(found.arrived, UTC).isoformat(),
        }
    )


def set_alias(request: Request) -> Response:
    me = entrant_of(request)
    host_of(request).limit(_CHANGES, "changes", me.id)
    with changing(request) as league:
        register = league.register()
        if register.is_disqualified(me):
            raise HTTPException(403, "You are disqualified, so you cannot change your alias.")
        register.set_alias(register.owner(me), field_of(request, "alias"))
    return redirect(request, "me.html")


def go_back(request: Request) -> Response:
    me, version = entrant_of(request), field_of(request, "version")
    host_of(request).limit(_CHANGES, "changes", me.id)
    with changing(request) as league:
        hand_ins.go_back(league, me, int(version[:9]) if version.isdecimal() else 0)
    return redirect(request, "me.html")


def versions(request: Request) -> Response:
    bot = _bot(request)
    with HostedFolder(host_of(request).folder, "organiser") as league:
        return JSONResponse(version_list(league, bot))


async def games(request: Request) -> Response:
    query = await run_in_threadpool(_query, request)
    if query.limit is None or query.limit > _QUICK_LIST:
        report = await _report(request, "games", query=query)
        return StreamingResponse(report, media_type="application/json")

    def answer() -> Response:
        with reading(request) as league:
            return JSONResponse(game_list(league, query))

    return await run_in_threadpool(answer)


def game(request: Request) -> Response:
    return JSONResponse(export_fields(_deal(request, _bot(request))[0]))


def replay(request: Request) -> Response:
    bot = _bot(request)
    return own_replay(request, bot, _deal(request, bot))


async def habits(request: Request) -> Response:
    await run_in_threadpool(_bot, request)
    report = await _report(request, "habits", entrant=entrant_of(request).id)
    return StreamingResponse(report, media_type="text/html")


async def export(request: Request) -> Response:
    bot = await run_in_threadpool(_bot, request)
    saved = {"Content-Disposition": 'attachment; filename="games.jsonl"'}
    report = await _report(request, "export", version=bot.id)
    return StreamingResponse(report, headers=saved, media_type="application/jsonl")


def _state(request: Request, league: LeagueFolder) -> OwnState:
    return own_state(league, host_of(request).site.pages.overview, entrant_of(request))


def _bot(request: Request) -> BotVersion:
    with reading(request) as league:
        if bot := league.register().current(entrant_of(request)):
            return bot
    raise HTTPException(404, "You have no bot yet. Upload one first.")


def _deal(request: Request, bot: BotVersion) -> list[GameRecord]:
    """Return the bot's game that the address names, and then the other games of its deal."""
    with reading(request) as league:
        if not (deal := private_deal(league, bot, request.path_params["id"])):
            raise HTTPException(404, "Your bot has no such game, or several. Give its whole id.")
        if is_withheld(league, deal):
            raise HTTPException(404, f"{WITHHELD}.")
    return deal


def _query(request: Request) -> Query:
    given = request.query_params
    opponent, limit = given.get("opponent"), given.get("limit", "0")
    result: Any = given.get("result")
    if result not in (None, "win", "draw", "loss"):
        raise HTTPException(400, "A result is win, draw or loss.")
    if given.get("forfeit") not in (None, "any", *FORFEIT_KINDS):
        raise HTTPException(400, f"A forfeit is any, or one of {', '.join(FORFEIT_KINDS)}.")
    if not (limit.isdecimal() and len(limit) < 15):
        raise HTTPException(400, "A limit is a whole number.")
    if opponent is not None:
        with reading(request) as league:
            names = {bot.name for bot in league.store.bots.all()}
        if name_key(opponent) not in map(name_key, names):
            near = did_you_mean(opponent[:100], names)
            raise HTTPException(400, f"This league has no bot called {opponent[:40]!r}.{near}")
    lost_both, differed = (given.get(key) == "true" for key in ("lost_both", "differed"))
    name = _bot(request).name
    return Query(
        name, opponent, result, given.get("forfeit"), lost_both, int(limit) or None, differed
    )


async def _report(request: Request, job: str, **arguments: object) -> Iterator[bytes]:
    """Make a report in another process and in a file, so that it holds up no page or memory."""
    host = host_of(request)
    host.limit(_REPORTS, "reports", entrant_of(request).id)
    async with host.reports:
        reader = await run_in_threadpool(jobs.output, job, host.folder, b"", **arguments)

    def chunks() -> Iterator[bytes]:
        with reader:
            yield from iter(lambda: reader.read(1 << 18), b"")

    return chunks()
