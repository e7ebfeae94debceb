"""The round robin of a hosted league, which bots join and leave while it is played.

Bots take turns by the time that they have used, so a slow one gets fewer games and no more time.
In its turn a bot plays the opponent with whom it has spent the least, which puts newcomers first.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Container, Sequence
from dataclasses import dataclass
from math import log2

from conquian import Rules
from conquian._arena import rule_set
from conquian_arena.records.blocks import Block, SeatedBot
from conquian_arena.records.bots import BotVersion
from conquian_arena.records.runs import Progress
from conquian_arena.scheduling.missing_games import MissingGames
from conquian_arena.scheduling.schedule import Pace, PlannedBlock, Schedule, block_size
from conquian_arena.store import Lineup, Store, Stored

_SLOW = 2.0  # seconds a game; such a bot gets at most half of the workers
_QUICKEST = 0.002  # seconds a game: the referee's own share


@dataclass(eq=False)
class _Pairing:
    lineup: Lineup
    next_deal: int
    blocks: int = 0  # that have been chosen, and have not ended


class LadderSchedule(Schedule):
    def __init__(self, store: Store, rules: Rules, deals: int) -> None:
        self.withdrawn: set[int] = set()
        self._store, self._rules, self._deals = store, rules, deals
        self._first_deals = max(2, rule_set(rules).default_deals // 10)
        self._bots: dict[int, BotVersion] = {}
        self._playing: set[int] = set()
        self._pairings: dict[int, _Pairing] = {}  # by lineup id
        self._open: dict[int, list[_Pairing]] = {}  # those with deals to hand out, by bot
        self._ready: list[PlannedBlock] = []
        self._in_flight: Counter[int] = Counter()  # blocks, by bot
        self._used: defaultdict[str, float] = defaultdict(float)  # seconds, over all its versions
        self._pace = Pace()
        self._workers = 1
        for lineup in store.lineups.all():
            self._pace.games.update(dict.fromkeys(lineup.bots, lineup.games))
        self._pace.seconds.update({id: each.seconds for id, each in store.bots.usage().items()})

    @property
    def bots(self) -> dict[int, BotVersion]:
        return self._bots

    @property
    def departed(self) -> frozenset[int]:
        return frozenset(self._bots.keys() - self._playing | self.withdrawn)

    @property
    def has_games(self) -> bool:
        return bool(self._open)

    def follow(self, playing: Collection[int]) -> None:
        """Plan for these versions. Blocks in flight go on."""
        busy = {id: pairing for id, pairing in self._pairings.items() if pairing.blocks}
        lineups: list[Lineup] = []
        if len(playing) >= self._rules.players:
            missing = MissingGames(self._store, self._rules, self._deals, playing, busy=busy)
            self._bots |= missing.playing | self._bots
            lineups = missing.lineups
        # Time that a bot did not need while others played is no credit to spend now.
        clock = min(map(self._time_used, self._open), default=0.0)
        self._playing, self._pairings, self._open = set(playing), busy, {}
        for lineup in lineups:
            no_gaps = lineup.games == lineup.reached * len(lineup.bots)
            next_deal = lineup.reached if no_gaps else 0
            pairing = self._pairings.setdefault(lineup.id, _Pairing(lineup, next_deal))
            pairing.lineup = lineup
            for bot in lineup.bots:
                self._open.setdefault(bot, []).append(pairing)
                self._used[self._key(bot)] = max(self._time_used(bot), clock)

    def next_block(self, running: Container[SeatedBot]) -> PlannedBlock | None:
        for gone in [b for b in self._ready if not self._all_play(b.lineup)]:
            self._ready.remove(gone)
            self._pairings[gone.lineup.id].blocks -= 1
        while not (block := next((b for b in self._ready if self._has_room(b.lineup)), None)):
            if not self._choose(running):
                return None
        self._ready.remove(block)
        self._in_flight.update(block.lineup.bots)
        return block

    def note_stored(self, block: Block, stored: Stored) -> None:
        self._pace.add(block, stored)
        for bot, usage in zip(block.bots, stored.usage, strict=True):
            self._used[self._key(bot.id)] += usage.seconds

    def note_ended(self, block: Block, unplayed: Sequence[int], starting: float) -> None:
        self._in_flight.subtract(bot.id for bot in block.bots)
        pairing = self._pairings[block.lineup]
        if unplayed:
            self._ready.insert(0, PlannedBlock(pairing.lineup, block.rotation, unplayed))
        else:
            pairing.blocks -= 1

    def withdraw(self, bot: int) -> None:
        self.withdrawn.add(bot)

    def plan_more(self) -> bool:
        return False

    def progress(self, workers: int) -> Progress:
        self._workers = workers
        return Progress(0, 0)

    def _choose(self, running: Container[SeatedBot]) -> bool:
        """Make the next deals of one lineup ready. Return whether any lineup could have them."""

        def cost(pairing: _Pairing) -> tuple[float, int]:
            bots = pairing.lineup.bots
            seconds = (pairing.next_deal + self._first_deals) * self._seconds_a_game(bots)
            warm = sum(SeatedBot(bot, seat) in running for seat, bot in enumerate(bots))
            return round(log2(seconds)), -warm  # among near equals, save a start

        for bot in sorted(self._open, key=self._time_used):
            self._open[bot] = left = [
                each
                for each in self._open[bot]
                if each.next_deal < each.lineup.planned and self._all_play(each.lineup)
            ]
            if free := [each for each in left if self._has_room(each.lineup)]:
                self._hand_out(min(free, key=cost), bot)
                return True
            if not left:
                del self._open[bot]
        return False

    def _hand_out(self, pairing: _Pairing, chooser: int) -> None:
        lineup, first = pairing.lineup, pairing.next_deal
        timed = self._pace.is_known(lineup.bots)
        most = block_size(self._seconds_a_game(lineup.bots)) if timed else 1
        size = min(max(self._first_deals, 2 * first), most)
        deals = range(first, min(first + size, lineup.planned))
        pairing.next_deal = deals.stop
        self._used[self._key(chooser)] += _QUICKEST * len(deals)
        for rotation in range(len(lineup.bots)):
            if missing := self._store.lineups.missing(lineup, rotation, deals):
                self._ready.append(PlannedBlock(lineup, rotation, missing))
                pairing.blocks += 1

    def _all_play(self, lineup: Lineup) -> bool:
        return self._playing.issuperset(lineup.bots) and self.withdrawn.isdisjoint(lineup.bots)

    def _has_room(self, lineup: Lineup) -> bool:
        return all(
            self._in_flight[bot] < max(1, self._workers // 2)
            or (self._pace.is_known([bot]) and self._seconds_a_game([bot]) < _SLOW)
            for bot in lineup.bots
        )

    def _seconds_a_game(self, bots: Sequence[int]) -> float:
        return _QUICKEST + self._pace.seconds_a_game(bots)

    def _time_used(self, bot: int) -> float:
        return self._used[self._key(bot)]

    def _key(self, bot: int) -> str:
        return self._bots[bot].id_name or self._bots[bot].name
