"""Sets and runs, and the ways to lay cards on a table. `high` lets an ace follow a king."""

from conquian._engine.bits import ACES, LANE, PACK, lowest, ranks_of
from conquian._extension import cython
from conquian._extension.c_types import Flag, Mask

NO_LAY = cython.declare(Mask, 1 << 10)  # not 0, because laying no card can be legal


@cython.cfunc
def in_runs(cards: Mask, high: Flag) -> Mask:
    line: Mask = cards | (cards & ACES) << 10 if high else cards
    starts: Mask = line & line >> 1 & line >> 2
    runs: Mask = starts | starts << 1 | starts << 2
    return (runs | runs >> 10 & ACES) & PACK


@cython.cfunc
def in_sets(cards: Mask) -> Mask:
    d: Mask = cards >> 16
    h: Mask = cards >> 32
    s: Mask = cards >> 48
    thrice: Mask = (cards & d & (h | s) | h & s & (cards | d)) & LANE
    return cards & thrice * ACES


@cython.ccall
def meldable(cards: Mask, high: Flag) -> Mask:
    """Those of `cards` that lie in some set or run among them."""
    return in_runs(cards, high) | in_sets(cards)


@cython.ccall
def paired(cards: Mask) -> Mask:
    """The four cards of every rank that `cards` holds twice or more."""
    d: Mask = cards >> 16
    h: Mask = cards >> 32
    s: Mask = cards >> 48
    return (((cards | d) & (h | s) | cards & d | h & s) & LANE) * ACES


@cython.ccall
def completers(cards: Mask, high: Flag) -> Mask:
    """The other cards that would make a three-card meld with two of `cards`."""
    line: Mask = cards | (cards & ACES) << 10 if high else cards
    touching: Mask = line & line >> 1
    runs: Mask = touching >> 1 | touching << 2 | (line & line >> 2) << 1
    if high:
        runs |= runs >> 10 & ACES
    return (runs | paired(cards)) & PACK & ~cards


@cython.ccall
def splits(cards: Mask, high: Flag) -> Flag:
    """Whether `cards` can be divided into separate melds."""
    runs: Mask = in_runs(cards, high)
    sets: Mask = in_sets(cards)
    if runs | sets != cards:
        return False
    if not high and not runs & sets:
        return True  # no two melds compete for a card
    return _splits_with_rivals(cards, cards & ~runs, high)


@cython.cfunc
def _splits_with_rivals(cards: Mask, loose: Mask, high: Flag) -> Flag:
    """Whether `cards` split, when each lies in some meld and those in `loose` lie in no run."""
    if loose:
        return _splits_with_set(cards, lowest(loose), high)
    if not high:
        return True
    # An ace that both 2 3 and Q K need can serve only one of them, so the other must be in sets.
    needy: Mask = cards & ~in_runs(cards & ~ACES, False)
    ace: Mask = lowest(needy >> 1 & needy >> 9 & ACES)
    if not ace:
        return True
    return _splits_with_set(cards, ace << 1, high) or _splits_with_set(cards, ace << 9, high)


@cython.cfunc
def _splits_with_set(cards: Mask, card: Mask, high: Flag) -> Flag:
    """Whether `cards` split so that `card` lies in a set."""
    alike: Mask = cards & ranks_of(card)
    if not paired(alike ^ card):
        return False
    others: Mask = alike ^ card if alike == ranks_of(card) else 0  # a run may need one of four
    while others:
        if splits(cards ^ alike | lowest(others), high):
            return True
        others &= others - 1
    return splits(cards ^ alike, high)


@cython.cfunc
def next_lay(down: Mask, hand: Mask, high: Flag, last: Mask) -> Mask:
    """The next part of `hand`, in rising order, that splits into melds with all of `down`.

    NO_LAY comes before the first and after the last.
    """
    usable: Mask = meldable(down | hand, high)
    if down & ~usable:
        return NO_LAY
    if last == NO_LAY:
        if splits(down, high):
            return 0
        last = 0
    usable &= ~down
    while last := last - usable & usable:  # the next subset
        lower: Mask = usable & lowest(last) - 1
        if (down | last) & ~meldable(down | last | lower, high):
            last |= lower  # skip the subsets that only add lower cards: none of them can split
        elif splits(down | last, high):
            return last
    return NO_LAY


@cython.ccall
def outs(hand: Mask, table: Mask, high: Flag, extends: Flag, among: Mask) -> Mask:
    """Those of `among` that could be taken. With `extends`, one needs no pair from the hand."""
    found: Mask = completers(hand, high) & ~table & among
    doubtful: Mask = completers(hand | table, high) & ~found & among if extends else 0
    while doubtful:
        if next_lay(table | lowest(doubtful), hand, high, NO_LAY) != NO_LAY:
            found |= lowest(doubtful)
        doubtful &= doubtful - 1
    return found


@cython.ccall
def fits(card: Mask, table: Mask) -> Flag:
    """Whether a `classic` table can take `card` with no help from a hand."""
    return splits(table | card, False)
