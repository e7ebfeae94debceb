"""From a league's secret to packs, bots' seeds and ids.

Stored leagues are resumed and verified through these functions, so they can never change.
"""

import hmac
import json
import struct
from collections.abc import Iterable, Iterator, Sequence
from hashlib import sha256, shake_256
from itertools import count

from conquian import Rules
from conquian_arena.records.blocks import Deal
from conquian_arena.records.bots import BotVersion
from conquian_arena.records.packing import SEED_SIZE

ID_SIZE = 8
_SORT_KEYS = struct.Struct("<40Q")


def deals(
    secret: bytes, lineup: Sequence[tuple[str, int]], rotation: int, numbers: Iterable[int]
) -> tuple[Deal, ...]:
    """The deals with these `numbers`, for one rotation of a lineup of names and version numbers."""
    names = json.dumps(lineup).encode()
    size = SEED_SIZE * len(lineup)
    return tuple(
        Deal(
            number,
            hmac.digest(secret, b"deal %d %s" % (number, names), "sha256"),
            hmac.digest(secret, b"seeds %d %d %s" % (number, rotation, names), "sha256")[:size],
        )
        for number in numbers
    )


def deal_names(lineup: Iterable[BotVersion], deal_set: int = 0) -> list[tuple[str, int]]:
    """The cards follow from these, and not from a bot's content.

    So a new version meets new deals, while an author who edits a file and repeats `match --seed`
    gets the same ones. A `deal_set` stands in for the first bot, so that all are graded alike.
    """
    names = [(bot.deal_name or bot.name, bot.version) for bot in lineup]
    if deal_set:
        names[0] = (f"deal set {deal_set}", 0)  # no bot has a version 0
    return names


def packs(key: bytes) -> Iterator[list[int]]:
    """A deal's packs, one a round, by `Card.index`. `random.shuffle` may change with Python."""
    for round in count():
        keys = _SORT_KEYS.unpack(shake_256(b"pack %d %s" % (round, key)).digest(_SORT_KEYS.size))
        yield sorted(range(40), key=keys.__getitem__)


class Ids:
    """The ids of games between these bots in these seats. They follow from what is to be played."""

    def __init__(self, rules: Rules, seats: Sequence[BotVersion], deal_set: int = 0) -> None:
        self._rules = json.dumps(rules.to_dict(), sort_keys=True).encode()
        named = [(bot.id_name or bot.name, bot.program.digest) for bot in seats]
        self._seats = json.dumps(named).encode()
        if deal_set:  # two versions of a bot may then have both the same files and the same cards
            self._seats += json.dumps([bot.version for bot in seats]).encode()

    def game(self, key: bytes) -> bytes:
        return sha256(b"game " + key + self._rules + self._seats).digest()[:ID_SIZE]

    def deal(self, key: bytes) -> bytes:
        return sha256(b"deal " + key + self._rules).digest()[:ID_SIZE]
