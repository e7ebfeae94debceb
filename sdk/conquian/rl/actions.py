"""Moves spelt as short lists of actions, so that one small action space covers them all.

A move is `take` if it takes the card on offer, then its melded hand cards in rising order, then
its discard. A move with no discard empties the hand, so no spelling is the start of another.
"""

from collections.abc import Iterable
from operator import index
from typing import SupportsIndex

import numpy as np
from numpy.typing import NDArray

from conquian._engine.bits import CARDS, PACK
from conquian._engine.codes import DRAW, FORCE, PASS, code_of
from conquian._engine.notation import INDEX, NAMES, WORD_OF
from conquian._native.values import move_of
from conquian.errors import ConquianError, IllegalMove
from conquian.moves import Move
from conquian.rl.arguments import checked_view
from conquian.view import View

_WORDS = (PASS, FORCE, DRAW)
ACTIONS: tuple[str, ...] = (
    *[f"meld {NAMES[card]}" for card in CARDS],
    *[f"discard {NAMES[card]}" for card in CARDS],
    "take",
    *[WORD_OF[word] for word in _WORDS],
)
"""Each action's name, by its number."""

_FIRST_DISCARD, _TAKE = len(CARDS), ACTIONS.index("take")
# By what a move's code has besides its melded cards.
_LAST_ACTION = {word: ACTIONS.index(WORD_OF[word]) for word in _WORDS} | {
    code_of(0, card): _FIRST_DISCARD + INDEX[card] for card in CARDS
}


class Spelling:
    """A move of `view` that is being spelt."""

    __slots__ = ("_choices", "melded", "view")

    def __init__(self, view: View, actions: Iterable[SupportsIndex] = ()) -> None:
        self.view = checked_view(view)
        self.melded = 0  # so far, with the card on offer once it is taken
        self._choices = self._by_next_action(view._codes)
        for action in actions:
            if move := self.add(action):
                raise ConquianError(f'Those actions spell all of "{move}", so none can follow.')

    def mask(self) -> NDArray[np.int8]:
        """1 for each action that leads on to a legal move."""
        mask = bytearray(len(ACTIONS))
        for action in self._choices:
            mask[action] = 1
        return np.frombuffer(mask, np.int8)

    def check(self, action: SupportsIndex) -> int:
        """Raise `IllegalMove` if the mask leaves this action out."""
        action = _checked_action(action)
        if action not in self._choices:
            allowed = ", ".join(f"{ACTIONS[some]} ({some})" for some in sorted(self._choices))
            raise IllegalMove(
                f"{ACTIONS[action]} ({action}) is masked out. "
                + (f"The mask allows {allowed}." if allowed else "This seat is not to move.")
            )
        return action

    def add(self, action: SupportsIndex) -> Move | None:
        """The move, if this action completes it. A refused action changes nothing."""
        action = self.check(action)
        codes = self._choices[action]
        if action < _FIRST_DISCARD or action == _TAKE:
            self.melded |= self.view._sight.offer if action == _TAKE else CARDS[action]
            if codes[0] != self.melded:
                self._choices = self._by_next_action(codes)
                return None
        return move_of(codes[0])

    def next_action(self, code: int) -> int:
        if rest := code & PACK & ~self.melded:
            return _TAKE if rest & self.view._sight.offer else INDEX[rest & -rest]
        return _LAST_ACTION[code & ~PACK]

    def _by_next_action(self, codes: Iterable[int]) -> dict[int, list[int]]:
        choices: dict[int, list[int]] = {}
        for code in codes:
            choices.setdefault(self.next_action(code), []).append(code)
        return choices


def spell(view: View, move: Move) -> list[int]:
    """The one list of actions that makes `move`."""
    spelling = Spelling(view)
    view.check(move)
    actions = [spelling.next_action(move._code)]
    while spelling.add(actions[-1]) is None:
        actions.append(spelling.next_action(move._code))
    return actions


def _checked_action(action: SupportsIndex) -> int:
    try:
        number = index(action)
    except TypeError:
        number = -1
    if not 0 <= number < len(ACTIONS):
        raise ConquianError(
            f"An action is a whole number from 0 to {len(ACTIONS) - 1}, not {action!r}."
        )
    return number
