"""Cards and sets of cards, and their notation."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from functools import total_ordering
from typing import ClassVar, final

from conquian.engine import bits
from conquian.errors import ConquianError

_SYMBOLS = str.maketrans("♣♦♥♠♧♢♡♤,", "cdhscdhs ", "\ufe0e\ufe0f\ufeff")
_CARD = re.compile(r"\s*(?:([a2-7jqk])\s*([cdhs])|(\S+))")
_BY_NAME = {name.lower(): card for card, name in bits.NAMES.items()}


def read_cards(text: str) -> list[int]:
    """The cards that `text` names, in its order."""
    if not isinstance(text, str):
        raise ConquianError(f"Cards are written as text, like '7h Jh', not as {text!r}.")
    found: list[int] = []
    for match in _CARD.finditer(text.translate(_SYMBOLS).lower().strip()):
        rank, suit, other = match.groups()
        if other:
            raise ConquianError(
                f"{other[:20]!r} is not a card. Write a rank (A 2 3 4 5 6 7 J Q K; the pack has "
                "no 8, 9 or 10) and a suit (c d h s), like 7h."
            )
        card = _BY_NAME[rank + suit]
        if card in found:
            raise ConquianError(f"{bits.NAMES[card]} is listed twice; the pack has one of each.")
        found.append(card)
    return found


@final
@total_ordering
class Card:
    """One of the 40 cards, written like `Card("7h")`. Cards sort by suit, then by rank."""

    __slots__ = ("_bit",)
    _bit: int

    def __new__(cls, text: str) -> Card:
        found = read_cards(text)
        if len(found) != 1:
            raise ConquianError(f"Expected one card, like 7h, but {text[:40]!r} has {len(found)}.")
        return CARD_OF[found[0]]

    @classmethod
    def parse(cls, text: str) -> Card:
        """Read a card such as `7h`, `7H` or `7♥`."""
        return cls(text)

    @property
    def rank(self) -> str:
        """One of `A 2 3 4 5 6 7 J Q K`."""
        return bits.NAMES[self._bit][0]

    @property
    def suit(self) -> str:
        """One of `c d h s`."""
        return bits.NAMES[self._bit][1]

    @property
    def index(self) -> int:
        """0 to 39, for arrays. `index // 10` is the suit, and `index % 10` the rank from ace."""
        return bits.INDEX[self._bit]

    def __lt__(self, other: Card) -> bool:
        return self._bit < other._bit if isinstance(other, Card) else NotImplemented

    def __hash__(self) -> int:
        # Not the default, an address, which would reorder a set of cards from run to run.
        return bits.INDEX[self._bit]

    def __str__(self) -> str:
        return bits.NAMES[self._bit]

    def __repr__(self) -> str:
        return f"Card('{self}')"

    def __reduce__(self) -> tuple[type[Card], tuple[str]]:
        return Card, (str(self),)


def _make_card(bit: int) -> Card:
    card = object.__new__(Card)
    card._bit = bit
    return card


CARD_OF = {bit: _make_card(bit) for bit in bits.CARDS}


@final
class Cards:
    """An immutable set of cards, written like `Cards("5h 6h 7h")` or made from any `Card`s.

    It has `len`, `in`, iteration (by suit, then by rank), `|`, `&`, `-`, `^` and the subset
    comparisons. The other side of an operator may be a single card: `hand - card`.
    """

    __slots__ = ("_mask",)
    _mask: int

    ALL: ClassVar[Cards]
    """The whole pack."""

    def __init__(self, cards: CardsLike = ()) -> None:
        self._mask = mask_of(cards)

    @classmethod
    def parse(cls, text: str) -> Cards:
        """Read cards in any order, letter case and spacing, such as `7h jh Q♥`."""
        return cards_of(sum(read_cards(text)))

    def __len__(self) -> int:
        return self._mask.bit_count()

    def __iter__(self) -> Iterator[Card]:
        return map(CARD_OF.__getitem__, bits.each(self._mask))

    def __contains__(self, card: object) -> bool:
        if isinstance(card, str):
            card = Card(card)
        return isinstance(card, Card) and self._mask & card._bit != 0

    def __or__(self, other: CardsLike) -> Cards:
        return cards_of(self._mask | mask_of(other))

    def __and__(self, other: CardsLike) -> Cards:
        return cards_of(self._mask & mask_of(other))

    def __xor__(self, other: CardsLike) -> Cards:
        return cards_of(self._mask ^ mask_of(other))

    def __sub__(self, other: CardsLike) -> Cards:
        return cards_of(self._mask & ~mask_of(other))

    def __rsub__(self, other: CardsLike) -> Cards:
        return cards_of(mask_of(other) & ~self._mask)

    __ror__ = __or__
    __rand__ = __and__
    __rxor__ = __xor__

    def __le__(self, other: CardsLike) -> bool:
        return not self._mask & ~mask_of(other)

    def __ge__(self, other: CardsLike) -> bool:
        return not mask_of(other) & ~self._mask

    def __lt__(self, other: CardsLike) -> bool:
        mask = mask_of(other)
        return self._mask != mask and not self._mask & ~mask

    def __gt__(self, other: CardsLike) -> bool:
        mask = mask_of(other)
        return self._mask != mask and not mask & ~self._mask

    def __eq__(self, other: object) -> bool:
        return self._mask == other._mask if isinstance(other, Cards) else NotImplemented

    def __hash__(self) -> int:
        return hash(self._mask)

    def __str__(self) -> str:
        return bits.text(self._mask)

    def __repr__(self) -> str:
        return f"Cards('{self}')"


CardsLike = Cards | Card | str | Iterable[Card]


def cards_of(mask: int) -> Cards:
    cards = object.__new__(Cards)
    cards._mask = mask
    return cards


def mask_of(cards: CardsLike) -> int:
    if isinstance(cards, Cards):
        return cards._mask
    if isinstance(cards, Card):
        return cards._bit
    if isinstance(cards, str):
        return sum(read_cards(cards))
    mask = 0
    for card in cards:
        mask |= bit_of(card)
    return mask


def bit_of(card: Card | str) -> int:
    return card._bit if isinstance(card, Card) else Card(card)._bit


def read_pack(pack: Iterable[Card] | str) -> list[int]:
    """A whole pack, top card first."""
    cards = read_cards(pack) if isinstance(pack, str) else [bit_of(card) for card in pack]
    missing = bits.PACK - sum(set(cards))
    if len(cards) != 40 or missing:
        lacks = f" and lacks {bits.text(missing)}" if missing else ""
        raise ConquianError(f"A pack is the 40 cards, once each. This has {len(cards)}{lacks}.")
    return cards


Cards.ALL = cards_of(bits.PACK)
