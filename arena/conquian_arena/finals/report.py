"""What a final shows."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from conquian import Rules
from conquian_arena.finals.knockout import THIRD_PLACE, is_clear
from conquian_arena.finals.record import FinalRecord, Place, Tie
from conquian_arena.finals.stored import first_dealt, read_final, stored_finals
from conquian_arena.league.folder import LeagueFolder
from conquian_arena.records.runs import RunSummary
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

TIE_BREAK = (
    "A level tie plays as many deals again, and if it is still level the better seed goes through."
)
_REPLAY = "This is a replay of final {}: the same finalists, on new cards."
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
    _games: str = field(repr=False)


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
    _stages: list[tuple[int, list[PlaceRow]]] = field(repr=False)  # with the games so far
    folder: Path | None = field(default=None, metadata=NOT_IN_JSON, compare=False)
    run: RunSummary | None = field(default=None, metadata=NOT_IN_JSON, compare=False)

    def rows(self) -> list[Row]:
        """A row for each tie of a knockout, or for each bot of a round robin."""
        return [json_fields(row) for row in (*self.ties, *self.places)]

    def _columns(self) -> list[str]:
        return json_names(TieRow if self.knockout else PlaceRow)

    def _display(self) -> Display:
        notes: list[Cell] = [Styled(self.verdict, "bold")]
        notes += [f"{self.third} is third."] if self.third else []
        notes += [Styled(_REPLAY.format(self.replay_of), "yellow")] if self.replay_of else []
        notes += [Styled(self.close_call, "yellow")] if self.close_call else []
        notes += [Styled(TIE_BREAK, "dim")] if self.knockout else []
        notes += cells.fairness_notes(self.unsandboxed_games, self.predictable)
        grid = _bracket(self) if self.knockout else _table(self.places)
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
    stages = [
        (stage.games, [_place(each, stage.places, names, record, out) for each in stage.places])
        for stage in record.stages
    ]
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
        verdict=_verdict(record, first, names, out),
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
        _stages=stages,
        folder=final.folder,
    )


def all_finals(league: LeagueFolder) -> list[Final]:
    """The oldest first."""
    finals = []
    for folder in league.finals():
        with LeagueFolder(folder) as final, final.store.database.transaction(write=False):
            finals.append(final_result(league, final))
    return finals


def replays_of(final: Final) -> set[str]:
    """The ids of the games that its pages link to."""
    places = [place for _, stage in final._stages for place in stage]
    return {row.replay for row in places if row.replay} | {t.replay for t in final.ties if t.replay}


def _shares(score: tuple[float, float, float] | None) -> list[float | None]:
    return [round(share, 6) for share in score] if score else [None] * 3


def _place(
    place: Place, all: list[Place], names: list[str], record: FinalRecord, out: dict[str, str]
) -> PlaceRow:
    status = "leads" if place is all[0] else "still in" if place.still_in else "well behind"
    name = names[place.bot]
    if name in out:
        status = out[name]
    elif place.bot in record.suspended and place.beaten_by_leader:
        status = "suspended"
    elif place.beaten_by_leader:
        status = "clearly beaten"
    score, low, high = _shares(place.against_leader)
    still_in = place.still_in and name not in out
    return PlaceRow(name, still_in, place.deals, score, low, high, status, place.replay)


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
    how, clear = tie.settled_by, is_clear(tie)
    sanctions = [f"({name} is {out[name]})" for name in (first, second) if name in out]
    return TieRow(
        round,
        first,
        second,
        winner,
        tie.deals,
        score,
        low,
        high,
        clear,
        how,
        " ".join([verdicts[how], *sanctions]),
        tie.replay,
        tie.games,
    )


def _verdict(record: FinalRecord, winner: str | None, names: list[str], out: dict[str, str]) -> str:
    if not record.finished:
        return "This final is not finished."
    if winner is None:
        return "No deal was completed, so there is no winner."
    if winner in out:
        return f"This final has no winner: {winner} came first, but is {out[winner]}."
    if record.knockout:
        how = "each of its ties clearly" if record.clear else "though luck may have settled a tie"
        return f"{winner} wins{', and won' if record.clear else ','} {how}."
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


def _bracket(final: Final) -> Grid:
    return Grid(("Round", "", "Tie", "Score", "Result"), list(_bracket_rows(final)), left=range(5))


def _bracket_rows(final: Final) -> Iterator[list[Cell]]:
    """Two lines for each tie, joined as in a bracket."""
    seeds = {bot.name: f" ({bot.seed})" for bot in final.finalists}
    heading = ""
    for tie in final.ties:
        shown, heading = "" if tie.round == heading else tie.round, tie.round
        lines = [(tie.first, tie.score), (tie.second, None if tie.score is None else 1 - tie.score)]
        for index, (name, score) in enumerate(lines):
            if name is not None:
                won = name == tie.winner
                sign = "─" if tie.second is None else "┌└"[index]
                result = tie.verdict if won or (tie.winner is None and not index) else ""
                cell = Name(name, seeds[name], "bold" if won else "dim")
                share = "" if score is None else percent(score)
                if tie.score_low is not None and tie.score_high is not None and won:
                    share += f" ±{50 * (tie.score_high - tie.score_low):.1f}"
                yield ["" if index else shown, sign, cell, share, result]
