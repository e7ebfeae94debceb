"""What a match between two bots shows."""

import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import astuple, dataclass, field
from pathlib import Path
from typing import Literal, NamedTuple

from conquian import Rules
from conquian_arena.ranking.results import counts_by_bot, deal_shares
from conquian_arena.ranking.score import Score, elo, score
from conquian_arena.ranking.sprt import Sprt
from conquian_arena.records.runs import RunSummary, SprtResult
from conquian_arena.records.totals import BotIds, Totals
from conquian_arena.reports import cells
from conquian_arena.reports.base import (
    NOT_IN_JSON,
    Row,
    Tabular,
    count_fields,
    fairness_fields,
    json_names,
)
from conquian_arena.reports.display import Cell, Display, Styled
from conquian_arena.reports.words import count, percent

Side = Literal["first", "second"]


class EloGap(NamedTuple):
    """The first bot's lead and its 95% interval, any of which may be infinite."""

    value: float
    low: float
    high: float

    @property
    def clear(self) -> bool:
        return not self.low <= 0 <= self.high


@dataclass(frozen=True, repr=False)
class MatchResult(Tabular):
    """All from the first bot's side. Copies of the opponent count as the opponent."""

    games: int
    wins: int
    draws: int
    losses: int
    forfeits: int
    opponent_forfeits: int
    deals: int
    score: float | None  # the share of games won, a draw being split; None until a deal is complete
    score_low: float | None  # of its 95% interval
    score_high: float | None
    clear: bool  # the gap between the two is more than luck would explain
    elo: float | None  # None also where it is infinite
    elo_low: float | None
    elo_high: float | None
    stronger: Side | None
    verdict: str  # the result in plain words
    bots: list[str]
    suspensions: list[str | None]
    sprt: SprtResult | None
    rules: Rules
    sandboxes: dict[str, int]
    unsandboxed_games: int
    predictable: bool
    other_games: int  # those of `games` that a third bot won or forfeited
    even: float  # the score of a bot that is level with the opponent
    elo_gap: EloGap | None = field(metadata=NOT_IN_JSON)  # as `elo`, but it may be infinite
    folder: Path | None = field(default=None, metadata=NOT_IN_JSON, compare=False)
    run: RunSummary | None = field(default=None, metadata=NOT_IN_JSON, compare=False)

    def rows(self) -> list[Row]:
        """One row, from the first bot's side."""
        values = self.to_dict() | {"name": self.bots[0], "opponent": self.bots[1]}
        return [{column: values[column] for column in self.columns()}]

    def columns(self) -> list[str]:
        names = json_names(self)
        return ["name", "opponent", *names[: names.index("bots")]]

    def display(self) -> Display:
        notes: list[Cell] = [Styled(self.verdict, "bold")]
        for name, suspension in zip(self.bots, self.suspensions, strict=True):
            notes += cells.suspension_notes(name, suspension)
        notes += cells.fairness_notes(self.unsandboxed_games, self.predictable)
        details = [self.rules, count(self.deals, "deal")]
        return Display(" against ".join(self.bots), details, list(_facts(self)), notes=notes)


def match_result(totals: Totals, sides: BotIds, sprt: Sprt | None = None) -> MatchResult:
    """Sum up every game, a suspended bot's too.

    `sides` are the ids of the first bot's version, and then of each copy of its opponent.
    """
    versions = {bot.id: bot for bot in totals.versions}
    a, b, copies = versions[sides[0]], versions[sides[1]], len(sides) - 1
    counts = counts_by_bot(totals.games, versions)
    third_bots = [counts[id] for id in versions if id not in sides]
    own = _share(totals, sides[:1], tuple(versions))
    together = _share(totals, sides, tuple(versions))
    gap = _elo_gap(_share(totals, sides[:1], sides), copies)
    return MatchResult(
        **count_fields(counts[a.id]),
        opponent_forfeits=sum(counts[id].forfeits for id in sides[1:]),
        deals=totals.deals.total(),
        score=round(own.value, 6) if own else None,
        score_low=round(own.low, 6) if own else None,
        score_high=round(own.high, 6) if own else None,
        clear=gap is not None and gap.clear,
        elo=_finite(gap.value) if gap else None,
        elo_low=_finite(gap.low) if gap else None,
        elo_high=_finite(gap.high) if gap else None,
        stronger=_stronger(gap, sprt),
        verdict=cells.verdict_on(totals, versions, *_finding(a.name, b.name, gap, sprt)),
        bots=[a.name, b.name],
        suspensions=[a.suspension, b.suspension],
        sprt=sprt.result() if sprt else None,
        rules=totals.rules,
        **fairness_fields(totals),
        other_games=sum(third.wins + third.forfeits for third in third_bots),
        even=round(together.value / len(sides) if together else 1 / totals.rules.players, 6),
        elo_gap=gap,
    )


def _share(totals: Totals, bots: BotIds, among: BotIds) -> Score | None:
    """The share that `bots` took of the points of those `among`, over the whole deals."""
    outcomes = Counter[tuple[float, float]]()
    for lineup, verdicts, deals in totals.deals:
        won, at_stake = (
            deal_shares(verdicts, [place for place, bot in enumerate(lineup) if bot in group])
            for group in (bots, among)
        )
        outcomes[won, at_stake] += deals
    return score(outcomes)


def _elo_gap(share: Score | None, copies: int) -> EloGap | None:
    if share is None:
        return None
    # Thirds of a point add up inexactly, which must not put one of two level bots ahead.
    return EloGap(*(round(elo(each, copies), 9) for each in astuple(share)))


def _finite(gap: float) -> float | None:
    return round(gap, 2) if math.isfinite(gap) else None


def _stronger(gap: EloGap | None, test: Sprt | None) -> Side | None:
    """Who is shown to be stronger. A sequential test alone judges the match that it stops."""
    if test is not None:
        return "first" if test.decision == "H1" and test.elo0 >= 0 else None
    if gap is None or not gap.clear:
        return None
    return "first" if gap.value > 0 else "second"


def _finding(a: str, b: str, gap: EloGap | None, test: Sprt | None) -> tuple[str, str]:
    """What the match shows, and any advice."""
    if gap is None:
        return "No complete deal has a result for these two, so there is nothing to judge.", ""
    if test is not None:
        return _test_finding(a, b, test)
    if gap.value == 0:
        return f"{a} and {b} are level: this match shows no difference between them.", ""
    ahead, behind = (a, b) if gap.value > 0 else (b, a)
    if gap.clear:
        return f"{ahead} is stronger than {behind}: the gap is more than luck would explain.", ""
    return f"Too close to call: {ahead} is ahead, but luck could explain it.", "Play more deals."


def _test_finding(a: str, b: str, test: Sprt) -> tuple[str, str]:
    if test.decision is None:
        return "Undecided: the test reached its cap first.", f"Allow more deals to judge {a}."
    if test.decision == "H0":
        return f"{a} fails the test: it does not gain {test.elo1:+g} Elo on {b}.", ""
    if test.elo0 >= 0:
        return f"{a} passes the test: it is stronger than {b}.", ""
    return f"{a} passes the test: it is less than {-test.elo0:g} Elo behind {b}, if at all.", ""


def _facts(match: MatchResult) -> Iterator[tuple[str, Cell]]:
    yield "Games", cells.count_words(match)
    if match.other_games:
        yield "Others", f"a third bot won or forfeited {match.other_games:,} of them"
    by_bot = zip(match.bots, (match.forfeits, match.opponent_forfeits), strict=True)
    if forfeits := ", ".join(f"{games:,} by {name}" for name, games in by_bot if games):
        yield "Forfeits", forfeits
    if shares := [x for x in (match.score, match.score_low, match.score_high) if x is not None]:
        yield "Score", _estimate(*map(percent, shares))
    if match.rules.players > 2:
        yield "Even", f"{percent(match.even)} would be level with {match.bots[1]}"
    if match.elo_gap:
        yield "Elo", _estimate(*(f"{gap:+z.0f}" for gap in match.elo_gap))
    if test := match.sprt:
        progress = f"LLR {test.llr:+.2f} of ±{test.bound:.2f} after {count(test.deals, 'deal')}"
        yield "Test", f"{progress}, for {test.elo0:g} against {test.elo1:g} Elo"
        yield "Deals", test.counts_in_words()


def _estimate(value: str, low: str, high: str) -> Styled:
    return Styled(f"{value:6}", "bold", f" (95% interval {low} to {high})")
