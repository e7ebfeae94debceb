"""All that the counts say about one bot."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property

from conquian import Rules
from conquian_arena.errors import ArenaError, did_you_mean
from conquian_arena.ranking.eligibility import Eligibility
from conquian_arena.ranking.pairings import pairing_results
from conquian_arena.ranking.results import GameCounts
from conquian_arena.records.totals import RECENT, Totals, Usage, recent_versions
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
from conquian_arena.reports.head_to_head import OpponentRow, marked, opponent_rows
from conquian_arena.reports.standings import Standing, name_of, rank_range, rating_cell, standings
from conquian_arena.reports.words import count, duration, out_of_100, percent

NOT_COMPARABLE = Styled(
    "Not comparable. No games link these groups, so ratings compare only within one.",
    "yellow",
    " To play some that do: conquian run --all-versions",
)


@dataclass(frozen=True)
class SeatRow:
    seat: int
    games: int
    wins: int
    draws: int
    losses: int
    forfeits: int


@dataclass(frozen=True)
class DecisionTimes:
    decisions: int
    mean_seconds: float | None
    longest_seconds: float | None


@dataclass(frozen=True, repr=False)
class BotCard(Tabular, Standing):
    """The standing of a bot's current version, and what lies behind it."""

    opponents: list[OpponentRow]  # in the order of the standings
    seats: list[SeatRow]
    forfeits_by_kind: dict[str, int]  # the commonest first
    time: DecisionTimes
    versions: list[Standing]  # newest first, from the standings of all the recent versions
    rules: Rules
    sandboxes: dict[str, int]
    unsandboxed_games: int
    predictable: bool
    ranked_bots: int = field(metadata=NOT_IN_JSON)
    earlier_versions: int = field(metadata=NOT_IN_JSON)  # those that `versions` leaves out

    def rows(self) -> list[Row]:
        """A row for each opponent."""
        return list(map(json_fields, self.opponents))

    def columns(self) -> list[str]:
        return json_names(OpponentRow)

    @property
    def is_split(self) -> bool:
        """Whether no games link some of its versions, so that their ratings do not compare."""
        return len({row.group for row in self.versions if row.rank}) > 1

    @property
    def earlier_note(self) -> Styled:
        return Styled(
            f"Left out: {count(self.earlier_versions, 'earlier version')}. "
            f"Only the league's last {RECENT} old versions are rated here.",
            "dim",
            " To rate them all: conquian table --all-versions",
        )

    @property
    def timed_out(self) -> bool:
        """Whether a decision was cut short. `time` covers only those that gave a move."""
        return "timeout" in self.forfeits_by_kind

    @property
    def longest_decision(self) -> str:
        if self.timed_out:
            return "more than the time allowed"
        return duration(self.time.longest_seconds or 0.0)

    def display(self) -> Display:
        grids = []
        notes = [
            *cells.suspension_notes(name_of(self), self.suspension),
            *cells.fairness_notes(self.unsandboxed_games, self.predictable),
        ]
        if self.opponents:
            headings = ("Opponent", "Score", "95% range", *cells.COUNT_HEADINGS)
            grids.append(Grid(headings, list(map(_opponent_cells, self.opponents)), left=[0]))
            legend = "A draw counts half. + and - mark scores that are clear of 50%."
            notes.append(Styled(legend, "dim"))
        if self.games:
            rows = [[str(row.seat), *cells.count_cells(row)] for row in self.seats]
            grids.append(Grid(("Seat", *cells.COUNT_HEADINGS), rows, left=[0]))
        if len(self.versions) > 1:
            rows = [_version_cells(row, grouped=self.is_split) for row in self.versions]
            grids.append(Grid(("Version", "Rating", *cells.COUNT_HEADINGS), rows, left=[0]))
            notes.append(Styled("Versions are rated as in `conquian table --all-versions`.", "dim"))
        if self.earlier_versions:
            notes.append(self.earlier_note)
        if self.is_split:
            notes.append(NOT_COMPARABLE)
        details = [f"version {self.version}", self.rules]
        return Display(self.name, details, list(_facts(self)), grids, notes)


def bot_card(totals: Totals, name: str, *, all_versions: bool = False) -> BotCard:
    """The card of a bot's current version. `all_versions` adds old versions as opponents."""
    return BotCards(totals, all_versions=all_versions).of(name)


class BotCards:
    """The cards of one league, which share the work of rating it."""

    def __init__(self, totals: Totals, *, all_versions: bool = False) -> None:
        self._totals = totals
        self._eligible = Eligibility(totals, all_versions=all_versions)
        self._all_versions = all_versions
        self.standings = standings(totals, all_versions=all_versions)

    @cached_property
    def _history(self) -> list[Standing]:
        """The rows of old versions as well as current ones."""
        versions = self._totals.versions
        if self._all_versions or all(bot.current for bot in versions):
            return self.standings.bots
        # A suspended version voids the games that it sat in, however old it is.
        kept = {*recent_versions(versions), *(bot for bot in versions if bot.suspension)}
        recent = replace(self._totals, versions=[bot for bot in versions if bot in kept])
        return standings(recent, all_versions=True).bots

    def of(self, name: str) -> BotCard:
        bot = self._find(name)
        shown = self._eligible if bot.suspension is None else self._totals
        games, deals = shown.games.with_bot(bot.version_id), shown.deals.with_bot(bot.version_id)

        by_seat = [GameCounts() for _ in range(self._totals.rules.players)]
        forfeits: Counter[str] = Counter()
        for seats, verdict, kind, number in games:
            seat = seats.index(bot.version_id)
            by_seat[seat].add(verdict, seat, number)
            if verdict.forfeiter == seat and kind is not None:
                forfeits[kind] += number

        results = pairing_results(games, deals, only_for=bot.version_id)
        versions = [row for row in self._history if row.name == bot.name]
        submitted = sum(each.name == bot.name for each in self._totals.versions)
        return BotCard(
            **vars(bot),
            opponents=opponent_rows(bot, self.standings.bots, results),
            seats=[SeatRow(seat, **count_fields(counts)) for seat, counts in enumerate(by_seat)],
            forfeits_by_kind=dict(sorted(forfeits.items(), key=lambda item: (-item[1], item[0]))),
            time=_times(self._totals.usage.get(bot.version_id, Usage())),
            versions=sorted(versions, key=lambda row: -row.version),
            rules=self._totals.rules,
            **fairness_fields(self._totals),
            ranked_bots=sum(row.rank is not None for row in self.standings.bots),
            earlier_versions=submitted - len(versions),
        )

    def _find(self, name: str) -> Standing:
        current = {row.name: row for row in self.standings.bots if row.current}
        if name in current:
            return current[name]
        if any(bot.name == name for bot in self._totals.versions):
            raise ArenaError(
                f'"{name}" is retired, so it has no card. Its games are kept: see `conquian bots`.'
            )
        advice = did_you_mean(name, current) or " `conquian bots` lists them."
        raise ArenaError(f'This league has no bot called "{name}".{advice}')


def _times(usage: Usage) -> DecisionTimes:
    if not usage.decisions:
        return DecisionTimes(0, None, None)
    return DecisionTimes(usage.decisions, usage.seconds / usage.decisions, usage.longest)


def _facts(card: BotCard) -> Iterator[tuple[str, Cell]]:
    rating = rating_cell(card)
    if card.rank and card.provisional:
        rating = rating._replace(rest=f"{rating.rest} (provisional)")
    yield "Rating", rating
    if card.rank:
        doubt = "" if card.best_rank == card.worst_rank else f" (may be {rank_range(card)})"
        yield "Rank", f"{card.rank} of {card.ranked_bots}{doubt}"
    yield "Games", cells.count_words(card)
    forfeits = (f"{games:,} {kind}" for kind, games in card.forfeits_by_kind.items())
    yield "Forfeits", ", ".join(forfeits) or "none"
    if (mean := card.time.mean_seconds) is not None:
        decisions = count(card.time.decisions, "decision")
        longest = card.longest_decision
        yield "Time", f"{duration(mean)} a move over {decisions}; the longest took {longest}"


def _opponent_cells(row: OpponentRow) -> list[Cell]:
    score: list[Cell] = ["", ""]
    if row.score is not None and row.score_low is not None and row.score_high is not None:
        interval = f"{out_of_100(row.score_low)}-{percent(row.score_high)}"
        score = [marked(percent(row.score), row), interval]
    return [name_of(row.standing), *score, *cells.count_cells(row)]


def _version_cells(row: Standing, *, grouped: bool) -> list[Cell]:
    group = f", group {row.group}" if grouped and row.rank else ""
    current = " (current)" if row.current else ""
    return [f"{row.version}{current}{group}", rating_cell(row), *cells.count_cells(row)]
