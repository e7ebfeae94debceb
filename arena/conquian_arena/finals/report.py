"""What a final shows."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import groupby
from pathlib import Path

from conquian import Rules
from conquian_arena.finals.knockout import THIRD_PLACE, TIE_BREAK, is_clear
from conquian_arena.finals.record import FinalRecord, RoundRobinStage, Tie
from conquian_arena.finals.stored import first_dealt, read_final, stored_finals
from conquian_arena.league.folder import LeagueFolder
from conquian_arena.records.runs import RunSummary
from conquian_arena.records.totals import Totals
from conquian_arena.reports import cells
from conquian_arena.reports.base import (
    NOT_IN_JSON,
    Row,
    Tabular,
    fairness_fields,
    json_fields,
    json_names,
)
from conquian_arena.reports.display import Cell, Display, Grid, Name, Styled
from conquian_arena.reports.words import count, percent

_CLOSE_CALL = "The table could not tell the last qualifier, {}, from the first one out, {}."


@dataclass(frozen=True)
class Finalist:
    name: str
    version: int
    seed: int  # from 1


@dataclass(frozen=True)
class PlaceRow:
    name: str
    still_in: bool
    deals: int
    score: float | None  # against the leader
    score_low: float | None  # of its 95% interval
    score_high: float | None
    status: str  # in words
    replay: str | None


@dataclass(frozen=True)
class TieRow:
    round: str
    first: str | None
    second: str | None  # None for a bye
    winner: str | None
    deals: int
    score: float | None  # of `first`
    score_low: float | None
    score_high: float | None
    clear: bool
    settled_by: str
    verdict: str
    replay: str | None
    results: str = field(repr=False, metadata=NOT_IN_JSON)  # w, d or l, for `first`


@dataclass(frozen=True, repr=False)
class Final(Tabular):
    winner: str | None  # None until it has finished, or if that bot is disqualified
    clear: bool
    games: int
    verdict: str
    third: str | None  # of a knockout
    knockout: bool
    finished: bool
    finalists: list[Finalist]
    places: list[PlaceRow]  # of a round robin, the leader first
    ties: list[TieRow]  # of a knockout
    close_call: str | None  # says that the last qualifier cannot be told from the first one out
    began: str  # ISO 8601, UTC
    number: int  # among the league's finals, from 1
    replay_of: int | None  # the number of the first final of this kind between these versions
    rules: Rules
    sandboxes: dict[str, int]
    unsandboxed_games: int
    predictable: bool
    # After each stage of a round robin, the games so far and the places.
    stages: list[tuple[int, list[PlaceRow]]] = field(metadata=NOT_IN_JSON)
    folder: Path | None = field(default=None, metadata=NOT_IN_JSON, compare=False)
    run: RunSummary | None = field(default=None, metadata=NOT_IN_JSON, compare=False)

    def rows(self) -> list[Row]:
        """A row for each tie of a knockout, or for each bot of a round robin."""
        return [json_fields(row) for row in (*self.ties, *self.places)]

    def columns(self) -> list[str]:
        return json_names(TieRow if self.knockout else PlaceRow)

    def rounds(self) -> list[tuple[str, list[TieRow]]]:
        """Each round of a knockout, by name, with its ties."""
        return [(name, list(ties)) for name, ties in groupby(self.ties, lambda tie: tie.round)]

    def notes(self) -> Iterator[Styled]:
        """Yield what follows the verdict, in the terminal or on a page."""
        if self.third:
            yield Styled(f"{self.third} is third.")
        if self.replay_of:
            replay = f"This is a replay of final {self.replay_of}"
            yield Styled(f"{replay}: the same finalists, on new cards.", "yellow")
        if self.close_call:
            yield Styled(self.close_call, "yellow")
        if self.knockout:
            yield Styled(TIE_BREAK, "dim")
        yield from cells.fairness_notes(self.unsandboxed_games, self.predictable)

    def display(self) -> Display:
        notes = [Styled(self.verdict, "bold"), *self.notes()]
        grid = _table(self.places)
        if self.knockout:
            headings = "Round", "", "Tie", "Score", "Result"
            grid = Grid(headings, list(_bracket_rows(self)), left=range(5))
        details = [self.rules, count(len(self.finalists), "bot"), count(self.games, "game")]
        title = "Knockout" if self.knockout else "Final"
        return Display(title, details, grids=[grid], notes=notes)


def final_result(league: LeagueFolder, final: LeagueFolder) -> Final:
    record, versions = read_final(final), {bot.id: bot for bot in league.store.bots.all()}
    bots = [versions[id] for id in record.finalists]
    names, totals = [bot.name for bot in bots], final.store.tallies.totals()
    register = league.register()
    # By name, the word for each finalist that cannot win.
    out = {names[seed]: "withdrawn" for seed in record.withdrawn}
    for bot in bots:
        if bot.entrant is not None and register.is_disqualified(register[bot.entrant]):
            out[bot.name] = "disqualified"
    stages = [(stage.games, _places(stage, names, record, out)) for stage in record.stages]
    ties = [_tie(each.name, tie, names, out) for each in record.rounds for tie in each.ties]
    close = [versions[id].name for id in record.close_call or ()]
    first = names[record.winner] if record.finished and record.winner is not None else None
    third = next((tie.winner for tie in ties if tie.round == THIRD_PLACE), None)
    winner = None if first in out else first
    original = first_dealt(stored_finals(league), final.folder)
    return Final(
        winner=winner,
        clear=winner is not None and record.clear,
        games=totals.games.total(),
        verdict=_verdict(record, totals, names, out),
        third=None if third in out else third,
        knockout=record.knockout,
        finished=record.finished,
        finalists=[Finalist(bot.name, bot.version, seed) for seed, bot in enumerate(bots, 1)],
        places=stages[-1][1] if stages else [],
        ties=ties,
        close_call=_CLOSE_CALL.format(*close) if close else None,
        began=record.began,
        number=int(final.folder.name),
        replay_of=None if original == final.folder else int(original.name),
        rules=totals.rules,
        **fairness_fields(totals),
        stages=stages,
        folder=final.folder,
    )


def all_finals(league: LeagueFolder) -> list[Final]:
    """Report on each of a league's finals, the oldest first."""
    finals = []
    for folder in league.finals():
        with LeagueFolder(folder) as final, final.store.database.transaction(write=False):
            finals.append(final_result(league, final))
    return finals


def replays_of(final: Final) -> set[str]:
    """The ids of the games that its pages link to."""
    places = [place for _, stage in final.stages for place in stage]
    return {row.replay for row in places if row.replay} | {t.replay for t in final.ties if t.replay}


def _shares(score: tuple[float, float, float] | None) -> list[float | None]:
    return [round(share, 6) for share in score] if score else [None] * 3


def _places(
    stage: RoundRobinStage, names: list[str], record: FinalRecord, out: dict[str, str]
) -> list[PlaceRow]:
    rows: list[PlaceRow] = []
    first, rival = "leads", "still in"
    if record.finished and stage is record.stages[-1]:
        first, rival = "wins" if record.clear else "came first", "not clearly beaten"
    for place in stage.places:
        name = names[place.bot]
        if name in out:
            status = out[name]
        elif place.beaten_by_leader:
            status = "suspended" if place.bot in record.suspended else "clearly beaten"
        elif not rows:
            status = first
        else:
            status = rival if place.still_in else "well behind"
        score, low, high = _shares(place.against_leader)
        still_in = place.still_in and name not in out
        rows.append(PlaceRow(name, still_in, place.deals, score, low, high, status, place.replay))
    return rows


def _tie(round: str, tie: Tie, names: list[str], out: dict[str, str]) -> TieRow:
    first, second, winner = (
        None if s is None else names[s] for s in (tie.first, tie.second, tie.winner)
    )
    verdicts = {
        "": "to be played",
        "bye": "a bye",
        "score": "clear" if is_clear(tie) else "could be luck",
        "extra deals": "after extra deals; could be luck",
        "seeding": "level, so by seeding",
        "suspension": "by a suspension",
    }
    score, low, high = _shares(tie.score)
    sanctions = [f"({name} is {out[name]})" for name in (first, second) if name in out]
    verdict = " ".join([verdicts[tie.settled_by], *sanctions])
    result = tie.deals, score, low, high, is_clear(tie), tie.settled_by, verdict
    return TieRow(round, first, second, winner, *result, tie.replay, tie.games)


def _verdict(record: FinalRecord, totals: Totals, names: list[str], out: dict[str, str]) -> str:
    """Say who won. Forfeits by the top two qualify that, as they would in a match between them."""
    if not record.finished:
        return "This final is not finished."
    if record.winner is None:
        return "No deal was completed, so there is no winner."
    if (winner := names[record.winner]) in out:
        return f"This final has no winner: {winner} came first, but is {out[winner]}."
    if record.knockout:
        last = record.rounds[-1].ties[0]
        top_two = [seed for seed in (last.first, last.second) if seed is not None]
    else:
        top_two = [place.bot for place in record.stages[-1].places[:2]]
    # The final's own copies of the bots may have names that the league no longer shows.
    copies = sorted(totals.versions, key=lambda bot: bot.id)
    bots = [replace(bot, name=name) for bot, name in zip(copies, names, strict=True)]
    compared = [bots[seed].id for seed in top_two if names[seed] not in out]
    finding, anyway = _finding(record, winner, names), f"{winner} came first."
    return cells.verdict_on(replace(totals, versions=bots), compared, finding, anyway=anyway)


def _finding(record: FinalRecord, winner: str, names: list[str]) -> str:
    if record.knockout and record.clear:
        return f"{winner} wins, and won each of its ties clearly."
    if record.knockout:
        return f"{winner} wins, though luck may have settled a tie."
    if record.clear:
        return f"{winner} wins: it has clearly beaten every other finalist."
    if record.circular:
        return (
            f"{winner} is ahead, but there is no clear winner: each was clearly beaten by another."
        )
    rivals = [names[p.bot] for p in record.stages[-1].places[1:] if not p.beaten_by_leader]
    return f"{winner} is ahead, but not clearly: it has not been shown to beat {', '.join(rivals)}."


def _estimate(score: float | None, low: float | None, high: float | None) -> Cell:
    return "" if score is None else Styled(percent(score), "bold", f" ({low:.1%} to {high:.1%})")


def _table(places: list[PlaceRow]) -> Grid:
    rows: list[list[Cell]] = [
        [
            Name(row.name, style="" if row.still_in else "dim"),
            f"{row.deals:,}",
            _estimate(row.score, row.score_low, row.score_high),
            row.status,
        ]
        for row in places
    ]
    return Grid(("Bot", "Deals", "Against the leader", ""), rows, left=(0, 3))


def _bracket_rows(final: Final) -> Iterator[list[Cell]]:
    """Two lines for each tie, joined as in a bracket."""
    seeds = {bot.name: f" ({bot.seed})" for bot in final.finalists}
    for heading, ties in final.rounds():
        for tie in ties:
            other = None if tie.score is None else 1 - tie.score
            top = "─" if tie.second is None else "┌"
            for sign, name, score in ((top, tie.first, tie.score), ("└", tie.second, other)):
                if name is None:
                    continue
                won = name == tie.winner
                cell = Name(name, seeds[name], "bold" if won else "dim")
                share = "" if score is None else percent(score)
                if won and tie.score_low is not None and tie.score_high is not None:
                    share += f" ±{50 * (tie.score_high - tie.score_low):.1f}"
                result = tie.verdict if name == (tie.winner or tie.first) else ""
                yield [heading, sign, cell, share, result]
                heading = ""
