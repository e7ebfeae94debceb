"""Try it and see: deal the hidden cards at random, and play each promising move to the end."""

from functools import lru_cache, partial

from conquian import Bot, Cards, Move, Outcome, Rules, State, View

# A count and not a time, so that a game repeats. The more cards are in hand, the longer a
# play-out runs, so the budget is play-outs times cards: about a tenth of a second's worth.
BUDGET = {"classic": 6000, "rummy": 1500}
SHORTLISTS = (4, 2)  # the worse moves drop out after half of the play-outs


class Rollout(Bot):
    def choose(self, view: View) -> Move:
        gone = Cards.ALL - view.unseen - view.hand - view.stock
        policy = partial(best_looking, gone)
        ranked = sorted(
            view.moves, key=lambda m: -looks(view.rules, view.hand, view.table, gone, m)
        )
        if ranked[0].meld and not ranked[0].discard:
            return ranked[0]  # it wins on the spot

        playouts = BUDGET[view.rules.name] // (sum(view.hand_sizes) + 4)
        totals = dict.fromkeys(ranked, 0.0)
        for size in SHORTLISTS:
            ranked = ranked[:size]
            for _ in range(playouts // len(SHORTLISTS) // size):
                world = view.sample(self.rng)  # one deal for every move, so that luck cancels
                for move in ranked:
                    totals[move] += gain(view.seat, world.play(move).playout(self.rng, policy))
            ranked.sort(key=lambda move: -totals[move])
        return ranked[0]


def gain(seat: int, outcome: Outcome) -> float:
    """My points, less those of the average opponent."""
    mine = outcome.points[seat]
    return mine - (sum(outcome.points) - mine) / (len(outcome.points) - 1)


def best_looking(gone: Cards, state: State) -> Move:
    """How every seat plays in a play-out: fast, and with no peeking at the other hands."""
    seat = state.seat
    return pick(state.rules, state.hands[seat], state.tables[seat], gone, state.moves)


@lru_cache(maxsize=4096)
def pick(rules: Rules, hand: Cards, table: Cards, gone: Cards, moves: tuple[Move, ...]) -> Move:
    meld = max((move.meld for move in moves), key=len)
    fullest = [move for move in moves if move.meld == meld]
    kept = hand - meld
    spare = kept - rules.meldable(kept | rules.outs(kept) - gone)
    for move in fullest:
        if move.discard in spare:
            return move  # it breaks no pair, which is good enough here
    return max(fullest, key=partial(looks, rules, hand, table, gone))


def looks(rules: Rules, hand: Cards, table: Cards, gone: Cards, move: Move) -> int:
    """A first impression of a move: cards down, and what the outs that are not gone would add."""
    meld, discard = move.meld, move.discard
    if meld and not discard:
        return 1000
    hand, table = hand - meld - (discard or ()), table | meld
    mine = hand | table
    melded = len(rules.meldable(mine))
    reached = [len(rules.meldable(mine | out)) for out in rules.outs(hand, table) - gone]
    return 5 * len(meld) + sum(reached) - melded * len(reached) + 6 * reached.count(11)
