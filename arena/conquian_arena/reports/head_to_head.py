"""How each ranked bot did against each other."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from conquian import Rules
from conquian_arena.ranking.eligibility import Eligibility
from conquian_arena.ranking.pairings import Pair, PairingResult, pairing_results
from conquian_arena.records.totals import Totals
from conquian_arena.reports.base import (
    NOT_IN_JSON,
    Row,
    Tabular,
    count_fields,
    fairness_fields,
    json_fields,
    json_names,
)
from conquian_arena.reports.display import Cell, Display, Grid, Styled
from conquian_arena.reports.standings import Standing, Standings, name_of, standings, warnings_of
from conquian_arena.reports.words import count, out_of_100

_LEGEND = (
    "The percentage that each row's bot scored against each column's, a draw counting half."
    " + and - mark results that are clear of 50% at 95% confidence."
)


@dataclass(frozen=True)
class OpponentRow:
    """A bot's results against one opponent. A game that a third bot won or forfeited is out."""

    opponent: str
    opponent_version: int
    games: int
    wins: int
    draws: int
    losses: int
    forfeits: int
    deals: int  # complete deals with a result between them; the score rests on these alone
    score: float | None  # from 0 to 1, a draw counting half
    score_low: float | None  # of its 95% interval
    score_high: float | None
    clear: bool  # the interval leaves out an even score
    standing: Standing = field(repr=False, metadata=NOT_IN_JSON)  # the opponent's


@dataclass(frozen=True)
class HeadToHeadRow:
    rank: int
    name: str
    version: int
    opponents: list[OpponentRow]  # those that it has met, best first


@dataclass(frozen=True, repr=False)
class HeadToHead(Tabular):
    games: int
    bots: list[HeadToHeadRow]
    rules: Rules
    sandboxes: dict[str, int]
    unsandboxed_games: int
    predictable: bool
    standings: Standings = field(metadata=NOT_IN_JSON)

    def rows(self) -> list[Row]:
        """A row for each bot and opponent that have met."""
        return [
            {"name": bot.name, "version": bot.version, **json_fields(opponent)}
            for bot in self.bots
            for opponent in bot.opponents
        ]

    def columns(self) -> list[str]:
        return ["name", "version", *json_names(OpponentRow)]

    def display(self) -> Display:
        if not self.bots:
            return Display(notes=["No two bots have met yet. Play their games with: conquian run"])
        rows: list[list[Cell]] = [
            [
                str(bot.rank),
                name_of(bot),
                *(_cell(result, rank == bot.rank) for rank, result in enumerate(results, start=1)),
            ]
            for bot, results in matrix(self)
        ]
        headings = ["#", "Bot", *(f"{bot.rank} " for bot in self.bots)]
        return Display(
            "Head to head",
            [self.rules, count(self.games, "game")],
            grids=[Grid(headings, rows, left=[1])],
            notes=[*warnings_of(self.standings), Styled(_LEGEND, "dim")],
        )


def head_to_head(totals: Totals, *, all_versions: bool = False) -> HeadToHead:
    eligible = Eligibility(totals, all_versions=all_versions)
    results = pairing_results(eligible.games, eligible.deals)
    ranking = standings(totals, all_versions=all_versions)
    ranked = [row for row in ranking.bots if row.rank]
    return HeadToHead(
        games=ranking.games,
        bots=[
            HeadToHeadRow(rank, row.name, row.version, opponent_rows(row, ranked, results))
            for rank, row in enumerate(ranked, start=1)
        ],
        rules=totals.rules,
        **fairness_fields(totals),
        standings=ranking,
    )


def opponent_rows(
    bot: Standing, others: Iterable[Standing], results: Mapping[Pair, PairingResult]
) -> list[OpponentRow]:
    """A row for each of `others` that `bot` has met."""
    return [
        OpponentRow(
            opponent=other.name,
            opponent_version=other.version,
            **count_fields(result.counts),
            deals=result.deals,
            score=round(result.score.value, 6) if result.score else None,
            score_low=round(result.score.low, 6) if result.score else None,
            score_high=round(result.score.high, 6) if result.score else None,
            clear=result.score is not None and result.score.clear,
            standing=other,
        )
        for other in others
        if other.version_id != bot.version_id
        and (result := results.get((bot.version_id, other.version_id)))
    ]


def matrix(results: HeadToHead) -> list[tuple[Standing, list[OpponentRow | None]]]:
    """Pair each ranked bot with its row of the grid."""
    ranked = zip(results.standings.bots, results.bots, strict=False)
    return [(standing, by_rank(bot.opponents, len(results.bots))) for standing, bot in ranked]


def by_rank(opponents: Iterable[OpponentRow], ranked: int) -> list[OpponentRow | None]:
    """Lay out a bot's results as a row of the grid, with None for those that it has not met."""
    rows = {row.standing.rank: row for row in opponents}
    return [rows.get(rank) for rank in range(1, ranked + 1)]


def marked(text: str, row: OpponentRow) -> Styled:
    """`text`, then + or - if the score is clearly above or below even."""
    if row.score is None or not row.clear:
        return Styled(f"{text} ")
    return Styled(f"{text}+", "green") if row.score > 0.5 else Styled(f"{text}-", "red")


def _cell(row: OpponentRow | None, itself: bool) -> Styled:
    if row is None or row.score is None:
        return Styled("\\ " if itself else ". ", "dim")
    return marked(out_of_100(row.score, 0), row)
