"""Sets of cards as masks: four 16-bit lanes, one a suit, so that a meld test is a few shifts.

Bits 0 to 9 of a lane are the ranks from ace to king. `high` says that an ace may follow a king.
"""

from collections.abc import Iterable
from functools import lru_cache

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


def _spellings(suit: int) -> list[bytes]:
    table = [b""]
    for number in range(10 * suit + 1, 10 * suit + 11):
        byte = bytes([number])
        table += [lower + byte for lower in table]
    return table


_CLUBS, _DIAMONDS, _HEARTS, _SPADES = map(_spellings, range(4))


def numbers(cards: int) -> bytes:
    """The cards of a mask as a byte each, from 1 to 40, by suit and then by rank."""
    return (
        _CLUBS[cards & 1023]
        + _DIAMONDS[cards >> 16 & 1023]
        + _HEARTS[cards >> 32 & 1023]
        + _SPADES[cards >> 48]
    )


def from_numbers(spelling: bytes) -> int:
    """The reverse of `numbers`. A byte that is no card's is left out."""
    cards = 0
    for number in spelling:
        if 1 <= number <= 40:
            cards |= CARDS[number - 1]
    return cards


# By `bit_length`, because single bits collide badly as the keys of a dict.
_NUMBERS = bytes.maketrans(bytes(map(int.bit_length, CARDS)), numbers(PACK))


def numbers_in_order(cards: Iterable[int]) -> bytes:
    """As `numbers`, for a row of single cards."""
    return bytes(map(int.bit_length, cards)).translate(_NUMBERS)


def text(cards: int) -> str:
    return " ".join([NAMES[card] for card in each(cards)])


def _line(cards: int, high: bool) -> int:
    return cards | (cards & ACES) << 10 if high else cards


def _fold(line: int) -> int:
    return (line | line >> 10 & ACES) & PACK


def _set_ranks(cards: int) -> int:
    d, h, s = cards >> 16, cards >> 32, cards >> 48
    return (cards & d & (h | s) | h & s & (cards | d)) & LANE


def _in_runs(cards: int, high: bool) -> int:
    line = _line(cards, high) if high else cards
    starts = line & line >> 1 & line >> 2
    runs = starts | starts << 1 | starts << 2
    return _fold(runs) if high else runs


def meldable(cards: int, high: bool) -> int:
    """Those of `cards` that lie in some set or run among them."""
    return _in_runs(cards, high) | cards & _set_ranks(cards) * ACES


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


def _run_ways(down: int, pool: int, high: bool) -> list[int]:
    """In one lane: what can be added to `down` from `pool` so that all of it lies in runs."""
    ways, spare, way = [], pool ^ down, 0
    while True:
        cards = down | way
        raised = cards ^ (1 | 1 << 10) if high and cards & 1 else cards  # the ace above the king
        if _in_runs(cards, False) == cards or _in_runs(raised, False) == raised:
            ways.append(way)
        way = way - spare & spare  # the next subset
        if not way:
            return ways


_RUN_WAYS: dict[int, list[int]] = {}  # a few thousand keys at most


def lays(down: int, hand: int, high: bool) -> list[int]:
    """Every part of `hand` that splits into melds together with all of `down`, in rising order.

    Once the sets are chosen the suits are independent, and each is looked up.
    """
    pool = down | hand
    in_runs, ranks = _in_runs(pool, high), _set_ranks(pool)
    loose = down & ~in_runs  # only a set can hold these
    found: list[int] = []
    if loose and (loose | loose >> 16 | loose >> 32 | loose >> 48) & LANE & ~ranks:
        return found
    choices = [0]
    while ranks:
        rank = ranks & -ranks
        ranks ^= rank
        four = rank | rank << 16 | rank << 32 | rank << 48
        column = pool & four
        more = [] if loose & four else choices[:]
        for sets in choices:
            more.append(sets | column)
            if column == four:
                for card in each(four & ~loose):
                    more.append(sets | four ^ card)
        choices = more
    for sets in choices:
        runs = _in_runs(pool ^ sets, high) if sets & in_runs else in_runs
        rest = down & ~sets
        if rest & ~runs:
            continue
        # An ace that is down is in doubt too, as it may be needed at both ends.
        doubt = runs ^ rest | runs & ACES if high else runs ^ rest
        laid, shift = [sets & hand], 0
        while doubt:
            if doubt & LANE:
                key = (rest >> shift & LANE) << 11 | (runs >> shift & LANE) << 1 | high
                ways = _RUN_WAYS.get(key)
                if ways is None:
                    ways = _RUN_WAYS[key] = _run_ways(key >> 11, key >> 1 & LANE, high)
                laid = [lower | way << shift for way in ways for lower in laid]
            doubt >>= 16
            shift += 16
        found += laid
    return sorted(set(found)) if len(found) > 1 and len(choices) > 1 else found


def splits(cards: int, high: bool) -> bool:
    """Whether the cards lie in separate melds."""
    return bool(lays(cards, 0, high))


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
