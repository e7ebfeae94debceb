"""What one seat knows."""

from __future__ import annotations

from random import Random
from typing import TYPE_CHECKING

from conquian.cards import CARD_OF, Card, Cards, cards_of
from conquian.engine import bits, codes
from conquian.engine.game import ROUNDS
from conquian.engine.refusals import refusal
from conquian.engine.round import Round, Sight
from conquian.errors import IllegalMove
from conquian.moves import Event, Move, event_of, move_of
from conquian.outcome import Outcome, Phase
from conquian.rules import Rules

if TYPE_CHECKING:
    from conquian.state import State


class View:
    """All that one seat knows at one moment, and nothing hidden from it.

    A view never changes, so a bot may keep it. Views compare by value. `print(view)` shows one.
    """

    __slots__ = ("_history", "_moves", "_rules", "_sight")

    def __init__(
        self, rules: Rules, sight: Sight, history: tuple[codes.Step, ...], moves: tuple[Move, ...]
    ) -> None:
        """Views come from the arena, from `State.view` and from `conquian.position`."""
        self._rules = rules
        self._sight = sight
        self._history = history
        self._moves = moves

    @property
    def rules(self) -> Rules:
        """The game that is being played."""
        return self._rules

    @property
    def moves(self) -> tuple[Move, ...]:
        """The legal moves. Empty when it is not this seat's turn."""
        return self._moves

    @property
    def seat(self) -> int:
        """My seat, counted from 0."""
        return self._sight.seat

    @property
    def turn(self) -> int:
        """The seat to move; once the round is over, the last that moved."""
        return self._sight.turn

    @property
    def phase(self) -> Phase:
        """What the seat to move is deciding."""
        return self._sight.phase

    @property
    def hand(self) -> Cards:
        """My hand."""
        return cards_of(self._sight.hand)

    @property
    def table(self) -> Cards:
        """My face-up cards. `view.rules.melds(view.table)` groups them."""
        return cards_of(self._sight.tables[self._sight.seat])

    @property
    def tables(self) -> tuple[Cards, ...]:
        """Everyone's face-up cards, by seat."""
        return tuple(map(cards_of, self._sight.tables))

    @property
    def offer(self) -> Card | None:
        """The card on offer, or None if nothing is."""
        return CARD_OF.get(self._sight.offer)

    @property
    def drawn(self) -> Card | None:
        """rummy: the card that the seat to move has just drawn, if I know it."""
        return CARD_OF.get(self._sight.drawn)

    @property
    def unseen(self) -> Cards:
        """The cards that I have never seen: they are in other hands or in the first stock."""
        return cards_of(self._sight.unseen)

    @property
    def pile(self) -> tuple[Card, ...]:
        """Oldest first: the discard pile in `rummy`, and the dead cards in `classic`."""
        return tuple(map(CARD_OF.__getitem__, self._sight.pile))

    @property
    def stock_size(self) -> int:
        """How many cards are left in the stock."""
        return self._sight.stock_size

    @property
    def stock(self) -> tuple[Card, ...]:
        """The stock, top card first, after a `rummy` turn-over. Until then, empty."""
        return tuple(map(CARD_OF.__getitem__, self._sight.stock))

    @property
    def turnovers_left(self) -> int:
        """How many more times the pile can become the stock."""
        return self._sight.turnovers_left

    @property
    def hand_sizes(self) -> tuple[int, ...]:
        """How many cards each seat holds."""
        return self._sight.hand_sizes

    @property
    def known(self) -> tuple[Cards, ...]:
        """By seat, the hand cards that everyone knows of.

        They were drawn after a turn-over. When the round ends, whole hands are shown here.
        """
        return tuple(map(cards_of, self._sight.known))

    @property
    def history(self) -> tuple[Event, ...]:
        """This round's moves and turned cards, oldest first."""
        return tuple(map(event_of, self._history))

    @property
    def round(self) -> int:
        """The round's number, counted from 1."""
        return self._sight.number

    @property
    def leader(self) -> int:
        """The seat that moved first in this round."""
        return self._sight.leader

    @property
    def scores(self) -> tuple[int, ...]:
        """Each seat's total from earlier rounds."""
        return self._sight.scores

    @property
    def outcome(self) -> Outcome | None:
        """How the round ended, or None while it goes on."""
        return self._sight.outcome

    @property
    def outs(self) -> Cards:
        """The cards that I could take, were they on offer."""
        return self._rules.outs(self.hand, self.table)

    def after(self, move: Move) -> tuple[Cards, Cards]:
        """My hand and my table after `move`. A card yet to be drawn is left out."""
        sight, code = self._sight, move._code
        meld = code & bits.PACK
        hand = sight.hand & ~(meld | code >> codes.DISCARD_SHIFT)
        return cards_of(hand), cards_of(sight.tables[sight.seat] | meld)

    def check(self, move: Move) -> None:
        """Raise `IllegalMove`, which names the rule, unless `move` is one of `moves`."""
        if not isinstance(move, Move):
            raise IllegalMove(not_a_move(move))
        if move not in self._moves:
            raise IllegalMove(refusal(self._rules, self._sight, move._code))

    def sample(self, rng: Random) -> State:
        """One way that the cards could lie: a `State` with the unseen cards dealt at random."""
        from conquian.state import State

        rules = self._rules
        return State(ROUNDS[rules.name].sample(rules, self._sight, self._history, rng))

    def _value(self) -> tuple[Rules, Sight, tuple[codes.Step, ...], tuple[Move, ...]]:
        return self._rules, self._sight, self._history, self._moves

    def __eq__(self, other: object) -> bool:
        return self._value() == other._value() if isinstance(other, View) else NotImplemented

    def __hash__(self) -> int:
        return hash(self._value())

    def __reduce__(self) -> tuple[type[View], tuple[object, ...]]:
        return View, self._value()

    def __repr__(self) -> str:
        tables = " | ".join(str(table) or "-" for table in self.tables)
        return (
            f"<View of seat {self.seat}, {self.phase}: hand {self.hand or '-'}; "
            f"offer {self.offer or '-'}; tables {tables}; stock {self.stock_size}>"
        )


def view_of(round: Round, seat: int, moves: list[int]) -> View:
    """`seat`'s view of a round whose legal moves are `moves`."""
    mine = tuple(map(move_of, moves)) if seat == round.seat else ()
    return View(round.rules, round.sight(seat), tuple(round.history), mine)


def not_a_move(value: object) -> str:
    # Only a type's name is quoted: a repr may hold an address, and equal runs give equal records.
    if value is None:
        return "Got None instead of a Move. Is a `return` missing? Return one of view.moves."
    if isinstance(value, str):
        return f"Got the text {value[:60]!r} instead of a Move. Use Move.parse, or view.moves."
    return f"Got a {type(value).__name__} instead of a Move. Return one of view.moves."
