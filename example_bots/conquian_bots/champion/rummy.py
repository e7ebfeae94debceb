"""Rules of thumb for `rummy`: weigh each card that could help by how likely it is to reach me."""

from conquian import Card, Cards, Move, Rules, View

# A drawn card may be melded in any way, whatever the rule for taking from the pile.
DRAWING = Rules.rummy(pickup="any")

# What things are worth, where a card that would let me meld one more card is worth 1.
CARD_DOWN = 16.0
GOING_OUT = 2.0  # for a card that would end the round
FROM_PILE = 0.7  # the chance of being offered a card, where that of drawing it is 1
DEADWOOD = -0.8  # for each point left in hand
GIFT = -6.0  # for a discard that the next player is known to be able to take


def prospects(view: View) -> list[float]:
    """A score for each of `view.moves`. Higher is better."""
    chances = _chances(view)
    following = (view.seat + 1) % view.rules.players
    gifts = view.rules.outs(view.known[following], view.tables[following])
    coming = Cards(chances)

    def prospect(move: Move) -> float:
        hand, table = view.after(move)
        if not hand:
            return float("inf")
        mine = hand | table
        melded = len(DRAWING.meldable(mine))
        takeable = view.rules.outs(hand, table)
        total = CARD_DOWN * len(table) + DEADWOOD * view.rules.count(hand)
        total += GIFT * (move.discard in gifts)
        for out in DRAWING.outs(hand, table) & coming:
            meldable = DRAWING.meldable(mine | out)
            gain = len(meldable) - melded + GOING_OUT * (len(hand - meldable) <= 1)
            total += gain * (chances[out] + FROM_PILE * (out in takeable))
        return total

    return [prospect(move) for move in view.moves]


def _chances(view: View) -> dict[Card, float]:
    """How much each card that may still be drawn counts."""
    if not view.stock:
        return dict.fromkeys(view.unseen, 1.0)
    # The order is known. If everyone draws, every so many cards are mine, and the first count most.
    players = view.rules.players
    first = players - 1
    return {
        card: 6 * 0.7 ** (depth // players) if depth % players == first else 0.3
        for depth, card in enumerate(view.stock)
    }
