"""Masks and moves as text."""

from conquian._engine.bits import CARDS, PACK, each
from conquian._engine.codes import DRAW, FORCE, PASS, discard_of

RANKS = "A234567JQK"
SUITS = "cdhs"
INDEX = {card: index for index, card in enumerate(CARDS)}
NAMES = {card: RANKS[index % 10] + SUITS[index // 10] for card, index in INDEX.items()}
WORD_OF = {PASS: "pass", FORCE: "force", DRAW: "draw"}


def text(cards: int) -> str:
    return " ".join([NAMES[card] for card in each(cards)])


def move_text(move: int) -> str:
    if move in WORD_OF:
        return WORD_OF[move]
    parts = (("meld", move & PACK), ("discard", discard_of(move)))
    return " ".join([f"{word} {text(cards)}" for word, cards in parts if cards])
