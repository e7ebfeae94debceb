"""Moves and their notation, and the events that make up a round's history."""

from __future__ import annotations

import re
from functools import lru_cache
from typing import ClassVar, NamedTuple, final

from conquian.cards import CARD_OF, Card, Cards, CardsLike, bit_of, cards_of, mask_of
from conquian.engine import bits, codes
from conquian.errors import ConquianError

_BY_WORD = {word: code for code, word in codes.WORDS.items()}
_KEYWORD = re.compile("(meld|discard)")


@final
class Move:
    """A move: `pass`, `force`, `draw`, or cards to meld and a card to discard.

    Bots pick from `view.moves`. To name one, write `Move.PASS`,
    `Move.parse("meld 5h 6h 7h discard Kd")` or `Move(meld=cards, discard=card)`.
    Two moves with the same cards are equal, however the table is then grouped.
    """

    __slots__ = ("_code",)
    _code: int

    PASS: ClassVar[Move]
    """Decline the card on offer, or decline to force it (`classic`)."""
    FORCE: ClassVar[Move]
    """Make the opponent meld the card on offer (`classic`)."""
    DRAW: ClassVar[Move]
    """Take the top of the stock into the hand (`rummy`)."""

    def __init__(self, meld: CardsLike = (), discard: Card | str | None = None) -> None:
        thrown = 0 if discard is None else bit_of(discard)
        self._code = mask_of(meld) | thrown << codes.DISCARD_SHIFT
        if not self._code:
            raise ConquianError("A move needs cards to meld or a discard. To pass, use Move.PASS.")

    @classmethod
    def parse(cls, text: str) -> Move:
        """Read a move such as `pass` or `meld 5h 6h 7h discard Kd`, in any case and spacing."""
        folded = text.strip().lower() if isinstance(text, str) else ""
        if folded in _BY_WORD:
            return move_of(_BY_WORD[folded])
        before, *rest = _KEYWORD.split(folded, maxsplit=3)
        parts = dict(zip(rest[::2], rest[1::2], strict=True))
        if before or not parts or 2 * len(parts) != len(rest):
            raise ConquianError(
                f"{str(text)[:60]!r} is not a move. Write pass, force, draw, "
                "'meld 5h 6h 7h discard Kd', 'meld 3d' or 'discard Kd'."
            )
        meld = Cards.parse(parts.get("meld", ""))
        if "meld" in parts and not meld:
            raise ConquianError("After 'meld', list the cards: 'meld 5h 6h 7h discard Kd'.")
        return cls(meld, parts.get("discard"))

    @property
    def meld(self) -> Cards:
        """The cards that this move adds to the table, a taken card included. It may be empty."""
        return cards_of(self._code & bits.PACK)

    @property
    def discard(self) -> Card | None:
        """The card that this move discards, if any."""
        return CARD_OF.get(self._code >> codes.DISCARD_SHIFT)

    def __eq__(self, other: object) -> bool:
        return self._code == other._code if isinstance(other, Move) else NotImplemented

    def __hash__(self) -> int:
        return hash(self._code)

    def __str__(self) -> str:
        return codes.text(self._code)

    def __repr__(self) -> str:
        return f"Move.parse('{self}')"


def new_move(code: int) -> Move:
    move = object.__new__(Move)
    move._code = code
    return move


_CARDLESS = {code: new_move(code) for code in codes.WORDS}
Move.PASS = _CARDLESS[codes.PASS]
Move.FORCE = _CARDLESS[codes.FORCE]
Move.DRAW = _CARDLESS[codes.DRAW]


@lru_cache(maxsize=1 << 15)
def move_of(code: int) -> Move:
    # The constants are reused, because people write `move is Move.PASS`.
    return _CARDLESS.get(code) or new_move(code)


class Event(NamedTuple):
    """One line of a round's history, as every seat saw it."""

    seat: int
    """Who moved, or turned the card."""
    move: Move | None
    """The move, or None where a card was turned up."""
    card: Card | None
    """The card that was turned, passed, forced or taken; or drawn, if all know which."""

    def __str__(self) -> str:
        return f"seat {self.seat}: {self.move or f'turns {self.card}'}"


@lru_cache(maxsize=1 << 12)
def event_of(step: codes.Step) -> Event:
    seat, move, card = step
    return Event(seat, move_of(move) if move else None, CARD_OF.get(card))
