"""The play-out policy that counts outs. It chooses as the example bot `counter` does."""

from conquian._engine.bits import PACK, lowest, size
from conquian._engine.codes import FORCE, PASS, code_of
from conquian._engine.melds import NO_LAY, fits, meldable, outs
from conquian._engine.round import Round
from conquian._engine.rummy import RummyRound, count_hand
from conquian._extension import cython
from conquian._extension.c_types import Int, Mask

# What things are worth, where a point left in a rummy hand is worth -1.
_ONE_MORE_MELDED = cython.declare(Int, 5)  # for each card that an out would let me meld
_CARD_DOWN = cython.declare(Int, 25)
_WINNING_OUT = cython.declare(Int, 30)
_GIFT = cython.declare(Int, -15)  # a classic discard that fits the other table
_GOING_OUT = cython.declare(Int, 1_000_000)


@cython.ccall
def counters_move(round: Round) -> Mask:
    """The first of the best moves. It looks at no card that the mover cannot see."""
    hand: Mask = round.hands[round.seat]
    words: Mask = round.words()
    lay: Mask = round.lay_after(NO_LAY)
    if lay == NO_LAY and words & FORCE:
        # Forcing costs them a discard, which hurts when their last two cards are a pair.
        return FORCE if size(round.hands[round.seat ^ 1]) == 2 else PASS
    coming: Mask = PACK ^ (round.shown | hand) | round.known_stock()
    best: Mask = lowest(words)
    most: Int = _worth(round, 0, 0, coming) if best else -_GOING_OUT
    while lay != NO_LAY:
        discards: Mask = hand ^ lay
        while True:
            worth: Int = _worth(round, lay | round.offer, lowest(discards), coming)
            if worth > most:
                best, most = code_of(lay | round.offer, lowest(discards)), worth
            if not (discards := discards & discards - 1):
                break
        lay = round.lay_after(lay)
    return best


@cython.cfunc
def _worth(round: Round, meld: Mask, discard: Mask, coming: Mask) -> Int:
    """How good the mover's cards look after this move."""
    hand: Mask = round.hands[round.seat] & ~(meld | discard)
    table: Mask = round.tables[round.seat] | meld
    if size(table) == 11 or (isinstance(round, RummyRound) and not hand):
        return _GOING_OUT
    worth: Int = _CARD_DOWN * size(table)
    melded: Int = size(meldable(hand | table, round.high))
    wanted: Mask = outs(hand, table, round.high, round.extends, coming)
    while wanted:
        reached: Mask = meldable(hand | table | lowest(wanted), round.high)
        worth += _ONE_MORE_MELDED * (size(reached) - melded)
        worth += 0 if hand & ~reached else _WINNING_OUT
        wanted &= wanted - 1
    if isinstance(round, RummyRound):
        rummy: RummyRound = round
        return worth - count_hand(hand, rummy.by_cards)
    return worth + _GIFT if discard and fits(discard, round.tables[round.seat ^ 1]) else worth
