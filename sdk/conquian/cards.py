"""Cards and sets of cards, and their notation."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator
from functools import partial, total_ordering
from itertools import compress
from operator import index as as_int
from typing import TYPE_CHECKING, ClassVar, SupportsIndex, final

from conquian._engine import bits
from conquian._engine.notation import INDEX, NAMES
from conquian._engine.notation import text as text_of
from conquian._native.card_sets import CardSet, Masked, mask_in, set_mask, with_mask
from conquian.errors import ConquianError

if TYPE_CHECKING:
    import numpy as np  # loaded on first use, since most bots never need it
    from numpy.typing import ArrayLike, NDArray

_SYMBOLS = str.maketrans("♣♦♥♠♧♢♡♤,", "cdhscdhs ", "\ufe0e\ufe0f\ufeff")
_CARD = re.compile(r"\s*(?:([a2-7jqk])\s*([cdhs])|(\S+))")
_BY_NAME = {name.lower(): card for card, name in NAMES.items()}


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
            raise ConquianError(f"{NAMES[card]} is listed twice; the pack has one of each.")
        found.append(card)
    return found


@final
@total_ordering
class Card(Masked):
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

    @classmethod
    def from_index(cls, index: SupportsIndex) -> Card:
        """The card that has this `index`."""
        return CARD_OF[bits.CARDS[_below(40, index, "A card's index is from 0 to 39")]]

    @property
    def rank(self) -> str:
        """One of `A 2 3 4 5 6 7 J Q K`."""
        return NAMES[self._bit][0]

    @property
    def suit(self) -> str:
        """One of `c d h s`."""
        return NAMES[self._bit][1]

    @property
    def index(self) -> int:
        """0 to 39, for arrays. `index // 10` is the suit, and `index % 10` the rank from ace."""
        return INDEX[self._bit]

    def __lt__(self, other: Card) -> bool:
        return self._bit < other._bit if isinstance(other, Card) else NotImplemented

    def __hash__(self) -> int:
        # Not the default, an address, which would reorder a set of cards from run to run.
        return INDEX[self._bit]

    def __str__(self) -> str:
        return NAMES[self._bit]

    def __repr__(self) -> str:
        return f"Card('{self}')"

    def __reduce__(self) -> tuple[type[Card], tuple[str]]:
        return Card, (str(self),)


def _make_card(bit: int) -> Card:
    card = Masked.__new__(Card)
    set_mask(card, bit)
    card._bit = bit
    return card


CARD_OF = {bit: _make_card(bit) for bit in bits.CARDS}


@final
class Cards(CardSet):
    """An immutable set of cards, written like `Cards("5h 6h 7h")` or made from any `Card`s.

    It has `len`, `in`, iteration (by suit, then by rank), `|`, `&`, `-`, `^` and the subset
    comparisons. The other side of an operator may be a single card: `hand - card`.
    """

    __slots__ = ()

    ALL: ClassVar[Cards]
    """The whole pack."""

    @staticmethod
    def _read(cards: str | Iterable[Card]) -> int:
        if isinstance(cards, str):
            return sum(read_cards(cards))
        return sum({bit_of(card) for card in cards})

    @classmethod
    def parse(cls, text: str) -> Cards:
        """Read cards in any order, letter case and spacing, such as `7h jh Q♥`."""
        return cards_of(sum(read_cards(text)))

    @classmethod
    def from_int(cls, number: SupportsIndex) -> Cards:
        """Read what `to_int` gives."""
        packed = _below(1 << 40, number, "Cards are a whole number from 0 to 2**40 - 1")
        return cards_of(sum([(packed >> 10 * suit & bits.LANE) << 16 * suit for suit in range(4)]))

    @classmethod
    def from_array(cls, array: ArrayLike) -> Cards:
        """Read what `to_array` gives, or any 40 values in that order that are each 0 or 1."""
        import numpy as np

        flags = np.ravel(array).tolist()
        if len(flags) != 40 or not all(flag in (0, 1) for flag in flags):
            raise ConquianError("An array of cards has 40 values, and each is 0 or 1.")
        return cards_of(sum(compress(bits.CARDS, flags)))

    def to_int(self) -> int:
        """A number in which bit `card.index` is set for each card."""
        return sum([(mask_of(self) >> 16 * suit & bits.LANE) << 10 * suit for suit in range(4)])

    def to_array(self) -> NDArray[np.float32]:
        """A NumPy array of 40 values: 1 at `card.index` for each card, and 0 elsewhere."""
        import numpy as np

        return (self.to_int() >> np.arange(40) & 1).astype(np.float32)

    def __iter__(self) -> Iterator[Card]:
        return map(CARD_OF.__getitem__, bits.each(mask_of(self)))

    def __contains__(self, card: object) -> bool:
        if isinstance(card, str):
            card = Card(card)
        return isinstance(card, Card) and mask_of(self) & card._bit != 0

    def __str__(self) -> str:
        return text_of(mask_of(self))

    def __repr__(self) -> str:
        return f"Cards('{self}')"

    def __reduce__(self) -> tuple[type[Cards], tuple[str]]:
        return Cards, (str(self),)


CardsLike = Cards | Card | str | Iterable[Card]


def _below(limit: int, value: SupportsIndex, rule: str) -> int:
    if not isinstance(value, SupportsIndex) or not 0 <= as_int(value) < limit:
        raise ConquianError(f"{rule}, not {value!r}.")
    return as_int(value)


cards_of: Callable[[int], Cards] = partial(with_mask, Cards)
mask_of: Callable[[CardsLike], int] = partial(mask_in, Cards)


def bit_of(card: Card | str) -> int:
    return card._bit if isinstance(card, Card) else Card(card)._bit


def read_pack(pack: Iterable[Card] | str) -> list[int]:
    """A whole pack, top card first."""
    cards = read_cards(pack) if isinstance(pack, str) else [bit_of(card) for card in pack]
    missing = bits.PACK - sum(set(cards))
    if len(cards) != 40 or missing:
        lacks = f" and lacks {text_of(missing)}" if missing else ""
        raise ConquianError(f"A pack is the 40 cards, once each. This has {len(cards)}{lacks}.")
    return cards


def parse_pack(text: str) -> tuple[Card, ...]:
    return tuple(map(CARD_OF.__getitem__, read_pack(text)))


Cards.ALL = cards_of(bits.PACK)
