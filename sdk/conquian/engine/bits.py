"""Sets of cards as masks: four 16-bit lanes, one a suit, so that a meld test is a few shifts.

Bits 0 to 9 of a lane are the ranks from ace to king. `high` says that an ace may follow a king.
"""

from functools import lru_cache

from conquian.engine.memo import Memo

RANKS = "A234567JQK"
SUITS = "cdhs"
LANE = 0x3FF
ACES = 1 | 1 << 16 | 1 << 32 | 1 << 48  # multiplying a lane by this copies it to every suit
PACK = LANE * ACES
CARDS = tuple(1 << 16 * suit + rank for suit in range(4) for rank in range(10))
INDEX = {card: index for index, card in enumerate(CARDS)}
NAMES = {card: RANKS[index % 10] + SUITS[index // 10] for card, index in INDEX.items()}


def each(cards: int) -> list[int]:
    """The single cards of a mask, by suit and then by rank."""
    found = []
    while cards:
        card = cards & -cards
        found.append(card)
        cards ^= card
    return found


def places(first: int) -> bytes:
    """A table for `bytes.translate`, from a card's `bit_length` to its index plus `first`.

    It is the quick way to number many cards: single bits collide badly as keys of a dict.
    """
    by_length = {card.bit_length(): index + first for card, index in INDEX.items()}
    return bytes(by_length.get(length, 0) for length in range(256))


def text(cards: int) -> str:
    return " ".join([NAMES[card] for card in each(cards)])


def _line(cards: int, high: bool) -> int:
    return cards | (cards & ACES) << 10 if high else cards


def _fold(line: int) -> int:
    return (line | line >> 10 & ACES) & PACK


def _set_ranks(cards: int) -> int:
    d, h, s = cards >> 16, cards >> 32, cards >> 48
    return (cards & d & (h | s) | h & s & (cards | d)) & LANE


def meldable(cards: int, high: bool) -> int:
    """Those of `cards` that lie in some set or run among them."""
    line = _line(cards, high)
    starts = line & line >> 1 & line >> 2
    runs = starts | starts << 1 | starts << 2
    return (_fold(runs) if high else runs) | cards & _set_ranks(cards) * ACES


def completers(cards: int, high: bool) -> int:
    """The other cards that would make a three-card meld with two of `cards`."""
    line = _line(cards, high) if high else cards
    pairs = line & line >> 1
    runs = pairs >> 1 | pairs << 2 | (line & line >> 2) << 1
    d, h, s = cards >> 16, cards >> 32, cards >> 48
    paired = ((cards | d) & (h | s) | cards & d | h & s) & LANE
    return ((_fold(runs) if high else runs) | paired * ACES) & PACK & ~cards


def _runs_from(starts: int, longest: int = 5) -> list[int]:
    """The runs in a line, given where its three-card runs start. Any longer is two shorter."""
    runs = []
    for start in each(starts):
        run, last = start * 3, start
        while starts & last and last < start << longest - 2:
            run |= last << 2
            last <<= 1
            runs.append(_fold(run))
    return runs


def _sets_in(cards: int) -> list[int]:
    melds = []
    for rank in each(_set_ranks(cards)):
        column = rank * ACES
        melds.append(cards & column)
        if cards & column == column:
            melds += [column ^ card for card in each(column)]
    return melds


_RUNS, _SETS = Memo(_runs_from), Memo(_sets_in)


def lays(down: int, hand: int, high: bool) -> list[int]:
    """Every part of `hand` that splits into melds together with all of `down`, in rising order."""
    pool = down | hand
    line = pool | (pool & ACES) << 10 if high else pool
    melds = _RUNS[line & line >> 1 & line >> 2]
    if ranks := _set_ranks(pool):
        melds = melds + _SETS[pool & ranks * ACES]
    # Both loops walk a list as it grows. First place every card of `down`, the lowest first...
    found, trying = [], [0]
    for used in trying:
        if unplaced := down & ~used:
            lowest = unplaced & -unplaced
            for meld in melds:
                if meld & lowest and not meld & used:
                    trying.append(used | meld)
        else:
            found.append(used ^ down)
    # ...then add any melds that lie wholly in the hand.
    for meld in melds:
        if not meld & down:
            for laid in found:
                if not laid & meld:
                    found.append(laid | meld)
    return sorted(set(found)) if len(found) > 1 else found


def splits(cards: int, high: bool) -> bool:
    """Whether a player's worth of cards lies in separate melds."""
    return meldable(cards, high) == cards and lays(cards, 0, high) == [0]


@lru_cache(maxsize=1 << 12)
def group(cards: int, high: bool) -> tuple[int, ...] | None:
    """`cards` as separate melds, long ones preferred; None if they do not split."""
    if not cards:
        return ()
    if meldable(cards, high) != cards:
        return None
    lowest = cards & -cards
    line = _line(cards, high)
    melds = _runs_from(line & line >> 1 & line >> 2, 10 if high else 8) + _sets_in(cards)
    for meld in sorted(melds, key=int.bit_count, reverse=True):
        if meld & lowest and (rest := group(cards ^ meld, high)) is not None:
            return (meld, *rest)
    return None


_VALUES = tuple(
    (value, ranks * ACES)
    for value, ranks in [*((rank + 1, 1 << rank) for rank in range(7)), (10, 0b111 << 7)]
)


def deadwood(cards: int) -> int:
    return sum([value * (cards & mask).bit_count() for value, mask in _VALUES])
