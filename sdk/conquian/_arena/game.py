"""Games for the arena: one for the referee to run, why a move is refused, and stored rounds."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from conquian._engine.bits import CARDS
from conquian._engine.codes import TURN, step_move
from conquian._engine.game import CHOOSE, Game, Topic
from conquian._engine.refusals import broken_rule
from conquian._native.packing import pack_round, packed_rounds
from conquian.cards import CARD_OF, Card
from conquian.errors import IllegalMove
from conquian.moves import Move, move_of
from conquian.outcome import Result
from conquian.rules import Rules
from conquian.view import View, view_of

_CARDS = tuple(CARD_OF.values())


class GameInPlay:
    """Follow `turns`, and after each CHOOSE call `play`. A pack lists its cards by `Card.index`."""

    __slots__ = ("_game", "turns")

    def __init__(self, rules: Rules, packs: Iterable[Sequence[int]]) -> None:
        self._game = Game(rules, ([CARDS[index] for index in pack] for pack in packs))
        self.turns = self._game.turns()

    def view(self, seat: int) -> View:
        return view_of(self._game.round, seat)

    def play(self, move: Move | int) -> None:
        """Play a move, or the one at this index into the view's moves. Raises IllegalMove."""
        round = self._game.round
        if not isinstance(move, int):
            self.view(round.seat).check(move)
            round.play(move._code)
        elif 0 <= move < round.count_moves():
            round.play(round.move_at(move))
        else:
            raise IllegalMove(
                f"It chose move {move}; they run from 0 to {round.count_moves() - 1}."
            )

    def replay(self, turns: int) -> Iterator[tuple[int, Topic, View]]:
        """The first `turns` of this game again, each with its seat's view at the time."""
        rounds = self._game.rounds
        again = Game(self._game.round.rules, (pack for pack, _ in rounds))
        for seat, topic in islice(again.turns(), turns):
            yield seat, topic, view_of(again.round, seat)
            if topic is CHOOSE:
                history = rounds[len(again.rounds) - 1][1].history
                again.round.play(step_move(history[len(again.round.history)]))

    def place(self) -> tuple[int, int]:
        """The index of the current round, and how many moves have been made in it."""
        moves = sum([step_move(step) != TURN for step in self._game.round.history])
        return len(self._game.rounds) - 1, moves

    def totals(self) -> tuple[int, ...]:
        return self._game.round.totals()

    def result(self) -> Result | None:
        """None until the last card has been played."""
        return self._game.round.result()

    def packed(self) -> bytes:
        """The rounds so far, for `unpack_rounds`."""
        return b"".join([pack_round(pack, round) for pack, round in self._game.rounds])


def why_illegal(view: View, move: Move) -> str:
    """The reason that `view.check(move)` gives. `move` must not be among `view.moves`."""
    return broken_rule(view.rules, view._sight, move._code)


def unpack_rounds(
    data: bytes, players: int
) -> Iterator[tuple[tuple[Card, ...], tuple[Move, ...], tuple[int, ...]]]:
    """Yield each stored round's pack, moves and points. Damage raises ValueError."""
    try:
        for pack, moves, points in packed_rounds(data, players):
            yield tuple(map(_CARDS.__getitem__, pack)), tuple(map(move_of, moves)), points
    except LookupError:
        raise ValueError("unknown card or move") from None
