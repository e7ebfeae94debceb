"""Each entrant's score against the baselines, for a gradebook."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from conquian import Rules
from conquian_arena.course.entrant_list import (
    ID_FIELDS,
    STATUS_STYLES,
    EntrantRow,
    entrant_row,
    status_remarks,
)
from conquian_arena.course.pass_mark import TOLERATED, Luck, luck
from conquian_arena.errors import ArenaError
from conquian_arena.league.baselines import enter_baselines
from conquian_arena.league.folder import LeagueFolder
from conquian_arena.league.outcomes import Outcome, outcomes
from conquian_arena.league.register import Register
from conquian_arena.ranking.pairings import PairingResult, pairing_results
from conquian_arena.records.bots import BotVersion
from conquian_arena.records.runs import RunSummary
from conquian_arena.records.totals import Totals
from conquian_arena.reports import cells
from conquian_arena.reports.base import NOT_IN_JSON, Row, Tabular, fairness_fields
from conquian_arena.reports.display import Cell, Display, Grid, Name, Styled
from conquian_arena.reports.words import count
from conquian_arena.scheduling import seating
from conquian_arena.scheduling.league_run import play_missing
from conquian_arena.scheduling.run import Runner

_OWN_COLUMNS = ("name", "alias", "team", "status", "version", "late")
_RESULT_COLUMNS = ("score", "score_low", "score_high", "beats", "deals", "forfeits")


@dataclass(frozen=True)
class Against:
    """From the entrant's side."""

    score: float  # from 0 to 1, a draw counting half
    score_low: float  # of its 95% interval
    score_high: float
    beats: bool  # the whole interval is above 50%, and the bot is not suspended
    deals: int
    forfeits: int


@dataclass(frozen=True)
class Grade(EntrantRow):
    against: dict[str, Against]  # by baseline; empty for an entrant with no bot in play
    listed_as: Mapping[str, str] = field(repr=False, metadata=NOT_IN_JSON)  # by class list column


@dataclass(frozen=True, repr=False)
class Grades(Tabular):
    entrants: list[Grade]
    baselines: list[str]
    luck: dict[str, Luck]  # by baseline
    rules: Rules
    sandboxes: dict[str, int]
    unsandboxed_games: int
    predictable: bool
    run: RunSummary | None = field(default=None, metadata=NOT_IN_JSON, compare=False)

    def rows(self) -> list[Row]:
        """A row for each person. The class list's own columns come first, under its headings."""
        columns, rows = self.columns(), []
        for grade in self.entrants:
            values = {**grade.listed_as, **vars(grade)}
            for baseline, result in grade.against.items():
                values |= {f"{baseline}_{name}": value for name, value in vars(result).items()}
            rows.append({column: values.get(column) for column in columns})
        return rows

    def columns(self) -> list[str]:
        listed = [heading for grade in self.entrants for heading in grade.listed_as]
        learnt = [  # from a download, so no column of the list has it
            kind
            for kind in ID_FIELDS
            for grade in self.entrants
            if getattr(grade, kind) not in (None, *grade.listed_as.values())
        ]
        results = [f"{baseline}_{name}" for baseline in self.baselines for name in _RESULT_COLUMNS]
        return list(dict.fromkeys([*listed, *_OWN_COLUMNS, *learnt, *results, "refusal"]))

    def display(self) -> Display:
        rows = [
            [
                Name(grade.name),
                *(_cell(grade.against.get(b)) for b in self.baselines),
                _status(grade),
            ]
            for grade in self.entrants
        ]
        headings = ["Entrant", *self.baselines, ""]
        grid = Grid(headings, rows, left=range(len(headings)))
        legend = (
            "The entrant's score, a draw counting half, with its 95% interval. + clearly beats "
            "the baseline, - clearly loses to it, and ? is too close to call."
        )
        notes = [*remarks(self), Styled(legend, "dim")]
        return Display(
            "Grades", [self.rules, count(len(rows), "entrant")], grids=[grid], notes=notes
        )


def graded_bots(versions: Sequence[BotVersion], register: Register) -> list[BotVersion]:
    """The entrants' current bots. In a league with no entrants, each bot stands for its author."""
    has_entrants = bool(register.entrants())
    return [
        bot
        for bot in versions
        if bot.current and (bot.entrant is not None if has_entrants else not bot.is_example)
    ]


def grades(
    totals: Totals, register: Register, standing: Sequence[Outcome], baselines: Sequence[BotVersion]
) -> Grades:
    bots = {bot.name: bot for bot in graded_bots(totals.versions, register) if bot not in baselines}
    ids = [baseline.id for baseline in baselines]
    results = baseline_results(totals, ids)
    people = [(entrant_row(each), each.person.columns) for each in standing]
    rows = []
    for row, columns in people or [(_unowned_row(bot), {}) for bot in bots.values()]:
        bot = bots.get(row.bot or "") if row.status in ("playing", "suspended") else None
        found = (
            {b.name: against(results.get((bot.id, b.id)), bot) for b in baselines} if bot else {}
        )
        scored = {name: result for name, result in found.items() if result}
        rows.append(Grade(**vars(row), against=scored, listed_as=columns))
    playing = [bot.id for bot in bots.values() if bot.playing]
    lucks = {
        b.name: luck(results[bot, b.id] for bot in playing if (bot, b.id) in results)
        for b in baselines
    }
    return Grades(
        entrants=rows,
        baselines=[baseline.name for baseline in baselines],
        luck={name: found for name, found in lucks.items() if found},
        rules=totals.rules,
        **fairness_fields(totals),
    )


def baseline_results(
    totals: Totals, baselines: Collection[int]
) -> Mapping[tuple[int, int], PairingResult]:
    """Of the games in which baselines held every other seat, so no classmate affects a grade."""
    others = totals.rules.players - 1
    return pairing_results(
        totals.games.where(totals.games.seats_held(baselines) == others),
        totals.deals.where(totals.deals.seats_held(baselines) == others),
    )


def against(result: PairingResult | None, bot: BotVersion) -> Against | None:
    if result is None or (score := result.score) is None:
        return None
    value, low, high = (round(share, 6) for share in (score.value, score.low, score.high))
    beats = score.low > 0.5 and bot.suspension is None
    return Against(value, low, high, beats, result.deals, result.counts.forfeits)


def remarks(graded: Grades) -> Iterator[Cell]:
    """What a reader of the grades must know, whatever their format."""
    for baseline, chance in graded.luck.items():
        passed = sum(g.against[baseline].beats for g in graded.entrants if baseline in g.against)
        often = f"{chance.fails:.0%}" if chance.fails >= 0.005 else "under 1%"
        mend = f" With --deals {chance.deals_needed} that falls to {TOLERATED:.0%}."
        yield (
            f"{passed} of {len(graded.entrants)} clearly beat {baseline}. In "
            f"{count(chance.deals, 'deal')}, a bot whose true score is {chance.true_score:.0%} "
            f"fails by luck {often} of the time.{mend * (chance.deals < chance.deals_needed)}"
        )
    yield from cells.fairness_notes(graded.unsandboxed_games, graded.predictable)


def _unowned_row(bot: BotVersion) -> EntrantRow:
    return EntrantRow(
        name=bot.name,
        alias=bot.name,
        bot=bot.name,
        version=bot.version,
        status="playing" if bot.playing else "retired" if bot.retired else "suspended",
        team=None,
        late=False,
        refusal=None,
        **dict.fromkeys(ID_FIELDS),
    )


def _cell(result: Against | None) -> Cell:
    if result is None:
        return ""
    interval = f" {100 * result.score_low:4.1f}-{100 * result.score_high:.1f}"
    if result.beats:
        return Styled(f"+{result.score:6.1%}", "green", interval)
    if result.score_high < 0.5:
        return Styled(f"-{result.score:6.1%}", "red", interval)
    return Styled(f"?{result.score:6.1%}", "yellow", interval)


def _status(grade: Grade) -> Cell:
    if grade.status == "playing":
        return f"v{grade.version}{status_remarks(grade)}"
    return Styled(grade.status, STATUS_STYLES[grade.status], status_remarks(grade))


def play_and_grade(
    league: LeagueFolder, runner: Runner, against: str | Sequence[str], deals: int | None
) -> Grades:
    """Play the games that are missing against the baselines, and grade. Hold the league's lock."""
    store = league.store
    baselines = enter_baselines(league, runner.players, against)
    bots = graded_bots(store.bots.all(), league.register())
    groups = seating.against_baselines(bots, baselines, league.settings.rules.players)
    run = play_missing(league, runner, groups, deals)
    for baseline in baselines:
        if baseline in run.suspensions:
            raise ArenaError(
                f"The baseline {baseline.name} was suspended, so there are no grades. "
                f"{run.suspensions[baseline]}"
            )
    with store.database.transaction(write=False):
        graded = grades(
            store.tallies.totals(), league.register(), outcomes(league, None), baselines
        )
    return replace(graded, run=run)
