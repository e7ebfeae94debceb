"""The standings, and how much of them is known."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from conquian import Rules
from conquian_arena.ranking.eligibility import Eligibility
from conquian_arena.ranking.fit import PROVISIONAL_DEALS
from conquian_arena.ranking.ratings import Lead, Rating, rate
from conquian_arena.ranking.results import GameCounts, counts_by_bot
from conquian_arena.records.bots import BotVersion
from conquian_arena.records.runs import RunSummary
from conquian_arena.records.totals import Totals
from conquian_arena.reports import cells
from conquian_arena.reports.base import (
    NOT_IN_JSON,
    Row,
    Tabular,
    count_fields,
    fairness_fields,
    json_names,
)
from conquian_arena.reports.display import Cell, Display, Grid, Name, Styled
from conquian_arena.reports.words import count

_LEGEND = "Rating: TrueSkill, with its 95% interval. Ranks: where it may truly be."


@dataclass(frozen=True)
class OldStanding:
    """Where a bot stood with its last rated version, among the others as they last played."""

    version: int
    rank: int
    mu: float


@dataclass(frozen=True)
class Standing:
    """One version's row. Its rank and rating are None while it is suspended or has no result."""

    rank: int | None
    name: str
    version: int
    mu: float | None
    sigma: float | None
    games: int
    wins: int
    draws: int
    losses: int
    forfeits: int  # these are among the losses
    low: float | None  # of the rating's 95% interval
    high: float | None
    best_rank: int | None
    worst_rank: int | None
    deals: int  # the complete deals that the rating rests on
    provisional: bool
    group: int | None  # ratings in different groups cannot be compared
    current: bool
    suspension: str | None
    version_id: int = field(repr=False, metadata=NOT_IN_JSON)
    old: OldStanding | None = field(default=None, kw_only=True)  # while this version is unrated


@dataclass(frozen=True, repr=False)
class Standings(Tabular):
    games: int  # those that count
    bots: list[Standing]  # best first, then those with no result, then the suspended
    rules: Rules
    stored_games: int
    draw_probability: float
    groups: int  # more than one if some bots are linked by no chain of games
    lead: Lead | None  # of the first bot over the second
    sandboxes: dict[str, int]
    unsandboxed_games: int
    predictable: bool
    folder: Path | None = field(default=None, metadata=NOT_IN_JSON, compare=False)
    run: RunSummary | None = field(default=None, metadata=NOT_IN_JSON, compare=False)

    def rows(self) -> list[Row]:
        """A row for each bot."""
        return [{key: getattr(bot, key) for key in self.columns()} for bot in self.bots]

    def columns(self) -> list[str]:
        return [name for name in json_names(Standing) if name != "old"]

    def display(self) -> Display:
        if not self.bots:
            advice = "This league has no bots to rank. Add some with: conquian submit BOT..."
            return Display(notes=[advice])
        headings = ("#", "Bot", "Rating", "Ranks", *cells.COUNT_HEADINGS)
        rows = [_cells(row, grouped=self.groups > 1) for row in self.bots]
        rated = [name_of(row) for row in self.bots if row.rank]
        notes: list[Cell] = [sentence.format(*rated) for sentence in lead_sentences(self)]
        notes += table_notes(self)
        if rated:
            notes.append(Styled(_LEGEND, "dim"))
        details = [self.rules, count(self.games, "game")]
        return Display("Standings", details, grids=[Grid(headings, rows, left=[1])], notes=notes)


def standings(totals: Totals, *, all_versions: bool = False) -> Standings:
    eligible = Eligibility(totals, all_versions=all_versions)
    ratings = rate(eligible)
    counts = counts_by_bot(eligible.games, eligible.ranked)
    if eligible.suspended:  # their own rows keep every game, to show what went wrong
        counts |= counts_by_bot(totals.games, eligible.suspended)
    rows = [_standing(bot, counts[bot.id], ratings.by_bot.get(bot.id)) for bot in eligible.listed]
    if not all_versions:
        rows = _with_old_standings(rows, totals)
    rows.sort(key=_order)
    return Standings(
        games=eligible.games.total(),
        bots=rows,
        rules=totals.rules,
        stored_games=totals.games.total() + totals.unread_games,
        draw_probability=round(ratings.draw_probability, 6),
        groups=len({rating.group for rating in ratings.by_bot.values()}),
        lead=ratings.lead,
        **fairness_fields(totals),
    )


def _order(row: Standing) -> tuple[bool, bool, float]:
    rank = row.rank or (row.old.rank if row.old else math.inf)
    return row.suspension is not None, row.rank is None, rank


def _with_old_standings(rows: list[Standing], totals: Totals) -> list[Standing]:
    waiting = {row.name for row in rows if row.rank is None and row.suspension is None}
    earlier = [b for b in totals.versions if b.name in waiting and not (b.current or b.suspension)]
    rated = set(np.unique(totals.deals.bots).tolist()) if earlier else set()
    last = {bot.name: bot for bot in earlier if bot.id in rated}
    if not last:
        return rows
    then = [replace(b, current=b is last[b.name]) if b.name in last else b for b in totals.versions]
    ratings = rate(Eligibility(replace(totals, versions=then))).by_bot
    old = {
        name: OldStanding(bot.version, ratings[bot.id].rank, round(ratings[bot.id].mu, 6))
        for name, bot in last.items()
        if bot.id in ratings
    }
    return [replace(row, old=old.get(row.name)) for row in rows]


def _standing(bot: BotVersion, counts: GameCounts, rating: Rating | None) -> Standing:
    return Standing(
        rank=rating.rank if rating else None,
        name=bot.name,
        version=bot.version,
        mu=round(rating.mu, 6) if rating else None,
        sigma=round(rating.sigma, 6) if rating else None,
        **count_fields(counts),
        low=round(rating.low, 6) if rating else None,
        high=round(rating.high, 6) if rating else None,
        best_rank=rating.best_rank if rating else None,
        worst_rank=rating.worst_rank if rating else None,
        deals=rating.deals if rating else 0,
        provisional=rating.provisional if rating else bot.suspension is None,
        group=rating.group if rating else None,
        current=bot.current,
        suspension=bot.suspension,
        version_id=bot.id,
    )


def unlinked_versions(totals: Totals) -> set[int]:
    """The ids of the rated old versions that no games link to a current one."""
    rated = [row for row in standings(totals, all_versions=True).bots if row.rank]
    current = {row.group for row in rated if row.current}
    return {row.version_id for row in rated if row.group not in current}


def name_of(row: Standing, marks: str = "") -> Name:
    return cells.bot_name(row.name, row.version, row.current, marks=marks)


def rating_cell(row: Standing) -> Styled:
    if row.mu is not None and row.high is not None:
        return Styled(f"{row.mu:.2f}", "bold", f" ±{row.high - row.mu:.2f}")
    return Styled("unrated", "dim") if row.suspension is None else Styled("suspended", "red")


def rank_range(row: Standing) -> str:
    best, worst = row.best_rank, row.worst_rank
    return str(best) if best == worst else f"{best}-{worst}"


def warnings_of(standings: Standings) -> Iterator[Styled]:
    for row in standings.bots:
        yield from cells.suspension_notes(name_of(row), row.suspension)
    yield from cells.fairness_notes(standings.unsandboxed_games, standings.predictable)


def lead_sentences(standings: Standings) -> Iterator[str]:
    """Yield what is known of the lead. "{0}" and "{1}" stand for the top two, for pages to link."""
    if (lead := standings.lead) is None:
        return
    forfeits = [
        f"{mark} forfeited {row.forfeits:,} of {count(row.games, 'game')}."
        for mark, row in zip(("{0}", "{1}"), standings.bots, strict=False)
        if row.forfeits >= cells.SPOILING_SHARE * row.games
    ]
    if forfeits:
        yield from forfeits
        yield "Until that is fixed, the table says little about how {0} and {1} compare."
    elif lead.clear:
        yield "{0} is clearly ahead of {1}."
    elif lead.deals_needed is None:
        yield "{0} and {1} are so close that more deals may never separate them."
    else:
        more = count(lead.deals_needed - lead.deals, "more deal")
        in_all = f" ({lead.deals_needed:,} in all)" if lead.deals else ""
        yield "{0} and {1} cannot be told apart yet."
        yield f"If the gap holds, that takes about {more} a pairing{in_all}."


def _cells(row: Standing, *, grouped: bool) -> list[Cell]:
    if row.old:
        rank = Styled(f"({row.old.rank})", "dim")
        rating = Styled(f"{row.old.mu:.2f} (old: v{row.old.version})", "dim")
        return [rank, name_of(row), rating, "", *cells.count_cells(row)]
    if row.rank is None:
        return ["-", name_of(row), rating_cell(row), "", *cells.count_cells(row)]
    group = f" ({row.group})" if grouped else ""
    name = name_of(row, f"{group}*" if row.provisional else group)
    return [str(row.rank), name, rating_cell(row), rank_range(row), *cells.count_cells(row)]


def table_notes(standings: Standings) -> Iterator[Styled]:
    """Yield what a reader should know of this table, in the terminal or on a page."""
    rated = [row for row in standings.bots if row.rank]
    if standings.groups > 1:
        current = {row.group for row in rated if row.current}
        flag = " --all-versions" if len(current) == 1 else ""
        yield Styled(
            f"No games link groups (1) to ({standings.groups}), so ratings compare only within a"
            " group.",
            "yellow",
            f" To play some that do: conquian run{flag}",
        )
    playing = [row for row in standings.bots if row.current and row.suspension is None]
    if waiting := sum(row.rank is None for row in playing):
        step = "run" if len(playing) >= standings.rules.players else "submit BOT..."
        yield Styled(f"No results yet for {count(waiting, 'bot')}.", rest=f" Next: conquian {step}")
    if any(row.old for row in standings.bots):
        yield Styled("Old: where its last rated version stood.", "dim")
    yield from warnings_of(standings)
    if left_out := standings.stored_games - standings.games:
        games = count(left_out, "game")
        yield Styled(f"Left out: {games} of old, retired or suspended bots.", "dim")
    if any(row.provisional for row in rated):
        yield Styled(f"* Provisional: fewer than {PROVISIONAL_DEALS} deals.", "dim")
