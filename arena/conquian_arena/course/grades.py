"""Each entrant's score against the baselines, for a gradebook."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from conquian import Rules
from conquian_arena.course.class_list_columns import worksheet_columns
from conquian_arena.course.entrant_list import ID_FIELDS, STATUS_STYLES, EntrantRow, status_remarks
from conquian_arena.course.gradebook import Gradebook, Marked, gradebook
from conquian_arena.course.graded import Candidate, candidates, graded_bots
from conquian_arena.course.marks import marked_baselines, read_marks
from conquian_arena.course.pass_mark import TOLERATED, Luck, luck
from conquian_arena.errors import ArenaError, UsageError, argument
from conquian_arena.league.assignments import find_assignment
from conquian_arena.league.baselines import enter_baselines
from conquian_arena.league.folder import LeagueFolder
from conquian_arena.ranking.pairings import PairingResult, result_against_copies
from conquian_arena.records.bots import BotVersion
from conquian_arena.records.hand_ins import Assignment
from conquian_arena.records.runs import RunSummary
from conquian_arena.reports import cells
from conquian_arena.reports.base import NOT_IN_JSON, Row, Tabular
from conquian_arena.reports.display import Cell, Display, Grid, Name, Styled
from conquian_arena.reports.words import count
from conquian_arena.scheduling.against import against_baselines
from conquian_arena.scheduling.league_run import play_missing
from conquian_arena.scheduling.run import Runner
from conquian_arena.scheduling.seating import unordered
from conquian_arena.store import Lineup, Store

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
    against: dict[str, Against]  # by baseline; empty for an entrant with no bot to grade
    mark: float | None  # None unless marks were asked for
    label: str = field(repr=False, metadata=NOT_IN_JSON)  # the name, told from any namesake's
    listed_as: Mapping[str, str] = field(repr=False, metadata=NOT_IN_JSON)  # by class list column


@dataclass(frozen=True, repr=False)
class Grades(Tabular):
    entrants: list[Grade]
    assignment: str | None
    baselines: list[str]
    luck: dict[str, Luck]  # by baseline
    rules: Rules
    sandboxes: dict[str, int]
    unsandboxed_games: int
    predictable: bool
    run: RunSummary | None = field(default=None, metadata=NOT_IN_JSON, compare=False)

    @property
    def has_marks(self) -> bool:
        return any(grade.mark is not None for grade in self.entrants)

    @property
    def title(self) -> str | None:
        """The assignment, in words that can stand alone. By default its name is a number."""
        name = self.assignment
        return f"Assignment {name}" if name and name.isdigit() else name

    def gradebook(self) -> Gradebook:
        """The marks, with only the columns that the class's own site needs to import them."""
        if self.entrants and not self.has_marks:
            raise UsageError(f"These grades have no marks. Ask for them with {argument('marks')}.")
        marked = [Marked(grade, grade.listed_as, grade.mark or 0) for grade in self.entrants]
        return gradebook(marked, self.title or "Conquian")

    def to_dict(self) -> dict[str, Any]:
        result = super().to_dict()
        if not self.has_marks:
            for grade in result["entrants"]:
                del grade["mark"]
        return result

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
        headings = list(dict.fromkeys(h for grade in self.entrants for h in grade.listed_as))
        stale = worksheet_columns(headings)
        listed = [heading for heading in headings if heading not in stale]
        learnt = [  # from a download, so no column of the list has it
            kind
            for kind in ID_FIELDS
            for grade in self.entrants
            if getattr(grade, kind) not in (None, *grade.listed_as.values())
        ]
        results = [f"{baseline}_{name}" for baseline in self.baselines for name in _RESULT_COLUMNS]
        if self.has_marks:
            results.append("mark")
        return list(dict.fromkeys([*listed, *_OWN_COLUMNS, *learnt, *results, "refusal"]))

    def display(self) -> Display:
        marks = ["Mark"] if self.has_marks else []
        rows = [
            [
                Name(grade.label),
                *(_cell(grade.against.get(b)) for b in self.baselines),
                *(str(grade.mark) for _ in marks),
                _status(grade),
            ]
            for grade in self.entrants
        ]
        headings = ["Entrant", *self.baselines, *marks, ""]
        grid = Grid(headings, rows, left=range(len(headings)))
        legend = (
            "The entrant's score, a draw counting half, with its 95% interval. + clearly beats "
            "the baseline, - clearly loses to it, and ? is too close to call."
        )
        notes = [*remarks(self), Styled(legend, "dim")]
        title = f"Grades for {self.title}" if self.title else "Grades"
        return Display(title, [self.rules, count(len(rows), "entrant")], grids=[grid], notes=notes)


def play_and_grade(
    league: LeagueFolder,
    runner: Runner,
    assignment: Assignment | None,
    against: str | Sequence[str] | None,
    deals: int | None,
    marks: str | Mapping[str, float] | None,
) -> Grades:
    """Play the games that are missing against the baselines, and grade. Hold the league's lock."""
    store = league.store
    is_past = assignment != find_assignment(league, None)
    earlier = baselines_of(store, grading_lineups(store, assignment)) if is_past else []
    baselines = enter_baselines(league, runner.players, against or marked_baselines(marks), earlier)
    worth = None if marks is None else read_marks(marks, [bot.name for bot in baselines])
    deals = _settle_deals(league, assignment, deals)
    # With no entrants, each bot stands for its author, and a baseline has none.
    unowned = {bot for bot in baselines if bot.entrant is None}
    people = [person for person in candidates(league, assignment) if person.bot not in unowned]
    groups = against_baselines(league, assignment, graded_bots(people), baselines)
    run = play_missing(league, runner, groups, deals)
    for baseline in baselines:
        if baseline in run.suspensions:
            raise ArenaError(
                f"The baseline {baseline.name} was suspended, so there are no grades. "
                f"{run.suspensions[baseline]}"
            )
    with store.database.transaction(write=False):
        wanted = set(map(unordered, groups))
        lineups = [lineup for lineup in store.lineups.all() if unordered(lineup) in wanted]
        graded = grades(league, assignment, people, baselines, lineups, deals)
    rows = [_with_mark(grade, worth) for grade in graded.entrants] if worth else graded.entrants
    return replace(graded, entrants=rows, run=run)


def grading_lineups(store: Store, assignment: Assignment | None) -> list[Lineup]:
    """The lineups that have been graded in this assignment."""
    sets = store.deal_sets.of(assignment.id if assignment else 0)
    return [lineup for lineup in store.lineups.all() if lineup.deal_set in sets and lineup.games]


def baselines_of(store: Store, lineups: Sequence[Lineup]) -> list[BotVersion]:
    """The baselines of these grading lineups, each in the last version that was used."""
    versions = {bot.id: bot for bot in store.bots.all()}
    used = [versions[lineup.bots[-1]] for lineup in lineups]
    return list({bot.name: bot for bot in used}.values())


def grades(
    league: LeagueFolder,
    assignment: Assignment | None,
    people: Sequence[Candidate],
    baselines: Sequence[BotVersion],
    lineups: Sequence[Lineup],
    deals: int,
) -> Grades:
    """Grade on the first `deals` of these lineups, and on nothing that was played later."""
    store, names = league.store, {bot.id: bot.name for bot in baselines}
    results: dict[int, dict[str, PairingResult]] = {bot.id: {} for bot in graded_bots(people)}
    sandboxes = Counter[str]()
    for lineup in lineups:
        for place, bot in enumerate(lineup.bots):
            if bot in results and (name := names.get(lineup.bots[place - 1])):
                verdicts = store.games.by_deal(lineup, deals)
                results[bot][name] = result_against_copies(verdicts, place, len(lineup.bots))
                sandboxes += store.games.sandboxes(lineup, deals)
    suspended = {bot.id for bot in store.bots.all() if bot.suspension}
    out = {bot for bot in suspended & results.keys() if not _stands(results[bot], names, deals)}
    rows = []
    for row, label, listed_as, version in people:
        scored = {}
        if version:
            row = replace(row, status="suspended" if version.id in out else "playing")
            own = results[version.id]
            found = {name: against(own.get(name), version.id in out) for name in names.values()}
            scored = {name: result for name, result in found.items() if result}
        rows.append(Grade(**vars(row), against=scored, mark=None, label=label, listed_as=listed_as))
    lucks = {
        name: luck(own[name] for bot, own in results.items() if bot not in out and name in own)
        for name in names.values()
    }
    return Grades(
        entrants=rows,
        assignment=assignment.name if assignment else None,
        baselines=list(names.values()),
        luck={name: chance for name, chance in lucks.items() if chance},
        rules=league.settings.rules,
        sandboxes=dict(sorted(sandboxes.items())),
        unsandboxed_games=sandboxes["none"],
        predictable=store.facts.predictable.get(),
    )


def _settle_deals(league: LeagueFolder, assignment: Assignment | None, asked: int | None) -> int:
    """An assignment keeps the league's number of deals from when it was first graded."""
    if assignment is None:
        return asked or league.settings.deals
    fact = league.store.facts.grading(assignment.id)
    usual = before["usual"] if (before := fact.get()) else league.settings.deals
    fact.set({"usual": usual, "latest": asked or usual})
    return asked or usual


def _stands(results: Mapping[str, PairingResult], baselines: Mapping[int, str], deals: int) -> bool:
    """Whether a bot played every deal with no forfeit, so that a suspension came of other games."""
    clean = [each for each in results.values() if each.deals == deals and not each.counts.forfeits]
    return bool(clean) and len(clean) == len(baselines)


def _with_mark(grade: Grade, worth: Mapping[str, float]) -> Grade:
    earned = [worth.get(name, 0) for name, result in grade.against.items() if result.beats]
    return replace(grade, mark=max(earned, default=0))


def against(result: PairingResult | None, is_suspended: bool) -> Against | None:
    if result is None or (score := result.score) is None:
        return None
    value, low, high = (round(share, 6) for share in (score.value, score.low, score.high))
    beats = score.low > 0.5 and not is_suspended
    return Against(value, low, high, beats, result.deals, result.counts.forfeits)


def remarks(graded: Grades) -> Iterator[Cell]:
    """What a reader of the grades must know, whatever their format."""
    for baseline, chance in graded.luck.items():
        passed = sum(g.against[baseline].beats for g in graded.entrants if baseline in g.against)
        often = f"{chance.fails:.0%}" if chance.fails >= 0.005 else "under 1%"
        mend = ""
        if chance.deals < chance.deals_needed:
            mend = f" With --deals {chance.deals_needed} that falls to {TOLERATED:.0%}."
        yield (
            f"{passed} of {len(graded.entrants)} clearly beat {baseline}. In "
            f"{count(chance.deals, 'deal')}, a bot whose true score is {chance.true_score:.0%} "
            f"fails by luck {often} of the time.{mend}"
        )
    yield from cells.fairness_notes(graded.unsandboxed_games, graded.predictable)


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
