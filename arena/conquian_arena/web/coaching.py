"""A kept review, as a replay shows it."""

from itertools import accumulate
from typing import NamedTuple

from conquian._arena import rule_set
from conquian.rl import round_scores
from conquian_arena.coach import Review
from conquian_arena.coach.judge import scale_in_words
from conquian_arena.coach.review import Decision
from conquian_arena.records.games import GameRecord
from conquian_arena.reports.frames import frames
from conquian_arena.reports.narration import notation


class Note(NamedTuple):
    """The coach's word on one decision. Scores are the mover's, from 0 to 1."""

    move: int  # the frame in which it has just been played, counted through all the rounds
    seat: int
    expected: float
    loss: float
    better: str | None  # this and `habit` only where the loss is clear of the noise
    habit: str | None
    round: int  # this and `step` count from 1, as the page's address does
    step: int


class Chart(NamedTuple):
    """Each reviewed seat's expected score by frame. The seats know different cards, so their
    lines need not add up to one.
    """

    lines: dict[tuple[int, int], list[tuple[int, float]]]  # by seat and round
    length: int  # the last frame
    rounds: list[int]  # the first frame of each round after the first
    even: float
    scale: str


def notes(game: GameRecord, review: Review) -> list[Note]:
    starts, views = _first_frames(game), [frame.view for frame in frames(game)]
    played = {
        (index, step, move)
        for index, round in enumerate(game.rounds)
        for step, move in enumerate(round.moves)
    }

    def better(decision: Decision) -> str | None:
        view = views[starts[decision.round] + decision.step]
        return notation(decision.best, view) if decision.flagged else None

    return [
        Note(
            move=starts[decision.round] + decision.step + 1,
            seat=decision.seat,
            expected=decision.expected,
            loss=decision.loss,
            better=better(decision),
            habit=decision.habit,
            round=decision.round + 1,
            step=decision.step + 1,
        )
        for decision in review.decisions
        if (decision.round, decision.step, decision.played) in played
        and decision.seat < game.rules.players
    ]


def swings(game: GameRecord, notes: list[Note]) -> Chart | None:
    """Each line ends in the score that its seat got."""
    if not notes:
        return None
    lines: dict[tuple[int, int], list[tuple[int, float]]] = {}
    for note in notes:
        line = lines.setdefault((note.seat, note.round), [])
        if note.better:
            line.append((note.move - 1, note.expected + note.loss))
        line.append((note.move, note.expected))
    starts = _first_frames(game)
    for (seat, round), line in lines.items():
        line.append((starts[round] - 1, _score(game, round - 1, seat)))
    rules = game.rules
    return Chart(lines, starts[-1] - 1, starts[1:-1], 1 / rules.players, scale_in_words(rules))


def _first_frames(game: GameRecord) -> list[int]:
    """Of each round, and of one more after the last. A round has a frame for its deal."""
    return list(accumulate((len(round.moves) + 1 for round in game.rounds), initial=0))


def _score(game: GameRecord, round: int, seat: int) -> float:
    if not rule_set(game.rules).scored or (game.forfeit and round == len(game.rounds) - 1):
        result = game.verdict.result_for(seat)
        return 1 / game.rules.players if result == "draw" else float(result == "win")
    return float(round_scores(game.rules, game.rounds[round].points)[seat])
