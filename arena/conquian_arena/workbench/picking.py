"""A move picked in two steps, the meld and then the discard, from what a person types."""

from conquian import Card, Cards, ConquianError, IllegalMove, Move, View

Option = Move | Cards | Card
"""A move without cards, the cards to meld (perhaps none), or the card to discard."""

_SHORT = {"p": Move.PASS, "f": Move.FORCE, "d": Move.DRAW}
_WORDS = ("meld", "discard", *map(str, _SHORT.values()))


class Picker:
    """`options` are numbered from 1. `meld` is None until the first step is done."""

    def __init__(self, view: View) -> None:
        self.view = view
        self._openings: list[Option] = [m for m in view.moves if not (m.meld or m.discard)]
        self._melds = {move.meld for move in view.moves if move.meld or move.discard}
        # No meld comes first, as passing does; then the largest, which are the hardest to type.
        self._openings += sorted(self._melds, key=lambda m: (bool(m), -len(m), list(m)))
        self.meld: Cards | None = None
        self.back()

    @property
    def options(self) -> list[Option]:
        return self._openings if self.meld is None else [*(self.view.hand - self.meld)]

    @property
    def can_go_back(self) -> bool:
        return self.meld is not None and len(self._openings) > 1

    def back(self) -> None:
        """Go to the first step, unless there is only one meld to choose."""
        self.meld = next(iter(self._melds)) if len(self._openings) == 1 else None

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
        if text.startswith(_WORDS) or (text.split()[0].isalpha() and not _is_cards(text)):
            return self._whole(Move.parse(text))
        if self.meld is not None:
            return self._take(Card.parse(text))
        return self._take(Cards.parse(text) | (self.view.offer or ()))

    def _whole(self, move: Move) -> Move | None:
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
        """The rules judge whole moves, so any discard is added and then left out of the reason."""
        if meld in self._melds:
            return
        try:
            self.view.check(Move(meld, next(iter(self.view.hand - meld), None)))
        except IllegalMove as error:
            reason = str(error).partition(" is not legal. ")[2]
            if len(meld) == 1 and Move(discard=next(iter(meld))) in self.view.moves:
                reason += f" To throw it away, type: discard {meld}"
            raise IllegalMove(f'"meld {meld}" is not legal. {reason}') from None


def _is_cards(text: str) -> bool:
    try:
        return bool(Cards.parse(text))
    except ConquianError:
        return False
