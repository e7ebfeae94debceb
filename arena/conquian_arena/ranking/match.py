"""What a match between two bots shows."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

from conquian import Rules
from conquian_arena.ranking.head_to_head import meetings
from conquian_arena.ranking.results import Record
from conquian_arena.ranking.score import Score
from conquian_arena.ranking.sprt import Sprt
from conquian_arena.records.bots import Entrant
from conquian_arena.records.totals import Totals


@dataclass(frozen=True)
class MatchSummary:
    """All from the first bot's side."""

    rules: Rules
    first: Entrant
    second: Entrant
    record: Record
    forfeits: tuple[int, int]  # of each bot
    deals: int
    score: Score | None  # None until a deal is complete
    sprt: Sprt | None
    sandboxes: Mapping[str, int]
    predictable: bool

    @property
    def stronger(self) -> Literal["first", "second"] | None:
        """Who is shown to be stronger. A sequential test alone judges the match that it stops."""
        if self.sprt is not None:
            return "first" if self.sprt.decision == "H1" and self.sprt.elo0 >= 0 else None
        if self.score is None or not self.score.clear:
            return None
        return "first" if self.score.value > 0.5 else "second"

    @property
    def verdict(self) -> str:
        """The result in plain words. It holds the bots' names as they were submitted."""
        a, b = self.first.name, self.second.name
        if self.score is None:
            return "No deal was completed, so there is nothing to judge."
        if self.sprt is not None:
            return _test_verdict(self.sprt, a, b)
        if self.stronger is not None:
            better, worse = (a, b) if self.stronger == "first" else (b, a)
            return f"{better} is stronger than {worse}: the gap is more than luck would explain."
        if self.score.value == 0.5:
            return f"{a} and {b} are level: this match shows no difference between them."
        leader = a if self.score.value > 0.5 else b
        return f"Too close to call: {leader} is ahead, but luck could explain it. Play more deals."


def match_summary(
    totals: Totals, first: int, second: int, sprt: Sprt | None = None
) -> MatchSummary:
    """Sum up the games between two entrants, given by id. A suspended bot's games count too."""
    entrants = {bot.id: bot for bot in totals.entrants}
    met = meetings(totals.games, totals.deals)
    ours, theirs = met.get((first, second)), met.get((second, first))
    return MatchSummary(
        rules=totals.rules,
        first=entrants[first],
        second=entrants[second],
        record=ours.record if ours else Record(),
        forfeits=(ours.record.forfeits, theirs.record.forfeits) if ours and theirs else (0, 0),
        deals=ours.deals if ours else 0,
        score=ours.score if ours else None,
        sprt=sprt,
        sandboxes=totals.sandboxes,
        predictable=totals.predictable,
    )


def _test_verdict(test: Sprt, a: str, b: str) -> str:
    if test.decision is None:
        return f"Undecided: the test reached its cap first. Allow more deals to judge {a}."
    if test.decision == "H0":
        return f"{a} fails the test: it does not gain {test.elo1:+g} Elo on {b}."
    if test.elo0 >= 0:
        return f"{a} passes the test: it is stronger than {b}."
    return f"{a} passes the test: it is less than {-test.elo0:g} Elo behind {b}, if at all."
