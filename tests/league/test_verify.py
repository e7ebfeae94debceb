"""`verify` on several cores, and its quick test of a game against the thorough one."""

import random
import sqlite3
from contextlib import closing

import pytest

from conquian._arena.stored import result_if_sound
from conquian_arena import match
from conquian_arena.finals.verify import verify_with_finals
from conquian_arena.league import verify
from conquian_arena.league.folder import LeagueFolder
from conquian_arena.referee import dealing, replay
from conquian_arena.workers import batches


def first(view):
    return view.moves[0]


def test_several_processes_find_what_one_does(tmp_path, monkeypatch):
    match(first, "greedy", deals=30, out=tmp_path)
    with closing(sqlite3.connect(tmp_path / "league.db")) as db, db:
        db.execute("UPDATE games SET seeds = zeroblob(12) WHERE deal IN (3, 29) AND rotation = 1")
    monkeypatch.setattr(batches, "_ALONE", 0)
    monkeypatch.setattr(verify, "_PART", 4)
    monkeypatch.setattr(verify, "_BATCH", 1)
    with LeagueFolder(tmp_path) as league:
        alone, shared = (verify_with_finals(league, lambda _: None, jobs) for jobs in (1, 2))
    assert alone == shared and (shared.games, len(shared.problems)) == (60, 2)


@pytest.mark.parametrize("options", [{}, {"rules": "rummy", "players": 3, "max_rounds": 2}])
def test_the_quick_test_passes_no_game_that_the_thorough_one_refuses(tmp_path, options):
    match(first, "greedy", deals=2, seed=1, out=tmp_path, **options)
    with LeagueFolder(tmp_path) as league:
        rules, lineup = league.settings.rules, league.store.lineups.all()[0]
        versions = {bot.id: bot for bot in league.store.bots.all()}
        bots = [versions[id] for id in lineup.bots]
        _, _, game = next(league.store.games.packed(lineup))
        [deal] = dealing.deals(league.secret, dealing.deal_names(bots), 0, [0])
    assert (
        result_if_sound(rules, dealing.packs(deal.key), game.rounds).winner == game.verdict.winner
    )

    rng, refused = random.Random(1), 0
    for _ in range(400):
        at, piece = rng.randrange(len(game.rounds)), rng.randbytes(rng.randrange(2))
        data = game.rounds[:at] + piece + game.rounds[at + rng.choice([0, 1, 1000]) :]
        try:
            result = result_if_sound(rules, dealing.packs(deal.key), data)
        except (ValueError, LookupError):
            result = None
        if result is None:
            refused += 1
        else:
            replay.check(
                game._replace(rounds=data).unpack(rules, bots)._replace(winner=result.winner)
            )
    assert refused > 250
