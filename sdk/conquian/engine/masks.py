"""The busiest functions on masks. The build compiles this file with mypyc where it can.

Call them through `bits`, which picks the compiled copy. This file must import nothing of ours.
Compiled, an int is quick below 2**62, but a product of two large ones is not.
"""

from typing import Final

LANE: Final = 0x3FF
ACES: Final = 0x1_0001_0001_0001  # multiplying a lane by this copies it to every suit
PACK: Final = 0x3FF_03FF_03FF_03FF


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


_CLUBS: Final = _spellings(0)
_DIAMONDS: Final = _spellings(1)
_HEARTS: Final = _spellings(2)
_SPADES: Final = _spellings(3)
_NUMBERED: Final = [0, *each(PACK)] + [0] * 215


def numbers(cards: int) -> bytes:
    """The cards of a mask as a byte each, from 1 to 40, by suit and then by rank."""
    return (
        _CLUBS[cards & LANE]
        + _DIAMONDS[cards >> 16 & LANE]
        + _HEARTS[cards >> 32 & LANE]
        + _SPADES[cards >> 48]
    )


def from_numbers(spelling: bytes) -> int:
    """The reverse of `numbers`. A byte that is no card's is left out."""
    cards = 0
    for number in spelling:
        cards |= _NUMBERED[number]
    return cards


def _everywhere(ranks: int) -> int:
    """`ranks * ACES`."""
    two = ranks | ranks << 16
    return two | two << 32


def _set_ranks(cards: int) -> int:
    d, h, s = cards >> 16, cards >> 32, cards >> 48
    return (cards & d & (h | s) | h & s & (cards | d)) & LANE


def _in_runs(cards: int, high: bool) -> int:
    line = cards | (cards & ACES) << 10 if high else cards
    starts = line & line >> 1 & line >> 2
    runs = starts | starts << 1 | starts << 2
    return (runs | runs >> 10 & ACES) & PACK if high else runs


def meldable(cards: int, high: bool) -> int:
    """Those of `cards` that lie in some set or run among them."""
    return _in_runs(cards, high) | cards & _everywhere(_set_ranks(cards))


def completers(cards: int, high: bool) -> int:
    """The other cards that would make a three-card meld with two of `cards`."""
    line = cards | (cards & ACES) << 10 if high else cards
    pairs = line & line >> 1
    runs = pairs >> 1 | pairs << 2 | (line & line >> 2) << 1
    if high:
        runs |= runs >> 10 & ACES
    d, h, s = cards >> 16, cards >> 32, cards >> 48
    paired = ((cards | d) & (h | s) | cards & d | h & s) & LANE
    return (runs | _everywhere(paired)) & PACK & ~cards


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


_RUN_WAYS: Final[dict[int, list[int]]] = {}  # a lane has few enough cases to keep them all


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
        four = _everywhere(rank)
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
