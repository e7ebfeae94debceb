"""A move picked in two steps, the meld and then the discard, from what a person types."""

import re

from conquian import Card, Cards, ConquianError, IllegalMove, Move, Phase, View
from conquian._arena import why_illegal

Option = Move | Cards | Card
"""A move without cards, the cards to meld (perhaps none), or the card to discard."""

_SHORT = {"p": Move.PASS, "f": Move.FORCE, "d": Move.DRAW}
_YES_OR_NO = {"y": Move.FORCE, "yes": Move.FORCE, "n": Move.PASS, "no": Move.PASS}
_TAKE = re.compile(r"(?:take|t\b)(?: it\b)?(?P<cards>.*?)(?:discard(?P<discard>.+))?")


class Picker:
    """`options` are numbered from 1. `meld` is None until the first step is done."""

    def __init__(self, view: View) -> None:
        self.view = view
        self._first_options: list[Option] = [m for m in view.moves if not (m.meld or m.discard)]
        self._melds = {move.meld for move in view.moves if move.meld or move.discard}
        # Melding nothing is listed first. Then come the largest melds, the hardest to type.
        self._first_options += sorted(self._melds, key=lambda m: (bool(m), -len(m), list(m)))
        self.meld: Cards | None = None
        self.back()

    @property
    def options(self) -> list[Option]:
        return self._first_options if self.meld is None else [*(self.view.hand - self.meld)]

    @property
    def can_go_back(self) -> bool:
        return self.meld is not None and len(self._first_options) > 1

    def back(self) -> None:
        """Go to the first step, unless there is only one meld to choose."""
        self.meld = next(iter(self._melds)) if len(self._first_options) == 1 else None

    def read(self, text: str) -> Move | None:
        """The move, once `text` completes one. Raises ConquianError, which says what is wrong."""
        text = text.strip().lower()
        if text.isascii() and text.isdigit():
            options = self.options
            if len(text) > 9 or not 1 <= int(text) <= len(options):
                raise ConquianError(f"Choose a number from 1 to {len(options)}.")
            return self._take(options[int(text) - 1])
        if text in _SHORT:
            return self._take(_SHORT[text])
        if text in _YES_OR_NO and self.view.phase is Phase.DECLINED:
            return self._take(_YES_OR_NO[text])
        if taking := _TAKE.fullmatch(text):
            return self._take_offer(Cards.parse(taking["cards"]), taking["discard"])
        if text in map(str, _SHORT.values()) or text.startswith(("meld", "discard")):
            return self._take_typed(Move.parse(text))
        if text.split()[0].isalpha() and not _is_cards(text):
            raise ConquianError(
                f"{text[:60]!r} is not a move. Choose a number from 1 to {len(self.options)}, "
                "name your cards, or type help."
            )
        if self.meld is not None:
            return self._take(Card.parse(text))
        return self._take(Cards.parse(text) | (self.view.offer or ()))

    def _take_offer(self, cards: Cards, discard: str | None) -> Move | None:
        """With no cards named, there must be only one way to meld the offer."""
        offer = self.view.offer
        if offer is None:
            raise IllegalMove("No card is on offer now, so there is none to take.")
        meld = cards | offer
        if len(meld) == 1 and len(self._melds) == 1:
            [meld] = self._melds
        elif len(meld) == 1 and self._melds and not (cards and meld in self._melds):
            fewest = min(self._melds, key=lambda meld: (len(meld), list(meld)))
            raise ConquianError(
                f"There are {len(self._melds)} ways to take {offer}. Choose one by its number, "
                f"or name the cards: take {fewest}"
            )
        return self._take(Move(meld, discard.strip()) if discard else meld)

    def _take_typed(self, move: Move) -> Move | None:
        if move.meld and not move.discard:
            return self._take(move.meld)
        if move.discard and not move.meld and self.meld:
            return self._take(move.discard)
        return self._take(move)

    def _take(self, option: Option) -> Move | None:
        if isinstance(option, Cards):
            self._check_meld(option)
            if self.view.hand - option:
                self.meld = option
                return None
            option = Move(option)
        move = Move(self.meld or (), option) if isinstance(option, Card) else option
        self.view.check(move)
        return move

    def _check_meld(self, meld: Cards) -> None:
        """Raise IllegalMove unless some legal move melds these cards."""
        if meld in self._melds:
            return
        reason = refusal(self.view, Move(meld))
        if len(meld) == 1 and Move(discard=next(iter(meld))) in self.view.moves:
            reason += f" To throw it away, type: discard {meld}"
        raise IllegalMove(f'"meld {meld}" is not legal. {reason}')


def refusal(view: View, move: Move) -> str:
    """The rule that an illegal move breaks. A bad meld comes before a missing discard."""
    if move.meld and not move.discard and all(move.meld != legal.meld for legal in view.moves):
        # The rules judge only whole moves, so any card of the hand stands in as the discard.
        move = Move(move.meld, next(iter(view.hand - move.meld), None))
    return why_illegal(view, move)


def _is_cards(text: str) -> bool:
    try:
        return bool(Cards.parse(text))
    except ConquianError:
        return False
