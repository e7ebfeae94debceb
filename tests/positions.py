"""Seeded random play, and a slow statement of the rules that shares no code with the engine."""

import random
from functools import cache
from itertools import combinations

from conquian import Cards, Move, Phase, Rules, State

RULE_SETS = [
    Rules.classic(),
    Rules.rummy(),
    Rules.rummy(players=3, pickup="any", scoring="cards", turnovers=1),
    Rules.rummy(players=4, pickup="second", scoring="single", turnovers=3),
    Rules.rummy(pickup="any", turnovers=0),
]
ORDER = "A234567JQK"


def shuffled(rng, *, dense=False):
    """A dense pack starts with neighbouring ranks, so that hands hold many overlapping melds."""
    pack = rng.sample(list(Cards.ALL), 40)
    if dense:
        start = rng.randrange(10)
        pack.sort(key=lambda card: (ORDER.index(card.rank) - start) % 10 + 3 * rng.random())
    return pack


def states(rules, seed, *, dense=False):
    """Every state of one round. Odd seeds seldom meld, and so reach the turn-overs."""
    rng = random.Random(seed)
    state = State.deal(rules, shuffled(rng, dense=dense))
    yield state
    while state.moves:
        idle = [move for move in state.moves if not move.meld]
        state = state.play(
            rng.choice(idle if idle and seed % 2 and rng.random() < 0.8 else state.moves)
        )
        yield state


def is_meld(cards, rules):
    ranks = {card.rank for card in cards}
    if len(ranks) == 1:
        return len(cards) >= 3
    if len({card.suit for card in cards}) > 1 or len(cards) < 3:
        return False
    if rules.name == "classic" and len(cards) > 8:
        return False
    line = ORDER + "A" * (rules.name == "rummy")
    return any(set(line[i : i + len(cards)]) == ranks for i in range(len(line)))


@cache
def splits(cards, rules):
    if not cards:
        return True
    first = min(cards)
    kin = [c for c in cards - {first} if c.rank == first.rank or c.suit == first.suit]
    return any(
        is_meld(meld := {first, *others}, rules) and splits(cards - meld, rules)
        for size in range(2, len(kin) + 1)
        for others in combinations(kin, size)
    )


def slow_moves(state):
    rules, phase, card = state.rules, state.phase, state.offer
    hand, table = frozenset(state.hands[state.seat]), frozenset(state.tables[state.seat])
    if phase is Phase.OVER:
        return set()
    if phase is Phase.DECLINED:
        return {Move.PASS, Move.FORCE}
    moves = {Phase.START: {Move.DRAW}, Phase.DRAWN: set(), Phase.FORCED: set()}.get(
        phase, {Move.PASS}
    )
    if phase is Phase.PASSED and splits(frozenset(state.tables[1 - state.seat] | card), rules):
        moves.add(Move.FORCE)
    if card is None and phase is Phase.START:
        return moves
    taken = {card} - {None}
    for size in range(len(hand) + 1):
        for laid in combinations(hand, size):
            if not splits(table.union(laid, taken), rules):
                continue
            paired = any(is_meld({*pair, *taken}, rules) for pair in combinations(laid, 2))
            if taken and rules.pickup != "any" and not paired:
                continue
            moves |= {Move(taken.union(laid), left) for left in hand.difference(laid) or [None]}
    return moves
