"""Moves as integers: the melded cards in the low 64 bits, and the discard above them."""

from collections.abc import Sequence

from conquian.engine import bits

DISCARD_SHIFT = 64
DISCARDS = (0, *(card << DISCARD_SHIFT for card in bits.CARDS))  # by the card's number

# The moves without cards use spare bits of the first lane.
PASS = 1 << 11
FORCE = 1 << 12
DRAW = 1 << 13
WORDS = {PASS: "pass", FORCE: "force", DRAW: "draw"}

TURN = 0  # no move: in a history it stands for a card that was turned up

Step = tuple[int, int, int]
"""One line of a history: the seat, its move or TURN, and the public card at stake or 0."""

Options = Sequence[tuple[int, int]]
"""Legal moves in groups: a move without its discard, and the cards that may then be discarded.

The referee and play-outs need one move out of dozens, so they never list them all.
"""


def expand(options: Options) -> list[int]:
    moves = []
    for move, discards in options:
        if not discards:
            moves.append(move)
        while discards:
            card = discards & -discards
            moves.append(move | card << DISCARD_SHIFT)
            discards ^= card
    return moves


def count(options: Options) -> int:
    total = 0
    for _, discards in options:
        total += discards.bit_count() or 1
    return total


def pick(options: Options, index: int) -> int:
    """`expand(options)[index]`, or 0 past the end."""
    for move, discards in options:
        size = discards.bit_count() or 1
        if index < size:
            return move | DISCARDS[bits.numbers(discards)[index]] if discards else move
        index -= size
    return 0


def text(move: int) -> str:
    if move in WORDS:
        return WORDS[move]
    parts = (("meld", move & bits.PACK), ("discard", move >> DISCARD_SHIFT))
    return " ".join([f"{word} {bits.text(cards)}" for word, cards in parts if cards])
