"""The schedule of a match that ends as soon as a sequential test decides."""

from collections import defaultdict
from collections.abc import Container, Iterable, Iterator
from math import inf
from time import monotonic

from conquian import Rules
from conquian_arena.ranking.sprt import Sprt
from conquian_arena.records.blocks import SeatedBot
from conquian_arena.records.runs import Progress
from conquian_arena.records.totals import BotIds, Verdict
from conquian_arena.scheduling.round_robin import RoundRobin
from conquian_arena.scheduling.schedule import Finished, PlannedBlock
from conquian_arena.store import Lineup, Store


class SequentialTest(RoundRobin):
    """Admits deals in the order of their numbers, and none past the one that decides.

    Quick games finish first, so the order of finishing would bias the test, and would make the
    stored games depend on --jobs. Stored deals count first, so a test can be resumed.
    """

    def __init__(
        self,
        store: Store,
        rules: Rules,
        most_deals: int,
        test: Sprt,
        bots: BotIds,
        seconds: float = inf,
    ) -> None:
        """`bots` are the ids of the one that is being tested, and of its opponent's copies."""
        super().__init__(store, rules, most_deals)
        self._test = test
        self._began = monotonic()
        self._until = self._began + seconds
        lineups = store.lineups.all()
        self._places = {x.id: [x.bots.index(bot) for bot in bots] for x in lineups}
        # Both are by lineup and deal, and hold what the test has yet to count.
        self._verdicts: defaultdict[tuple[int, int], dict[int, Verdict]] = defaultdict(dict)
        self._unstored: defaultdict[tuple[int, int], list[Finished]] = defaultdict(list)
        for lineup in lineups:
            for deal, rotation, verdict in store.games.verdicts(lineup):
                self._verdicts[lineup.id, deal][rotation] = verdict
        self._order = _deals_in_order(lineups)
        self._next = next(self._order, None)
        self._count_whole_deals()

    @property
    def decided(self) -> bool:
        return self._test.decision is not None

    def next_block(self, running: Container[SeatedBot]) -> PlannedBlock | None:
        return super().next_block(running) if monotonic() < self._until else None

    def admit(self, finished: Finished) -> Iterable[Finished]:
        block = finished.block
        for game in finished.games:
            self._verdicts[block.lineup, game.deal][block.rotation] = game.verdict
            self._unstored[block.lineup, game.deal].append(finished._replace(games=[game]))
        admitted: dict[tuple[int, int, str], Finished] = {}
        for one in self._count_whole_deals():
            key = one.block.lineup, one.block.rotation, one.sandbox
            admitted.setdefault(key, one._replace(games=[])).games.extend(one.games)
        return admitted.values()

    def held_back(self) -> Iterable[Finished]:
        if not self.decided:
            for games in self._unstored.values():
                yield from games

    def progress(self, workers: int) -> Progress:
        """It gives no estimate of the time, since a test may decide long before its cap."""
        progress = super().progress(workers)._replace(sprt=self._test.result(), seconds_left=None)
        if self.decided:
            return progress._replace(total=progress.done)
        if self._until < inf:
            spent, left = monotonic() - self._began, max(0.0, self._until - monotonic())
            fitting = max(1, int(progress.done * (1 + left / max(spent, 1e-3))))
            progress = progress._replace(total=min(progress.total, fitting), seconds_left=left)
        return progress._replace(may_stop_early=True)

    def _count_whole_deals(self) -> list[Finished]:
        """Give the test each next deal that is complete. Return those of its games to store."""
        seats, games = self._rules.players, []
        while not self.decided and self._next and len(self._verdicts[self._next]) == seats:
            verdicts, (lineup, _) = self._verdicts.pop(self._next), self._next
            self._test.add([verdicts[rotation] for rotation in range(seats)], self._places[lineup])
            games += self._unstored.pop(self._next, [])
            self._next = next(self._order, None)
        return games


def _deals_in_order(lineups: list[Lineup]) -> Iterator[tuple[int, int]]:
    """Three or four bots can sit in several orders, which take turns."""
    for deal in range(max(lineup.planned for lineup in lineups)):
        yield from ((lineup.id, deal) for lineup in lineups if deal < lineup.planned)
