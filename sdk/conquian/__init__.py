"""Write a Conquian bot: subclass `Bot`, and return one of `view.moves` from `choose`.

The names below are the whole public interface. Submodules may change between releases.
"""

from conquian import _extension  # noqa: F401  (it must come first)
from conquian.bot import Bot
from conquian.cards import Card, Cards
from conquian.errors import ConquianError, IllegalMove
from conquian.game import Game, play
from conquian.moves import Event, Move
from conquian.outcome import Outcome, Phase, Result
from conquian.position import position
from conquian.rules import Rules
from conquian.state import State
from conquian.view import View

__all__ = [
    "Bot",
    "Card",
    "Cards",
    "ConquianError",
    "Event",
    "Game",
    "IllegalMove",
    "Move",
    "Outcome",
    "Phase",
    "Result",
    "Rules",
    "State",
    "View",
    "play",
    "position",
]
