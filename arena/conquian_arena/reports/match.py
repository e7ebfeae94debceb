"""What a match between two bots shows."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from conquian import Rules
from conquian_arena.ranking.pairings import PairingResult, pairing_results
from conquian_arena.ranking.results import GameCounts
from conquian_arena.ranking.score import Score, elo
from conquian_arena.ranking.sprt import Sprt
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
from conquian_arena.reports.display import Cell, Display, Styled
from conquian_arena.reports.words import count, percent

Side = Literal["first", "second"]


@dataclass(frozen=True)
class SprtResult:
    decision: Literal["H0", "H1"] | None  # H1 if the gain is shown, H0 if it is ruled out
    llr: float
    bound: float
    elo0: float
    elo1: float
    deals: int
    counts: list[int]  # deals by the first bot's points: 0, ½, 1 and so on


@dataclass(frozen=True, repr=False)
class MatchResult(Tabular):
    """All from the first bot's side."""

    games: int
    wins: int
    draws: int
    losses: int
    forfeits: int
    opponent_forfeits: int
    deals: int
    score: float | None  # from 0 to 1, a draw counting half; None until a deal is complete
    score_low: float | None  # of its 95% interval
    score_high: float | None
    clear: bool  # the interval leaves out an even score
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
    other_games: int  # won or forfeited by a third bot; they are not among `games`
    folder: Path | None = field(default=None, metadata=NOT_IN_JSON, compare=False)
    run: RunSummary | None = field(default=None, metadata=NOT_IN_JSON, compare=False)

    def rows(self) -> list[Row]:
        """One row, from the first bot's side."""
        values = self.to_dict() | {"name": self.bots[0], "opponent": self.bots[1]}
        return [{column: values[column] for column in self._columns()}]

    def _columns(self) -> list[str]:
        names = json_names(self)
        return ["name", "opponent", *names[: names.index("bots")]]

    def _display(self) -> Display:
        notes: list[Cell] = [Styled(self.verdict, "bold")]
        for name, suspension in zip(self.bots, self.suspensions, strict=True):
            notes += cells.suspension_notes(name, suspension)
        notes += cells.fairness_notes(self.unsandboxed_games, self.predictable)
        details = [self.rules, count(self.deals, "deal")]
        return Display(" against ".join(self.bots), details, list(_facts(self)), notes=notes)


def match_result(totals: Totals, first: int, second: int, sprt: Sprt | None = None) -> MatchResult:
    """Sum up the games between two versions, given by id. A suspended bot's games count too."""
    versions = {bot.id: bot for bot in totals.versions}
    a, b = versions[first], versions[second]
    results = pairing_results(totals.games, totals.deals)
    unplayed = PairingResult(GameCounts(), 0, None)
    ours, theirs = results.get((first, second), unplayed), results.get((second, first), unplayed)
    score = ours.score
    return MatchResult(
        **count_fields(ours.counts),
        opponent_forfeits=theirs.counts.forfeits,
        deals=ours.deals,
        score=round(score.value, 6) if score else None,
        score_low=round(score.low, 6) if score else None,
        score_high=round(score.high, 6) if score else None,
        clear=score is not None and score.clear,
        elo=_finite_elo(score.value) if score else None,
        elo_low=_finite_elo(score.low) if score else None,
        elo_high=_finite_elo(score.high) if score else None,
        stronger=_stronger(score, sprt),
        verdict=_verdict(a.name, b.name, score, sprt),
        bots=[a.name, b.name],
        suspensions=[a.suspension, b.suspension],
        sprt=_sprt_result(sprt) if sprt else None,
        rules=totals.rules,
        **fairness_fields(totals),
        other_games=totals.games.total() - ours.counts.games,
    )


def _finite_elo(share: float) -> float | None:
    return round(elo(share), 2) if math.isfinite(elo(share)) else None


def _sprt_result(test: Sprt) -> SprtResult:
    return SprtResult(
        decision=test.decision,
        llr=round(test.llr, 4),
        bound=round(test.bound, 4),
        elo0=test.elo0,
        elo1=test.elo1,
        deals=test.deals,
        counts=list(test.counts),
    )


def _stronger(score: Score | None, test: Sprt | None) -> Side | None:
    """Who is shown to be stronger. A sequential test alone judges the match that it stops."""
    if test is not None:
        return "first" if test.decision == "H1" and test.elo0 >= 0 else None
    if score is None or not score.clear:
        return None
    return "first" if score.value > 0.5 else "second"


def _verdict(a: str, b: str, score: Score | None, test: Sprt | None) -> str:
    if score is None:
        return "No deal was completed, so there is nothing to judge."
    if test is not None:
        return _test_verdict(a, b, test)
    if score.value == 0.5:
        return f"{a} and {b} are level: this match shows no difference between them."
    ahead, behind = (a, b) if score.value > 0.5 else (b, a)
    if score.clear:
        return f"{ahead} is stronger than {behind}: the gap is more than luck would explain."
    return f"Too close to call: {ahead} is ahead, but luck could explain it. Play more deals."


def _test_verdict(a: str, b: str, test: Sprt) -> str:
    if test.decision is None:
        return f"Undecided: the test reached its cap first. Allow more deals to judge {a}."
    if test.decision == "H0":
        return f"{a} fails the test: it does not gain {test.elo1:+g} Elo on {b}."
    if test.elo0 >= 0:
        return f"{a} passes the test: it is stronger than {b}."
    return f"{a} passes the test: it is less than {-test.elo0:g} Elo behind {b}, if at all."


def _facts(match: MatchResult) -> Iterator[tuple[str, Cell]]:
    games = cells.count_words(match)
    if others := match.other_games:
        yield (
            "Played",
            f"{match.games + others:,}, of which a third bot settled {others:,}",
        )
    yield "Games", games + " between these two" * bool(others)
    by_bot = zip(match.bots, (match.forfeits, match.opponent_forfeits), strict=True)
    if forfeits := ", ".join(f"{games:,} by {name}" for name, games in by_bot if games):
        yield "Forfeits", forfeits
    if shares := [x for x in (match.score, match.score_low, match.score_high) if x is not None]:
        yield "Score", _estimate(*map(percent, shares))
        yield "Elo", _estimate(*(f"{elo(share):+z.0f}" for share in shares))
    if test := match.sprt:
        progress = f"LLR {test.llr:+.2f} of ±{test.bound:.2f} after {count(test.deals, 'deal')}"
        yield "Test", f"{progress}, for {test.elo0:g} against {test.elo1:g} Elo"


def _estimate(value: str, low: str, high: str) -> Styled:
    return Styled(f"{value:6}", "bold", f" (95% interval {low} to {high})")
