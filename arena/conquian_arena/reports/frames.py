"""A game as the frames of its replay. What a chosen seat could not know is left out here."""

from collections import defaultdict
from typing import NamedTuple

from conquian import Card, Cards, Move, View
from conquian._arena.display import known_hands
from conquian_arena.records.games import Forfeit, GameRecord
from conquian_arena.referee.replay import steps

PERSON = "you"  # stands for a bot's name in a game of `conquian play`


class Frame(NamedTuple):
    """A position, and what was done in it."""

    number: int  # an index into the round's moves
    view: View  # of the chosen seat, or else of the seat to move
    hands: tuple[Cards, ...]  # by seat, the cards that may be shown
    stock: tuple[Card, ...]  # top card first; empty while it is hidden
    unseen: tuple[Cards, ...]  # by seat, the cards that it has never seen; empty if one is chosen
    move: Move | None  # None in a round's last frame
    choices: int | None  # how many legal moves there were, if that may be shown
    seconds: float | None
    prints: tuple[tuple[int, str], ...]  # each with its seat
    forfeit: Forfeit | None = None  # this and the next two: in the game's last frame
    trace: str = ""
    last: bool = False


def frames(game: GameRecord, seat: int | None = None) -> list[Frame]:
    """Turn a game into frames, as `seat` saw it or else with every card shown.

    The others' prints, times and numbers of moves are hidden with their cards.
    Even that a bot took time shows that it had a choice, and so could have used the card.
    """
    seats = range(game.rules.players) if seat is None else (seat,)
    logs = {s: log for s in seats if game.details and (log := game.details.logs[s])}
    prints = defaultdict(list)
    for printer, log in logs.items():
        for round, number, text in log.prints:
            prints[round, number].append((printer, text))

    found = []
    for round, number, state, move, seconds in steps(game):
        view = state.view(state.seat if seat is None else seat)
        shown = state.seat in seats
        found.append(
            Frame(
                number,
                view,
                state.hands if seat is None else known_hands(view),
                state.stock if seat is None else view.stock,
                tuple(state.view(s).unseen for s in seats) if seat is None else (),
                move,
                len(state.moves) if shown else None,
                seconds if shown else None,
                tuple(prints[round, number]),
            )
        )
    forfeit, trace = game.forfeit, ""
    if forfeit and forfeit.seat not in seats:
        forfeit = forfeit._replace(message="")  # a refusal quotes the hand
    elif forfeit and forfeit.seat in logs:
        trace = logs[forfeit.seat].trace
    found[-1] = found[-1]._replace(forfeit=forfeit, trace=trace, last=True)
    return found
