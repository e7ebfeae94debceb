"""The familiar TrueSkill standings, rated one game after another, for comparison."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from conquian import Rules
from conquian_arena.ranking.eligibility import Eligibility
from conquian_arena.ranking.ratings import rate_in_order
from conquian_arena.records.totals import BotIds, Totals, Verdict
from conquian_arena.reports import cells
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
from conquian_arena.reports.words import count

_LEGEND = (
    "Rating is mu - 3 sigma, one game after another. It depends on their order and forgets old"
    " games, so it is only for comparison: `conquian table` gives the standings."
)


@dataclass(frozen=True)
class SequentialStanding:
    rank: int
    name: str
    version: int
    mu: float
    sigma: float
    games: int
    wins: int
    draws: int
    losses: int
    forfeits: int
    conservative: float  # mu - 3 sigma
    current: bool = field(repr=False, metadata=NOT_IN_JSON)


@dataclass(frozen=True)
class UnrankedBot:
    name: str
    version: int
    suspension: str | None


@dataclass(frozen=True, repr=False)
class SequentialStandings(Tabular):
    games: int
    bots: list[SequentialStanding]  # best first
    unranked: list[UnrankedBot]  # suspended, or with no game that counts
    rules: Rules
    sandboxes: dict[str, int]
    unsandboxed_games: int
    predictable: bool

    def rows(self) -> list[Row]:
        """A row for each ranked bot."""
        return list(map(json_fields, self.bots))

    def columns(self) -> list[str]:
        return json_names(SequentialStanding)

    def display(self) -> Display:
        if not self.bots:
            return Display(notes=["There are no games to rate yet. Play some with: conquian run"])
        notes: list[Cell] = []
        for bot in self.unranked:
            notes += cells.suspension_notes(cells.bot_name(bot.name, bot.version), bot.suspension)
        notes += cells.fairness_notes(self.unsandboxed_games, self.predictable)
        headings = ("#", "Bot", "Rating", "Mu", "Sigma", *cells.COUNT_HEADINGS)
        return Display(
            "Sequential TrueSkill",
            [self.rules, count(self.games, "game")],
            grids=[Grid(headings, list(map(_cells, self.bots)), left=[1])],
            notes=[*notes, Styled(_LEGEND, "dim")],
        )


def sequential(
    totals: Totals, games: Iterable[tuple[BotIds, Verdict]], *, all_versions: bool = False
) -> SequentialStandings:
    """Rate `games`, each given as its version ids by seat and its verdict, in their order."""
    eligible = Eligibility(totals, all_versions=all_versions)
    ratings, counted = rate_in_order(eligible, games)
    rated = [(bot, ratings[bot.id]) for bot in eligible.listed if bot.id in ratings]
    rated.sort(key=lambda pair: -pair[1].conservative)
    return SequentialStandings(
        games=counted,
        bots=[
            SequentialStanding(
                rank=rank,
                name=bot.name,
                version=bot.version,
                mu=round(rating.mu, 6),
                sigma=round(rating.sigma, 6),
                **count_fields(rating.counts),
                conservative=round(rating.conservative, 6),
                current=bot.current,
            )
            for rank, (bot, rating) in enumerate(rated, start=1)
        ],
        unranked=[
            UnrankedBot(bot.name, bot.version, bot.suspension)
            for bot in eligible.listed
            if bot.id not in ratings
        ],
        rules=totals.rules,
        **fairness_fields(totals),
    )


def _cells(row: SequentialStanding) -> list[Cell]:
    return [
        str(row.rank),
        cells.bot_name(row.name, row.version, row.current),
        Styled(f"{row.conservative:.2f}", "bold"),
        f"{row.mu:.2f}",
        f"{row.sigma:.2f}",
        *cells.count_cells(row),
    ]
