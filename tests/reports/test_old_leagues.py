"""A league with more old versions than are rated together."""

import random

from conquian import Rules
from conquian_arena.league.folder import LeagueFolder
from conquian_arena.league.settings import Settings
from conquian_arena.records import totals
from conquian_arena.records.bots import Program
from conquian_arena.reports.bot_card import bot_card
from conquian_arena.reports.standings import standings
from conquian_arena.site.live import LiveSite
from staged_leagues import bot_of, play_deal, store_deals


def test_the_recent_tallies_give_the_same_table_and_cards(tmp_path, monkeypatch):
    monkeypatch.setattr(totals, "RECENT", 4)
    rng, current = random.Random(1), {}
    deals = [play_deal(Rules.classic(), [bot_of(0), bot_of(1)], rng) for _ in range(10)]
    with LeagueFolder.create(tmp_path, Settings(Rules.classic(), 3)) as league:
        for name in ["steady", *["ann", "bob"] * 6, "steady"]:
            current[name] = league.store.bots.add(name, name, Program(name), "")
            for other in current.keys() - {name}:
                store_deals(league, [current[other], current[name]], rng.sample(deals, 3), rng)
        whole, recent = league.store.tallies.totals(), league.store.tallies.totals(recent=True)

    assert recent.unread_games == whole.games.total() - recent.games.total() > 0
    assert standings(recent) == standings(whole)
    assert bot_card(recent, "ann") == bot_card(whole, "ann")
    ann, steady = bot_card(recent, "ann"), bot_card(recent, "steady")
    assert ([row.version for row in ann.versions], ann.earlier_versions) == ([6, 5], 4)
    assert [row.version for row in steady.versions] == [2, 1]  # the oldest, but replaced last
    assert len(bot_card(whole, "ann", all_versions=True).versions) == 6
    assert "4 earlier versions" in LiveSite(tmp_path, "").bot("2", page=1, only="")
