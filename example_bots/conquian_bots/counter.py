"""Count outs: keep the hand that the most unseen cards would help, and help the most."""

from conquian import Bot, Move, View

# What things are worth, where an unseen card that would let me meld one more card is worth 1.
CARD_DOWN = 5
WINNING_OUT = 6
GIFT = -3  # a discard that the next player can lay on their table
DEADWOOD = -0.2  # a point left in hand, in rummy


class Counter(Bot):
    def choose(self, view: View) -> Move:
        if Move.FORCE in view.moves and not any(move.meld for move in view.moves):
            # Forcing costs them a discard, which hurts when their last two cards are a pair.
            return Move.FORCE if view.hand_sizes[1 - view.seat] == 2 else Move.PASS
        return max(view.moves, key=lambda move: worth(view, move))


def worth(view: View, move: Move) -> float:
    """How good my cards look after `move`."""
    rules, rummy = view.rules, view.rules.name == "rummy"
    hand, table = view.after(move)
    if len(table) == 11 or (rummy and not hand):
        return float("inf")

    total: float = CARD_DOWN * len(table)
    mine = hand | table
    melded = len(rules.meldable(mine))
    # After a rummy turn-over the stock has been seen, but its cards are still to come.
    for out in rules.outs(hand, table) & (view.unseen | view.stock):
        meldable = rules.meldable(mine | out)
        total += len(meldable) - melded + WINNING_OUT * (hand <= meldable)

    if rummy:
        return total + DEADWOOD * rules.count(hand)
    return total + GIFT * (move.discard in rules.outs((), view.tables[1 - view.seat]))
