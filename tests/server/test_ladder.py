"""Who plays next in a hosted league. The blocks here take no time, and only claim to."""

from collections import Counter

import pytest

from conquian import Rules
from conquian_arena.league.folder import LeagueFolder
from conquian_arena.league.settings import Settings
from conquian_arena.records.blocks import Block
from conquian_arena.records.bots import Limits, Program
from conquian_arena.records.totals import Usage, seated
from conquian_arena.server.ladder import LadderSchedule
from conquian_arena.store import Stored


class Field:
    def __init__(self, league):
        self.store, self.seconds = league.store, {}
        self.ladder = LadderSchedule(league.store, Rules.classic(), 200)
        self.ladder.progress(workers=2)

    def enter(self, *names, seconds=0.001):
        for name in names:
            self.seconds[name] = seconds
            self.store.bots.add(name, name, Program(name), "")
        self.ladder.follow({bot.id for bot in self.store.bots.all() if bot.playing})

    def names(self, planned):
        return {self.ladder.bots[bot].name for bot in planned.lineup.bots}

    def play(self, planned=None):
        planned = planned or self.ladder.next_block(())
        bots = seated(tuple(self.ladder.bots[b] for b in planned.lineup.bots), planned.rotation)
        block = Block("", planned.lineup.id, planned.rotation, None, Limits(), bots, (), ())
        usage = [Usage(1, self.seconds[bot.name] * len(planned.deals), 0) for bot in bots]
        self.ladder.note_stored(block, Stored(list(planned.deals), usage))
        self.ladder.note_ended(block, [], 0)
        return planned


@pytest.fixture
def field(tmp_path):
    with LeagueFolder.create(tmp_path / "league", Settings(Rules.classic(), 200)) as league:
        yield Field(league)


def test_every_game_is_handed_out_once(field):
    field.enter(*"abcd")
    games = Counter()
    while planned := field.ladder.next_block(()):
        field.play(planned)
        games.update((planned.lineup.bots, planned.rotation, deal) for deal in planned.deals)
    assert (len(games), set(games.values())) == (6 * 2 * 200, {1})


def test_a_slow_bot_leaves_a_worker_free_and_does_not_hold_up_the_others(field):
    field.enter(*"abcd")
    field.enter("slow", seconds=30)
    held, others = None, 0
    while planned := field.ladder.next_block(()):
        if "slow" in field.names(planned):
            assert held is None
            held = planned
        else:
            others += len(field.play(planned).deals)
    assert (held is not None, others) == (True, 6 * 2 * 200)


def test_replaced_and_suspended_versions_have_departed(field):
    field.enter(*"abc")
    assert not field.ladder.departed
    ids = {bot.name: id for id, bot in field.ladder.bots.items()}
    field.enter("a")
    field.ladder.withdraw(ids["b"])
    assert field.ladder.departed == {ids["a"], ids["b"]}


def test_a_lineup_in_flight_outlasts_a_new_plan(field):
    field.enter(*"ab")
    planned = field.ladder.next_block(())
    field.enter("a", "c")
    assert field.store.lineups.get(planned.lineup.id).bots == planned.lineup.bots
    field.play(planned)
    assert planned.lineup.bots not in {field.play().lineup.bots for _ in range(10)}
