"""A view and the actions spelt so far, as numbers from 0 to 1. docs/learning-bots.md lists them.

Trained weights depend on every number, so this encoding can never change: add a new version.
"""

import struct
from collections.abc import Callable, Iterable
from functools import lru_cache
from typing import SupportsIndex, TypedDict

import numpy as np
from numpy.typing import NDArray

from conquian._engine.bits import CARDS
from conquian._engine.melds import completers, meldable
from conquian._engine.notation import INDEX
from conquian._engine.sampling import unwanted
from conquian.errors import ConquianError
from conquian.moves import Move
from conquian.rl.actions import Spelling
from conquian.rules import Rules, rule_set
from conquian.view import View

# It covers the actions and the afterstates too. `tests/released` holds the checksums of all three.
ENCODING_VERSION = 1

_PHASES = ("turned", "passed", "discarded", "declined", "forced", "start", "drawn", "over")
_PHASE_FLAGS = {phase: [phase == other for other in _PHASES] for phase in _PHASES}
_PLANES = 23
_PILE, _STOCK = 40 * 9, 40 * 10  # where the two planes start that also hold an order
OBSERVATION_SIZE = 40 * _PLANES + 30

_PACKED = struct.Struct(f"<{_PLANES}Q")
_AFTER_PLANES = struct.Struct("30f")
_BY_DEPTH = [1 - depth / 40 for depth in range(40)]
_CARD_BITS = np.array(
    [64 * plane + card.bit_length() - 1 for plane in range(_PLANES) for card in CARDS]
)

Policy = Callable[[NDArray[np.float32], NDArray[np.int8]], SupportsIndex]


class Observation(TypedDict):
    observation: NDArray[np.float32]
    action_mask: NDArray[np.int8]


def observe(view: View, actions: Iterable[SupportsIndex] = ()) -> Observation:
    """What the environments show for `view`, once `actions` have spelt the start of a move."""
    return observation_of(Spelling(view, actions))


def choose(view: View, policy: Policy) -> Move:
    """The move that `policy(observation, action_mask)` spells, one action at a time."""
    spelling = Spelling(view)
    if not view._codes:
        raise ConquianError(f"Seat {view.seat} is not to move in this view.")
    while (move := spelling.add(policy(encode(spelling), spelling.mask()))) is None:
        pass
    return move


def observation_of(spelling: Spelling) -> Observation:
    return {"observation": encode(spelling), "action_mask": spelling.mask()}


def encode(spelling: Spelling) -> NDArray[np.float32]:
    view, melded = spelling.view, spelling.melded
    sight, rules = view._sight, view._rules
    high = rule_set(rules).high_ace
    hand, table = sight.hand & ~melded, sight.tables[sight.seat] | melded
    offer = sight.offer & ~melded
    in_melds = meldable(hand | table | offer, high)
    coming = sight.unseen | sum(sight.stock)
    outs = completers(hand | table, high) & coming
    loose = hand & ~in_melds & ~meldable(hand | outs, high)
    planes = [hand, table, melded, offer, sight.drawn, sight.unseen, in_melds & ~table, loose, outs]
    planes += 0, 0
    seats = [sight.hand_sizes[sight.seat] / 11, min(sight.scores[sight.seat] / rules.target, 1)]
    for place in range(1, rules.players):
        seat = (sight.seat + place) % rules.players
        planes += sight.tables[seat], sight.known[seat], *unwanted(view._history, seat)
        seats += sight.hand_sizes[seat] / 11, min(sight.scores[seat] / rules.target, 1)
    absent = 4 - rules.players
    packed = _PACKED.pack(*planes, *[0] * (4 * absent))

    numbers = np.empty(OBSERVATION_SIZE, np.float32)
    bits = np.unpackbits(np.frombuffer(packed, np.uint8), bitorder="little")
    numbers[: len(_CARD_BITS)] = bits[_CARD_BITS]
    memory = numbers.data  # single numbers are written faster this way than through NumPy
    for start, cards in ((_PILE, sight.pile[::-1]), (_STOCK, sight.stock)):
        for card, height in zip(cards, _BY_DEPTH, strict=False):
            memory[start + INDEX[card]] = height  # type: ignore[call-overload]
    _AFTER_PLANES.pack_into(
        memory,
        numbers.itemsize * len(_CARD_BITS),
        *_PHASE_FLAGS[sight.phase],
        bool(view._codes),
        *seats,
        *[0] * (2 * absent),
        sight.stock_size / 20,
        sight.turnovers_left / 5,
        1 / (rules.max_rounds - sight.number + 1),
        *_options(rules),
    )
    return numbers


@lru_cache
def _options(rules: Rules) -> tuple[float, ...]:
    return (
        *[rules.players == players for players in (2, 3, 4)],
        *[rules.scoring == scoring for scoring in ("deadwood", "cards", "single")],
        *[rules.pickup == pickup for pickup in ("pair", "any", "second")],
        1 / rules.target,
    )
