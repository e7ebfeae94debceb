"""An entrant's own versions and games, as the HTTP API lists them."""

from dataclasses import replace
from typing import Any

from conquian_arena.league.folder import LeagueFolder
from conquian_arena.league.own_games import is_withheld
from conquian_arena.records.bots import BotVersion
from conquian_arena.reports.base import json_fields
from conquian_arena.reports.listing import Query, in_league
from conquian_arena.reports.roster import roster


def version_list(league: LeagueFolder, bot: BotVersion) -> dict[str, Any]:
    """`league` is opened for the organiser, since only then has a bot its files and parameters."""
    versions = roster(league.store.tallies.totals(), league.outdated()).bots
    rows = [row for row in versions if row.name == bot.name]
    # Any other source is a path on the organiser's machine.
    rows = [row if row.source.startswith("upload:") else replace(row, source="") for row in rows]
    return {"bots": list(map(json_fields, rows))}


def game_list(league: LeagueFolder, query: Query) -> dict[str, Any]:
    """List the games that answer the query, but not those that could not be opened yet."""
    listed, games = in_league(league, query), league.store.games
    deals = games.deals(filter(None, (games.place_of(row.id) for row in listed)))
    shown = [row for row, deal in zip(listed, deals, strict=True) if not is_withheld(league, deal)]
    return {
        "total": listed.total - (len(listed) - len(shown)),
        "games": [json_fields(row) | {"forced_cards": row.forced_cards} for row in shown],
    }
