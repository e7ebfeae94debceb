import sqlite3
from contextlib import closing

import numpy as np
import pytest

from conquian_arena.errors import ArenaError
from conquian_arena.records.games import forfeited
from conquian_arena.records.totals import DealTally
from conquian_arena.reports.bot_card import bot_card
from conquian_arena.reports.standings import standings
from simulated_leagues import DRAW, pairing, simulate, store_tallies, totals_of


@pytest.mark.parametrize("seats", [2, 3, 4])
def test_stored_tallies_give_the_tables_that_they_gave_in_memory(seats, tmp_path):
    deals = simulate(np.linspace(2, -2, 6), 10, np.random.default_rng(0), seats=seats)
    deals.append(DealTally(deals[0].lineup, (DRAW,) * (seats - 1) + (forfeited(1, seats),), 3))
    league, totals = store_tallies(tmp_path, deals), totals_of(deals)
    assert league.table().to_dict() == standings(totals).to_dict()
    for bot in totals.versions:
        assert league.table(bot=bot.name).to_dict() == bot_card(totals, bot.name).to_dict()


@pytest.mark.parametrize(
    "change",
    [
        "lineups SET bots = '1 2 3' WHERE id = 1",
        "lineups SET bots = '1 x' WHERE id = 1",
        "lineups SET bots = '1 9' WHERE id = 1",
        *(
            f"{table} SET {column} = {value} WHERE lineup = 1"
            for table, counts in [("game_tallies", "games"), ("deal_tallies", "deals")]
            for column in ("lineup", counts)
            for value in ("-1", "0", "1.5", "'x'", "x'31'")
        ),
        "game_tallies SET lineup = 9 WHERE lineup = 1",
        "game_tallies SET rotation = -1 WHERE rotation = 0",
        "game_tallies SET rotation = 2 WHERE rotation = 0",
        *(f"game_tallies SET verdict = '{code}'" for code in ("", "2", "c", "01")),
        *(f"deal_tallies SET verdicts = '{codes}'" for codes in ("", "0", "02", "010")),
    ],
)
def test_an_impossible_tally_is_refused(change, tmp_path):
    league = store_tallies(tmp_path, [*pairing(0, 1, WW=3), *pairing(1, 2, WD=3)])
    with closing(sqlite3.connect(tmp_path / "league.db")) as database, database:
        database.execute(f"UPDATE {change}")
    with pytest.raises(ArenaError, match=r"damaged|BLOB"):
        league.table()
