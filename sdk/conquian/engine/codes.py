"""Moves as integers: the melded cards in the low 64 bits, and the discard above them."""

from conquian.engine import bits

DISCARD_SHIFT = 64

# The moves without cards use spare bits of the first lane.
PASS = 1 << 11
FORCE = 1 << 12
DRAW = 1 << 13
WORDS = {PASS: "pass", FORCE: "force", DRAW: "draw"}

TURN = 0  # no move: in a history it stands for a card that was turned up

Step = tuple[int, int, int]
"""One line of a history: the seat, its move or TURN, and the public card at stake or 0."""


def with_discards(lays: list[int], taken: int, hand: int) -> list[int]:
    """The moves that put down `taken` with one of `lays`, and discard if a card is left."""
    moves = []
    discards = [(card, card << DISCARD_SHIFT) for card in bits.each(hand)] if lays else ()
    for laid in lays:
        meld = laid | taken
        if laid == hand:
            moves.append(meld)
        else:
            moves += [meld | discard for card, discard in discards if not card & laid]
    return moves


def text(move: int) -> str:
    if move in WORDS:
        return WORDS[move]
    parts = (("meld", move & bits.PACK), ("discard", move >> DISCARD_SHIFT))
    return " ".join([f"{word} {bits.text(cards)}" for word, cards in parts if cards])
