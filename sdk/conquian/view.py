"""What one seat knows."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from random import Random
from typing import TYPE_CHECKING, Any, Literal

import conquian
from conquian import _search
from conquian._engine import bits, codes
from conquian._engine.chance import AuthorsChance
from conquian._engine.refusals import refusal
from conquian._engine.sampling import Sampler
from conquian._engine.sight import Sight
from conquian._native.values import moves_of
from conquian._native.wire_reading import read_history
from conquian.cards import CARD_OF, Card, Cards, CardsLike, cards_of
from conquian.errors import IllegalMove
from conquian.moves import Event, Move, code_from_stored, event_of, stored_code
from conquian.outcome import Outcome, Phase
from conquian.rules import Rules

if TYPE_CHECKING:
    from conquian.state import State


class View:
    """All that one seat knows at one moment, and nothing hidden from it.

    A view never changes, so a bot may keep it. Views compare by value. `print(view)` shows one.
    """

    __slots__ = ("_codes", "_moves", "_rules", "_sampler", "_sight", "_steps")
    _moves: tuple[Move, ...] | None  # made from `_codes` when first read
    _sampler: tuple[bool, Sampler] | None  # the last one with no guess, and its `heed_passes`
    _steps: tuple[int, ...] | bytes  # the history; or the view's message, until the history is read

    def __init__(
        self,
        rules: Rules,
        sight: Iterable[Any],
        history: Iterable[tuple[int, int, int]],
        moves: Iterable[Move],
    ) -> None:
        """This reads a pickle. Views come from the arena, `State.view` and `conquian.position`."""
        self._rules = rules
        self._sight = Sight(*sight)
        self._steps = tuple(
            [codes.step_of(seat, code_from_stored(move), card) for seat, move, card in history]
        )
        self._codes = tuple([move._code for move in moves])
        self._moves = self._sampler = None

    @property
    def _history(self) -> tuple[int, ...]:
        steps = self._steps
        if isinstance(steps, bytes):
            steps = self._steps = read_history(steps)
        return steps

    @property
    def rules(self) -> Rules:
        """The game that is being played."""
        return self._rules

    @property
    def moves(self) -> tuple[Move, ...]:
        """The legal moves. Empty when it is not this seat's turn."""
        if self._moves is None:
            self._moves = moves_of(self._codes)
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
        hand = sight.hand & ~(meld | codes.discard_of(code))
        return cards_of(hand), cards_of(sight.tables[sight.seat] | meld)

    def check(self, move: Move) -> None:
        """Raise `IllegalMove`, which names the rule, unless `move` is one of `moves`."""
        if not isinstance(move, Move):
            raise IllegalMove(not_a_move(move))
        if move._code not in self._codes:
            raise IllegalMove(refusal(self._rules, self._sight, move._code))

    def sample(
        self,
        rng: Random,
        hands: Mapping[int, CardsLike] | None = None,
        *,
        heed_passes: bool = False,
    ) -> State:
        """One way that the cards could lie: a `State` with the unseen cards dealt at random.

        With `hands={1: "5h 6h"}`, seat 1 holds at least those cards. With `heed_passes`, a
        `classic` opponent is unlikely to hold a pair for a card that they have passed.
        """
        return conquian.State(self._sampler_for(hands, heed_passes).sample(AuthorsChance(rng)))

    def playouts(
        self,
        move: Move,
        n: int,
        rng: Random,
        policy: Literal["random", "counter"] = "random",
        *,
        hands: Mapping[int, CardsLike] | None = None,
        heed_passes: bool = False,
    ) -> float:
        """My mean score, from 0 to 1, over `n` samples that are each played out after `move`.

        Winning the round scores 1, and every seat shares the point of a round that nobody wins.
        Every seat picks at random, or counts outs if `policy` is `"counter"`. Generators in the
        same state give the same deals, whatever the move. The other options are those of `sample`.
        """
        self.check(move)
        sampler = self._sampler_for(hands, heed_passes)
        return _search.mean_score(sampler, move._code, n, rng, policy, self._rules.players)

    def _sampler_for(self, hands: Mapping[int, CardsLike] | None, heed_passes: bool) -> Sampler:
        """A search samples one view thousands of times, so its sampler is kept."""
        if hands is not None:
            return _search.sampler(self._rules, self._sight, self._history, hands, heed_passes)
        kept = self._sampler
        if kept is None or kept[0] != heed_passes:
            sampler = _search.sampler(self._rules, self._sight, self._history, None, heed_passes)
            kept = self._sampler = heed_passes, sampler
        return kept[1]

    def _value(self) -> tuple[Rules, Sight, tuple[int, ...], tuple[int, ...]]:
        return self._rules, self._sight, self._history, self._codes

    def __eq__(self, other: object) -> bool:
        return self._value() == other._value() if isinstance(other, View) else NotImplemented

    def __hash__(self) -> int:
        # Numbers alone, whose hashes are the same in every process.
        sight = self._sight
        return hash((sight.seat, sight.hand, sight.offer, sight.unseen, self._history))

    def __deepcopy__(self, memo: object) -> View:
        return self

    def __reduce__(self) -> tuple[type[View], tuple[object, ...]]:
        history = [
            (codes.step_seat(step), stored_code(codes.step_move(step)), codes.step_card(step))
            for step in self._history
        ]
        return View, (self._rules, tuple(self._sight), history, self.moves)

    def __repr__(self) -> str:
        tables = " | ".join(str(table) or "-" for table in self.tables)
        return (
            f"<View of seat {self.seat}, {self.phase}: hand {self.hand or '-'}; "
            f"offer {self.offer or '-'}; tables {tables}; stock {self.stock_size}>"
        )

    def _repr_html_(self) -> str:
        from conquian._display import view_html

        return view_html(self)


def not_a_move(value: object) -> str:
    # Only a type's name is quoted: a repr may hold an address, and equal runs give equal records.
    if value is None:
        return "Got None instead of a Move. Is a `return` missing? Return one of view.moves."
    if isinstance(value, str):
        return f"Got the text {value[:60]!r} instead of a Move. Use Move.parse, or view.moves."
    return f"Got a {type(value).__name__} instead of a Move. Return one of view.moves."
