"""Sets of cards as masks: four 16-bit lanes, one a suit, so that a meld test is a few shifts.

Bits 0 to 9 of a lane are the ranks from ace to king. A card's number is `Card.index` plus one, as
on the wire, and 0 is no card.
"""

from conquian._extension import cython
from conquian._extension.c_types import Int, Mask

LANE = cython.declare(Mask, 0x3FF)
ACES = cython.declare(Mask, 0x1_0001_0001_0001)  # multiplying a lane by this copies it to each suit
PACK = cython.declare(Mask, 0x3FF_03FF_03FF_03FF)


@cython.cfunc
def size(cards: Mask) -> Int:
    if not cython.compiled:
        return cards.bit_count()
    # C has no portable way to count bits. Add them up in twos, fours, bytes and lanes.
    cards -= cards >> 1 & 0x5555 * ACES
    cards = (cards & 0x3333 * ACES) + (cards >> 2 & 0x3333 * ACES)
    cards = cards + (cards >> 4) & 0x0F0F * ACES
    return cards * (0x0101 * ACES) >> 56


@cython.cfunc
def lowest(cards: Mask) -> Mask:
    return cards & ~(cards - 1)


@cython.ccall
def number_of(card: Mask) -> Int:
    return size(card - 1 & PACK) + 1 if card else 0


@cython.ccall
def card_numbered(number: Int) -> Mask:
    """0 if no card has that number."""
    if not 1 <= number <= 40:
        return 0
    card: Mask = 1
    return card << number - 1 + (number - 1) // 10 * 6


@cython.ccall
def each(cards: Mask) -> list[int]:
    """The single cards of a mask, by suit and then by rank."""
    found = []
    while cards:
        found.append(lowest(cards))
        cards &= cards - 1
    return found


@cython.cfunc
def ranks_of(cards: Mask) -> Mask:
    """The four cards of every rank among `cards`."""
    return ((cards | cards >> 16 | cards >> 32 | cards >> 48) & LANE) * ACES


@cython.ccall
def deadwood(cards: Mask) -> Int:
    total: Int = 10 * size(cards & 0b111_000_0000 * ACES)
    rank: Int
    for rank in range(7):
        total += (rank + 1) * size(cards & ACES << rank)
    return total


CARDS = tuple(each(PACK))
