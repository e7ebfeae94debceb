"""A kept review, as a replay shows it."""

from typing import NamedTuple

from conquian_arena.coach import Review
from conquian_arena.ranking.results import Record
from conquian_arena.records.games import Game
from conquian_arena.web.narration import notation


class Note(NamedTuple):
    """The coach's word on one decision. Scores are the mover's, from 0 to 1."""

    move: int  # counted from 1, and so the frame in which it has just been played
    seat: int
    expected: float
    loss: float
    better: str | None  # this and `habit` only where the loss is clear of the noise
    habit: str | None


def notes(game: Game, review: Review) -> list[Note]:
    moves = dict(enumerate(game.rounds[0].moves))
    return [
        Note(
            move=decision.step + 1,
            seat=decision.seat,
            expected=decision.expected,
            loss=decision.loss,
            better=notation(decision.best) if decision.flagged else None,
            habit=decision.habit,
        )
        for decision in review.decisions
        if moves.get(decision.step) == decision.played
    ]


def swings(game: Game, notes: list[Note]) -> dict[int, list[tuple[int, float]]]:
    """Each reviewed seat's expected score by move, ending in the score that it got.

    The seats know different cards, so their lines need not add up to one.
    """
    lines: dict[int, list[tuple[int, float]]] = {}
    for note in notes:
        line = lines.setdefault(note.seat, [])
        if note.better:
            line.append((note.move - 1, note.expected + note.loss))
        line.append((note.move, note.expected))
    for seat, line in lines.items():
        record = Record()
        record.add(game.verdict, seat, 1)
        line.append((len(game.rounds[0].moves), record.wins + record.draws / 2))
    return lines
