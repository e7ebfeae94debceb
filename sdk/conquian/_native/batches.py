"""Many rounds at once, for `conquian.rl.Batch`. Each is at a real choice, or over."""

from __future__ import annotations

from typing import TYPE_CHECKING

from conquian._engine.bits import CARDS
from conquian._engine.chance import SplitMix
from conquian._engine.game import ROUNDS
from conquian._engine.round import OVER, Round
from conquian._extension import cython
from conquian._extension.c_types import Int

if TYPE_CHECKING:
    from conquian.rules import Rules


@cython.ccall
def deal_rounds(rules: Rules, count: Int, chance: SplitMix) -> list[Round]:
    rounds = []
    for _ in range(count):
        pack = list(CARDS)
        chance.shuffle(pack)
        round: Round = ROUNDS[rules.name](rules, 0, 1, (0,) * rules.players).deal(pack)
        round.next_choice()
        rounds.append(round)
    return rounds


@cython.ccall
def play_moves(
    rounds: list[Round], moves: list[tuple[int, ...]], owners: list[int], places: list[int]
) -> list[Round]:
    """For each owner, a copy of that round after the move at that place among its `moves`."""
    played = []
    index: Int
    for index in range(len(owners)):
        round: Round = rounds[owners[index]]
        round = round.copy()
        round.play(moves[owners[index]][places[index]])
        round.next_choice()
        played.append(round)
    return played


@cython.ccall
def survey(rounds: list[Round]) -> tuple[list[tuple[int, ...]], list[int]]:
    """Each round's legal moves; and four numbers for each: seat, moves, winner and points."""
    moves, facts = [], []
    round: Round
    for round in rounds:
        legal = () if round.phase is OVER else round.moves()
        moves.append(legal)
        facts += [round.seat, len(legal), round.winner, round.points]
    return moves, facts
