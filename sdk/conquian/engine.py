"""Reads the first release's pickles of views and states, which name classes under this path."""

import sys
from typing import Any

from conquian._engine.bits import PACK
from conquian._engine.sight import Sight
from conquian.view import View

__path__: list[str] = []
for _name in ("classic", "round", "rummy"):
    sys.modules[f"{__name__}.{_name}"] = sys.modules[__name__]


class StoredRound:
    """Pickle sets a round's fields on it."""

    def value(self: Any) -> tuple[View, list[int], list[int]]:
        """The arguments of `state_from_stored`."""
        hand = self.hands[self.seat]
        sight = Sight(
            seat=self.seat,
            turn=self.seat,
            phase=self.phase,
            offer=self.offer,
            drawn=self.drawn,
            stock_size=len(self.stock),
            turnovers_left=self.turnovers_left,
            number=self.number,
            leader=self.leader,
            hand=hand,
            unseen=PACK ^ (self.shown | hand),
            tables=tuple(self.tables),
            hand_sizes=tuple([cards.bit_count() for cards in self.hands]),
            known=tuple([cards & self.shown for cards in self.hands]),
            scores=self.scores,
            pile=tuple(self.pile),
            stock=tuple([card for card in reversed(self.stock) if card & self.shown]),
            outcome=self.outcome,
        )
        return View(self.rules, sight, self.history, ()), self.hands, self.stock


ClassicRound = RummyRound = StoredRound
