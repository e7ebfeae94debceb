"""What a sweep shows."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from conquian import Rules
from conquian_arena.author.sweep.race import Race
from conquian_arena.ranking.score import score
from conquian_arena.records.bots import BotVersion
from conquian_arena.records.parameters import Parameters, parameters_text
from conquian_arena.records.runs import RunSummary
from conquian_arena.records.totals import Totals
from conquian_arena.reports import cells
from conquian_arena.reports.base import NOT_IN_JSON, Row, Tabular, fairness_fields, json_fields
from conquian_arena.reports.display import Cell, Display, Grid, Name, Styled
from conquian_arena.reports.words import count, percent


@dataclass(frozen=True)
class VariantRow:
    parameters: dict[str, Any]
    score: float | None  # in the search, on its own `deals`; the best's is flattered
    deals: int
    behind: float | None  # the best's score on those same deals, less this one's
    dropped: bool
    suspension: str | None
    name: str


@dataclass(frozen=True, repr=False)
class SweepResult(Tabular):
    best: dict[str, Any]
    score: float | None  # the best's, on deals that played no part in choosing it
    score_low: float | None  # of its 95% interval
    score_high: float | None
    fresh_deals: int
    clear: bool  # the best is ahead of the next by more than luck would explain
    verdict: str
    games: int
    variants: list[VariantRow]  # the best first
    against: list[str]
    rules: Rules
    sandboxes: dict[str, int]
    unsandboxed_games: int
    predictable: bool
    folder: Path | None = field(default=None, metadata=NOT_IN_JSON, compare=False)
    run: RunSummary | None = field(default=None, metadata=NOT_IN_JSON, compare=False)

    def rows(self) -> list[Row]:
        """A row for each variant, with a column for each parameter."""
        rows = [json_fields(variant) for variant in self.variants]
        return [{f"{key}=": v for key, v in row.pop("parameters").items()} | row for row in rows]

    def columns(self) -> list[str]:
        return list(self.rows()[0])

    def display(self) -> Display:
        notes: list[Cell] = [Styled(self.verdict, "bold")]
        for row in self.variants:
            notes += cells.suspension_notes(row.name, row.suspension)
        notes += cells.fairness_notes(self.unsandboxed_games, self.predictable)
        headings = "Variant", "Deals", "Search score", "Behind", ""
        grid = Grid(headings, list(map(_cells, self.variants)), left=(0, 4))
        title = f"Sweep against {', '.join(self.against)}"
        return Display(
            title, [self.rules, count(self.games, "game")], [*_facts(self)], [grid], notes
        )


def sweep_result(
    totals: Totals,
    race: Race,
    variants: Sequence[tuple[int, Parameters]],
    opponents: Sequence[int],
) -> SweepResult:
    """Each of `variants` is a version's id and its parameters, in the race's own order."""
    bots = {bot.id: bot for bot in totals.versions}
    rows = [
        _row(race, place, bots[variants[index][0]], variants[index][1])
        for place, index in enumerate(race.order)
    ]
    fresh = score(Counter((float(points), 1) for points in race.fresh[0]))
    clear = race.clear and rows[0].suspension is None
    beaten = {variants[index][0] for index in race.order[2:]}
    compared = [bot for bot in bots if bot not in beaten]
    return SweepResult(
        best=rows[0].parameters,
        score=round(fresh.value, 6) if fresh else None,
        score_low=round(fresh.low, 6) if fresh else None,
        score_high=round(fresh.high, 6) if fresh else None,
        fresh_deals=race.fresh.shape[1],
        clear=clear,
        verdict=cells.verdict_on(totals, compared, _finding(rows[0], rows[1], clear)),
        games=totals.games.total(),
        variants=rows,
        against=[bots[bot].name for bot in opponents],
        rules=totals.rules,
        **fairness_fields(totals),
    )


def _row(race: Race, place: int, bot: BotVersion, parameters: Parameters) -> VariantRow:
    own, best = race.scores[race.order[place]], race.scores[race.order[0]]
    return VariantRow(
        parameters=dict(parameters),
        score=round(float(own.mean()), 6) if len(own) else None,
        deals=len(own),
        behind=round(float((best[: len(own)] - own).mean()), 6) if len(own) else None,
        dropped=place >= race.left,
        suspension=bot.suspension,
        name=bot.name,
    )


def _finding(best: VariantRow, second: VariantRow, clear: bool) -> str:
    first, other = parameters_text(best.parameters), parameters_text(second.parameters)
    if not best.deals:
        return "No deal was completed by every variant, so there is nothing to judge."
    if clear:
        return f"{first} is the best: its lead over {other} is more than luck would explain."
    return f"{first} cannot be told from {other}: luck could explain the gap between them."


def _facts(sweep: SweepResult) -> Iterator[tuple[str, Cell]]:
    if sweep.variants[0].deals and sweep.variants[0].suspension is None:
        yield "Best", Styled(parameters_text(sweep.best), "bold")
    if sweep.score is not None:
        interval = f"95% interval {sweep.score_low:.1%} to {sweep.score_high:.1%}"
        rest = f" on {count(sweep.fresh_deals, 'fresh deal')} ({interval})"
        yield "Score", Styled(f"{sweep.score:.1%}", "bold", rest)
    if sweep.rules.players > 2:
        yield "Even", f"{percent(1 / sweep.rules.players)} would be level with an opponent"


def _cells(row: VariantRow) -> list[Cell]:
    return [
        Name(parameters_text(row.parameters)),
        f"{row.deals:,}",
        "" if row.score is None else f"{row.score:.1%}",
        f"{row.behind:z.1%}" if row.behind else "",
        Styled("dropped" if row.dropped else "", "dim"),
    ]
