"""Gathers what one entrant may be told: their own results, forfeits, habits and losses."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, islice, zip_longest
from time import monotonic
from typing import NamedTuple

from conquian._arena.display import board_html
from conquian_arena.coach import Decision, review_game
from conquian_arena.coach.habits import Habits, habits
from conquian_arena.coach.judge import view_before
from conquian_arena.course.graded import Candidate, candidates, graded_bots
from conquian_arena.course.grades import Against, Grade, baselines_of, grades, grading_lineups
from conquian_arena.league.folder import LeagueFolder
from conquian_arena.league.own_games import is_withheld, without_withheld
from conquian_arena.league.settings import MAX_DEALS
from conquian_arena.records.bots import BotVersion
from conquian_arena.records.export import only_for
from conquian_arena.records.games import GameRecord
from conquian_arena.records.hand_ins import Assignment
from conquian_arena.records.totals import Totals
from conquian_arena.reports.bot_card import BotCard, BotCards
from conquian_arena.store import Selection, Store

ANOTHER = "another entrant"  # in place of a classmate's name

_SAMPLE = 24  # games
_REVIEW_SECONDS = 3.0  # for one bot; a slow machine reviews fewer, so that a class takes minutes
_SEARCHED_FORFEITS = 400  # of each kind, for different causes
_MOST_CAUSES = 3  # of each kind
_MOST_LOSSES = 3
# What differs between two messages of one cause: a quoted move, a list of cards or a number.
_PARTICULARS = re.compile(r'"[^"]*"|\b[A2-7JQK][cdhs]\b(?:,? [A2-7JQK][cdhs]\b)*|\d+')


class Loss(NamedTuple):
    game: GameRecord
    mistake: Decision | None = None  # its costliest, if any is clear
    board: str = ""  # before that mistake, as HTML


@dataclass
class Feedback:
    """Its games name no other entrant, and hold no other bot's seeds, logs or times."""

    grade: Grade
    assignment: str | None = None
    card: BotCard | None = None  # only its figures may be shown, and not its opponents
    forfeits: dict[str, list[GameRecord]] = field(default_factory=dict)  # by kind, one a cause
    habits: Habits | None = None
    losses: list[Loss] = field(default_factory=list)
    games: list[GameRecord] = field(default_factory=list)  # all that may be shown, with the sample


class FeedbackMaker:
    """Make and use it inside one transaction. With no `assignment`, it speaks of the table."""

    def __init__(self, league: LeagueFolder, assignment: Assignment | None = None) -> None:
        self._league = league
        self._store = store = league.store
        people = candidates(league, assignment)
        self._graded = grading_lineups(store, assignment)
        baselines = [bot for bot in baselines_of(store, self._graded) if bot.entrant is None]
        grading = store.facts.grading(assignment.id).get() if assignment else None
        deals = grading["latest"] if grading else MAX_DEALS
        lineups = [x for x in self._graded if any(x.bots[-1] == bot.id for bot in baselines)]
        graded = grades(league, assignment, people, baselines, lineups, deals)
        self.grades, self._assignment = graded.entrants, graded.title
        self._bots = {person.bot.name: person.bot for person in people if person.bot}
        totals = _as_graded(store.tallies.totals(), people, baselines)
        self._classmates = {bot.name for bot in totals.versions if bot.entrant} | self._bots.keys()
        self._baselines = {bot.id for bot in totals.versions if bot.name not in self._classmates}
        self._current = {bot.id for bot in totals.versions if bot.current}
        self._cards = BotCards(totals)
        self._lineups = store.lineups.all()
        self._seats = totals.rules.players
        self._made: dict[str, Feedback] = {}  # by bot, which a team's members share

    def of(self, grade: Grade) -> Feedback:
        if grade.bot is None or grade.status not in ("playing", "suspended"):
            return Feedback(grade, self._assignment)
        if grade.bot not in self._made:
            self._made[grade.bot] = self._make(grade, self._bots[grade.bot])
        made = self._made[grade.bot]
        return replace(made, grade=replace(grade, against=made.grade.against))

    def _make(self, grade: Grade, bot: BotVersion) -> Feedback:
        card = self._cards.of(bot.name)
        forfeits = {
            kind: [self._private(game, bot) for game in forfeit_causes(self._store, bot, kind)]
            for kind in card.forfeits_by_kind
        }
        sample = [self._private(game, bot) for game in self._sample(bot)]
        found, losses = self._lessons(bot, [game for game in sample if not game.forfeit])
        shown = [
            game
            for game in chain(*forfeits.values())
            if not is_withheld(self._league, self._store.games.same_deal(game))
        ]
        games = {game.id: game for game in (*shown, *sample)}
        grade = replace(grade, against=grade.against or self._ungraded_scores(card))
        return Feedback(
            grade, self._assignment, card, forfeits, found, losses, list(games.values())
        )

    def _ungraded_scores(self, card: BotCard) -> dict[str, Against]:
        """Its scores in the table's games against the bots that are no entrant's."""
        scores = {}
        for row in card.opponents:
            if row.score is None or row.score_low is None or row.score_high is None:
                continue
            if row.standing.version_id in self._baselines:
                beats = row.score_low > 0.5 and card.suspension is None
                figures = row.score, row.score_low, row.score_high
                scores[row.opponent] = Against(*figures, beats, row.deals, row.forfeits)
        return scores

    def _sample(self, bot: BotVersion) -> Iterator[GameRecord]:
        """The first deals against the baselines; or against classmates, if it has met none."""
        own = [x for x in self._graded if x.bots[0] == bot.id]
        own = own or [x for x in self._lineups if bot.id in x.bots and x.games]
        own = [x for x in own if self._current.issuperset(x.bots)] or own
        own = [x for x in own if set(x.bots) - {bot.id} <= self._baselines] or own
        deals = range(max(_SAMPLE // self._seats // max(len(own), 1), 1))
        lineups = own[: _SAMPLE // self._seats]
        by_lineup = []
        for lineup in lineups:
            games = [game for *_, game in self._store.games.at(lineup, deals, details=True)]
            by_lineup.append(without_withheld(self._league, games))
        return (game for turn in zip_longest(*by_lineup) for game in turn if game)

    def _lessons(
        self, bot: BotVersion, games: Sequence[GameRecord]
    ) -> tuple[Habits | None, list[Loss]]:
        """Its habits, and the lost games in which each cost the most."""
        seats = {game.id: game.bots.index(bot.name) for game in games}
        lost = {
            game.id: game for game in games if game.verdict.result_for(seats[game.id]) == "loss"
        }
        if not games:
            return None, []
        reviews, stop = [], monotonic() + _REVIEW_SECONDS
        for game in games:
            reviews.append(review_game(game, seats=[seats[game.id]]))
            if monotonic() > stop:
                break
        costs = habits(review for review in reviews if review.game in lost).costs
        losses = []
        for cost in sorted(costs, key=lambda cost: -cost.worst.loss)[:_MOST_LOSSES]:
            game = lost[cost.game]
            names = ["your bot" if name == bot.name else name for name in game.bots]
            losses.append(Loss(game, cost.worst, board_html(view_before(game, cost.worst), names)))
        heaviest = sorted(lost.values(), key=lambda g: g.totals[seats[g.id]] - max(g.totals))
        return habits(reviews), losses or [Loss(game) for game in heaviest[:_MOST_LOSSES]]

    def _private(self, game: GameRecord, bot: BotVersion) -> GameRecord:
        game = only_for(game, bot.name, game.bots)
        assert game.details is not None
        hidden = [name != bot.name and name in self._classmates for name in game.bots]
        times = (
            t if n == bot.name else () for n, t in zip(game.bots, game.details.times, strict=True)
        )
        return game._replace(
            bots=tuple(ANOTHER if hide else n for n, hide in zip(game.bots, hidden, strict=True)),
            versions=tuple(1 if hide else v for v, hide in zip(game.versions, hidden, strict=True)),
            details=game.details._replace(times=tuple(times)),
        )


def _as_graded(
    totals: Totals, people: Sequence[Candidate], baselines: Sequence[BotVersion]
) -> Totals:
    """The totals with these people's versions and these baselines in play, and no other entrant."""
    shown = {bot.name: bot.id for bot in (*baselines, *graded_bots(people))}
    versions = []
    for bot in totals.versions:
        if bot in baselines:
            bot = replace(bot, suspension=None)
        if bot.entrant or bot.name in shown:
            bot = replace(bot, current=shown.get(bot.name) == bot.id, retired=False)
        versions.append(bot)
    return replace(totals, versions=versions)


def forfeit_causes(store: Store, bot: BotVersion, kind: str) -> list[GameRecord]:
    """A forfeit for each of the commonest causes, in order. They hold every seat's details."""
    games = store.games.select(Selection({bot.id}, forfeit=kind), details=True)
    by_cause = defaultdict(list)
    for game in islice(games, _SEARCHED_FORFEITS):
        if not store.deal_sets.is_secret(game.id):  # a bot could name the cards in its error
            by_cause[_cause(game)].append(game)
    commonest = sorted(by_cause.values(), key=len, reverse=True)
    return [alike[0] for alike in commonest[:_MOST_CAUSES]]


def _cause(game: GameRecord) -> str:
    """The lines of the bot's code that led to a forfeit, or else the rule that it broke."""
    assert game.forfeit is not None
    frames = own_trace(game).rstrip().rpartition("\n")[0]  # its last line may vary
    return frames or _PARTICULARS.sub("", game.forfeit.message)


def own_trace(game: GameRecord) -> str:
    """The traceback of a forfeit, if there is one."""
    log = game.details.logs[game.forfeit.seat] if game.details and game.forfeit else None
    return log.trace if log else ""
