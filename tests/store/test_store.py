"""The store, fed with games that were really played."""

import random
import sqlite3
from contextlib import closing
from dataclasses import replace

import pytest

from blocks import block_of, reports_of
from command import write_bot
from conquian import Rules
from conquian_arena.league.folder import LeagueFolder
from conquian_arena.league.settings import Settings
from conquian_arena.records.totals import seated
from conquian_arena.reports.standings import standings
from conquian_arena.scheduling.missing_games import MissingGames
from conquian_arena.store import Selection, database, results, schema


@pytest.fixture(scope="module")
def played(tmp_path_factory):
    """Both rotations of 40 deals between a talkative bot that sometimes raises, and random."""
    folder = tmp_path_factory.mktemp("played")
    bot = write_bot(folder / "chatty.py", "print('x' * 200); assert self.rng.random() > 0.03")
    batches = []
    for rotation, bots in enumerate(([bot, "random"], ["random", bot])):
        block = block_of(folder, bots, 40)
        seats = tuple(replace(s, id=id) for s, id in zip(block.bots, seated((1, 2), rotation)))
        block = replace(block, rotation=rotation, bots=seats)
        batches += [(block, game) for r in reports_of(folder, block) for game in r.games]
    return batches


def league_of(folder, batches):
    league = LeagueFolder.create(folder, Settings(Rules.classic(), 40))
    for name in ("chatty", "random"):
        league.store.bots.add(name, name, batches[0][0].bots[0].program, name)
    league.store.lineups.plan({(1, 2): 40})
    run = league.store.runs.begin(league.settings.limits)
    for block, game in batches:
        league.store.results.add(block, [game], "landlock", run)
    return league


def test_neither_order_nor_repeats_change_anything(played, tmp_path):
    jumbled = random.Random(1).sample(played * 2, 2 * len(played))
    with league_of(tmp_path / "a", played) as one, league_of(tmp_path / "b", jumbled) as other:
        assert list(one.store.games.select(details=True)) == list(
            other.store.games.select(details=True)
        )
        a, b = one.store.tallies.totals(), other.store.tallies.totals()
        assert [*a.games, *a.deals] == [*b.games, *b.deals]
        assert (a.usage, a.sandboxes) == (b.usage, b.sandboxes)
        assert [(bot.mu, bot.sigma) for bot in standings(a).bots] == [
            (bot.mu, bot.sigma) for bot in standings(b).bots
        ]
        assert sum(tally.deals for tally in a.deals) == 40


def test_selections(played, tmp_path):
    with league_of(tmp_path, played) as league:
        games = league.store.games
        every = list(games.select())
        lost = [g for g in every if g.winner is not None and g.bots[g.winner] == "random"]
        forfeits = [game for game in every if game.forfeit]
        assert list(games.select(Selection(bots={1}, result="loss"))) == lost
        assert list(games.select(Selection(bots={1}, result="loss"), skip=2)) == lost[2:]
        assert list(games.select(Selection(forfeit="exception"))) == forfeits != []
        assert games.count(Selection(bots={2}, forfeit="any")) == 0
        assert games.count(Selection(bots={1}, opponents={1})) == 0
        assert games.find(every[7].id[:7].upper()) == [every[7]]
        assert games.find("' OR 1") == games.find(every[7].id + "00") == []
        assert games.same_deal(every[7]) == every[6:8]


def test_a_bots_logs_are_capped_and_those_of_forfeits_go_last(played, tmp_path, monkeypatch):
    monkeypatch.setattr(results, "BOT_LOG_LIMIT", 20_000)
    with league_of(tmp_path, played) as league:
        logs = [
            (g.forfeit, g.details.logs[g.bots.index("chatty")])
            for g in league.store.games.select(details=True)
        ]
        [(size,)] = league.store.database.rows("SELECT sum(length(log)) FROM logs")
    assert 18_000 < size <= 20_000
    assert all("AssertionError" in log.trace for forfeit, log in logs if forfeit)
    assert any("was dropped" in entry.text for _, log in logs for entry in log.prints)


def test_an_older_league_is_upgraded_all_or_nothing(played, tmp_path, monkeypatch):
    with league_of(tmp_path, played) as league:
        before = list(league.store.games.select())
    step, released = "ALTER TABLE bots ADD COLUMN note TEXT;\n", schema.STEPS
    monkeypatch.setattr(schema, "STEPS", (*released, step + "NOT SQL"))
    with pytest.raises(Exception, match="syntax error") as failure:
        LeagueFolder(tmp_path)
    assert isinstance(failure.value.__cause__, sqlite3.Error)
    monkeypatch.setattr(schema, "STEPS", (*released, step))
    with LeagueFolder(tmp_path) as league:
        assert league.store.database.rows("PRAGMA user_version") == [(len(released) + 1,)]
        assert list(league.store.games.select()) == before


def test_resuming_a_deep_league_lists_only_the_next_deals(played, tmp_path):
    with league_of(tmp_path, played[1:]) as league:
        visit = next(MissingGames(league.store, league.settings.rules, 10_000_000).visits(set()))
    assert [list(deals[:2]) for deals in visit.deals] == [[played[0][1].deal, 40], [40, 41]]
    assert max(map(len, visit.deals)) <= 10_000


def test_the_log_is_checkpointed_only_while_no_other_writer_can_commit(tmp_path, monkeypatch):
    """A commit at the start of a checkpoint is what SQLite's WAL-reset bug needs."""
    path, connect, rivals = tmp_path / "league.db", sqlite3.connect, []

    def try_to_write(statement):
        if "wal_checkpoint" in statement:
            with closing(connect(path, timeout=0)) as rival:
                try:
                    rival.execute("BEGIN IMMEDIATE")
                    rivals.append("let in")
                except sqlite3.OperationalError as error:
                    rivals.append(error.sqlite_errorname)

    def watched(*arguments, **options):
        connection = connect(*arguments, **options)
        connection.set_trace_callback(try_to_write)
        return connection

    monkeypatch.setattr(sqlite3, "connect", watched)
    monkeypatch.setattr(database, "_LONGEST_LOG", 500_000)
    with closing(database.Database(path, create=True)) as stored:
        assert stored.rows("PRAGMA wal_autocheckpoint") == [(0,)]
        for number in range(100):
            with stored.transaction(write=True):
                stored.rows("INSERT INTO facts VALUES (?, ?)", number, "x" * 20_000)
            assert (tmp_path / "league.db-wal").stat().st_size < 600_000
        assert 4 <= len(rivals) <= 10 and set(rivals) == {"SQLITE_BUSY"}
        assert stored.rows("PRAGMA integrity_check") == [("ok",)]
