"""The familiar TrueSkill table, rated one game after another, for comparison."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from conquian import Rules
from conquian_arena.ranking.field import Field
from conquian_arena.ranking.results import Record, game_results
from conquian_arena.ranking.skill import Ladder
from conquian_arena.records.bots import Entrant
from conquian_arena.records.totals import Lineup, Totals, Verdict


@dataclass(frozen=True)
class SequentialStanding:
    entrant: Entrant
    record: Record
    mu: float
    sigma: float

    @property
    def conservative(self) -> float:
        return self.mu - 3 * self.sigma


@dataclass(frozen=True)
class SequentialStandings:
    rules: Rules
    bots: Sequence[SequentialStanding]  # best first
    unranked: Sequence[Entrant]  # suspended, or with no game that counts
    games: int
    sandboxes: Mapping[str, int]
    predictable: bool


def sequential(
    totals: Totals, games: Iterable[tuple[Lineup, Verdict]], *, all_versions: bool = False
) -> SequentialStandings:
    """Rate `games`, each given as its entrant ids by seat and its verdict, in their order."""
    field = Field(totals, all_versions=all_versions)
    ladder = Ladder()
    records: defaultdict[int, Record] = defaultdict(Record)
    counted = 0
    for table, verdict in games:
        if not field.counts(table):
            continue
        counted += 1
        seats = [seat for seat, bot in enumerate(table) if bot in field.ranked]
        for seat in seats:
            records[table[seat]].add(verdict, seat, 1)
        results = [r for r in game_results(verdict, len(table)) if r.a in seats and r.b in seats]
        if results:
            beaten = {result.b for result in results if not result.drawn}
            ladder.rate([table[seat] for seat in seats], [int(seat in beaten) for seat in seats])

    rows = (
        SequentialStanding(bot, records[bot.id], *ladder.mu_and_sigma(bot.id))
        for bot in field.listed
        if bot.id in records
    )
    return SequentialStandings(
        rules=totals.rules,
        bots=sorted(rows, key=lambda row: -row.conservative),
        unranked=[bot for bot in field.listed if bot.id not in records],
        games=counted,
        sandboxes=totals.sandboxes,
        predictable=totals.predictable,
    )
