"""Moves and their notation, and the events that make up a round's history."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import lru_cache
from typing import ClassVar, NamedTuple, final

from conquian._engine import bits, codes
from conquian._engine.notation import WORD_OF, move_text
from conquian._hashing import stable_hash
from conquian._native.values import move_of
from conquian.cards import CARD_OF, Card, Cards, CardsLike, bit_of, cards_of, mask_of
from conquian.errors import ConquianError

_BY_WORD = {word: code for code, word in WORD_OF.items()}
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
        self._code = codes.code_of(mask_of(meld), thrown)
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
        return CARD_OF.get(codes.discard_of(self._code))

    def __eq__(self, other: object) -> bool:
        return self._code == other._code if isinstance(other, Move) else NotImplemented

    def __hash__(self) -> int:
        return hash(stored_code(self._code))

    def __str__(self) -> str:
        return move_text(self._code)

    def __repr__(self) -> str:
        return f"Move.parse('{self}')"

    def __reduce__(self) -> tuple[Callable[[str], Move], tuple[str]]:
        return Move.parse, (str(self),)


def stored_code(code: int) -> int:
    """A move as hashes and pickles have it, which can never change: the discard is from bit 64."""
    return code & (bits.PACK | codes.WORDS) | codes.discard_of(code) << 64


def code_from_stored(stored: int) -> int:
    return codes.code_of(stored & (bits.PACK | codes.WORDS), stored >> 64)


def _new_move(code: int) -> Move:
    move = object.__new__(Move)
    move._code = code
    return move


Move.PASS = _new_move(codes.PASS)
Move.FORCE = _new_move(codes.FORCE)
Move.DRAW = _new_move(codes.DRAW)


class Event(NamedTuple):
    """One line of a round's history, as every seat saw it."""

    seat: int
    """Who moved, or turned the card."""
    move: Move | None
    """The move, or None where a card was turned up."""
    card: Card | None
    """The card that was turned, passed, forced or taken; or drawn, if all know which."""

    def __hash__(self) -> int:
        return stable_hash(self)

    def __str__(self) -> str:
        return f"seat {self.seat}: {self.move or f'turns {self.card}'}"


@lru_cache(maxsize=1 << 12)
def event_of(step: int) -> Event:
    move, card = codes.step_move(step), codes.step_card(step)
    return Event(codes.step_seat(step), move_of(move) if move else None, CARD_OF.get(card))
