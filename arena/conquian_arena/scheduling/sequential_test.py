"""The schedule of a match that ends as soon as a sequential test decides."""

from collections.abc import Iterable, Iterator

from conquian import Rules
from conquian_arena.ranking.sprt import Sprt
from conquian_arena.records.runs import Progress
from conquian_arena.records.totals import BotIds
from conquian_arena.scheduling.round_robin import RoundRobin
from conquian_arena.scheduling.schedule import Finished
from conquian_arena.store import Lineup, Store


class SequentialTest(RoundRobin):
    """Admits deals in the order of their numbers, and none past the one that decides.

    Quick games finish first, so the order of finishing would bias the test, and would make the
    stored games depend on --jobs.
    """

    def __init__(
        self, store: Store, rules: Rules, most_deals: int, test: Sprt, bots: BotIds
    ) -> None:
        """`bots` are the ids of the one that is being tested, and of its opponent's copies."""
        super().__init__(store, rules, most_deals)
        self._test = test
        self._tested = bots
        self._waiting: dict[tuple[int, int], dict[int, Finished]] = {}  # by lineup and deal
        self._order = _deals_in_order(store.lineups.all())
        self._next = next(self._order, None)

    @property
    def decided(self) -> bool:
        return self._test.decision is not None

    def admit(self, finished: Finished) -> Iterable[Finished]:
        block = finished.block
        for game in finished.games:
            by_rotation = self._waiting.setdefault((block.lineup, game.deal), {})
            by_rotation[block.rotation] = finished._replace(games=[game])
        admitted: dict[tuple[int, int, str], Finished] = {}
        while not self.decided and (whole := self._take_next_deal()):
            lineup = [bot.id for bot in whole[0].block.bots]
            places = [lineup.index(bot) for bot in self._tested]
            self._test.add([one.games[0].verdict for one in whole], places)
            for one in whole:
                key = one.block.lineup, one.block.rotation, one.sandbox
                admitted.setdefault(key, one._replace(games=[])).games.extend(one.games)
        return admitted.values()

    def held_back(self) -> Iterable[Finished]:
        if not self.decided:
            for by_rotation in self._waiting.values():
                yield from by_rotation.values()

    def _take_next_deal(self) -> list[Finished]:
        """Its games by rotation, if all are in."""
        seats = self._rules.players
        if self._next is None or len(self._waiting.get(self._next, ())) < seats:
            return []
        by_rotation, self._next = self._waiting.pop(self._next), next(self._order, None)
        return [by_rotation[rotation] for rotation in range(seats)]

    def progress(self, workers: int) -> Progress:
        done, cap, *_ = super().progress(workers)
        return Progress(done, done) if self.decided else Progress(done, cap, may_stop_early=True)


def _deals_in_order(lineups: list[Lineup]) -> Iterator[tuple[int, int]]:
    """Three or four bots can sit in several orders, which take turns."""
    for deal in range(max(lineup.planned for lineup in lineups)):
        yield from ((lineup.id, deal) for lineup in lineups if deal < lineup.planned)
