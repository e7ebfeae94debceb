"""A recorded game, refereed again move by move."""

from collections.abc import Iterator
from typing import NamedTuple

from conquian import ConquianError, Move, State
from conquian_arena.errors import ArenaError
from conquian_arena.records.games import GameRecord, forfeited
from conquian_arena.records.totals import Verdict


class BadRecord(ArenaError):
    """A record that the rules do not bear out. The text names the round and the move."""


class Step(NamedTuple):
    round: int  # an index into the game's rounds
    number: int  # an index into that round's moves
    state: State  # before the move
    move: Move | None  # None in a round's last step: it is over, or was forfeited here
    seconds: float | None  # for a real choice, if the game has its details


def steps(game: GameRecord) -> Iterator[Step]:
    """Every position of `game` in order. Raises BadRecord on reaching anything wrong."""
    times = [iter(seat) for seat in game.details.times] if game.details else None
    state = None
    for index, round in enumerate(game.rounds):
        where = f"round {index + 1}"
        try:
            state = state.next_round(round.pack) if state else State.deal(game.rules, round.pack)
            for number, move in enumerate(round.moves):
                where = f"round {index + 1}, move {number + 1}"
                following = state.play(move)
                seconds = next(times[state.seat], None) if times and len(state.moves) > 1 else None
                yield Step(index, number, state, move, seconds)
                state = following
        except ConquianError as error:
            raise BadRecord(f"{where}: {error}") from None
        points = state.outcome.points if state.outcome else (0,) * game.rules.players
        if round.points != points:
            raise BadRecord(
                f"round {index + 1}: its moves give the points {list(points)}, "
                f"but the record says {list(round.points)}."
            )
        yield Step(index, len(round.moves), state, None, None)
    if state is None:
        raise BadRecord("it has no rounds.")
    _check_verdict(game, state)


def check(game: GameRecord) -> None:
    """Raise BadRecord unless every move is legal and the result follows from them."""
    for _ in steps(game):
        pass


def _check_verdict(game: GameRecord, last: State) -> None:
    if game.forfeit is not None:
        seat = game.forfeit.seat
        if last.outcome is None and (seat != last.seat or len(last.moves) < 2):
            raise BadRecord(f"seat {seat} is said to forfeit, but it had no choice to make.")
        verdict = forfeited(seat, game.rules.players)
    elif last.result is None:
        moves = len(game.rounds[-1].moves)
        raise BadRecord(f"it stops after move {moves} of round {len(game.rounds)}, unfinished.")
    else:
        verdict = Verdict(last.result.winner)
    if verdict != game.verdict:
        found, said = (
            "nobody" if w is None else f"seat {w}" for w in (verdict.winner, game.winner)
        )
        raise BadRecord(f"the winner is {found}, but the record says {said}.")
