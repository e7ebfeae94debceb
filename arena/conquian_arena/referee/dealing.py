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
from conquian.engine import bits
from conquian_arena.records.bots import Entrant
from conquian_arena.records.packing import SEED_SIZE
from conquian_arena.records.work import Ticket

ID_SIZE = 8
_SORT_KEYS = struct.Struct("<40Q")


def tickets(
    secret: bytes, lineup: Sequence[Entrant], rotation: int, deals: Iterable[int]
) -> tuple[Ticket, ...]:
    """The games of one rotation at a table.

    The cards follow from names and version numbers, not from content. So a new version meets new
    deals, while an author who edits a file and repeats `match --seed` gets the same ones.
    """
    table = json.dumps([(bot.name, bot.version) for bot in lineup]).encode()
    size = SEED_SIZE * len(lineup)
    return tuple(
        Ticket(
            deal,
            hmac.digest(secret, b"deal %d %s" % (deal, table), "sha256"),
            hmac.digest(secret, b"seeds %d %d %s" % (deal, rotation, table), "sha256")[:size],
        )
        for deal in deals
    )


def packs(key: bytes) -> Iterator[list[int]]:
    """A deal's packs, one a round. `random.shuffle` may differ between versions of Python."""
    for round in count():
        keys = _SORT_KEYS.unpack(shake_256(b"pack %d %s" % (round, key)).digest(_SORT_KEYS.size))
        yield [bits.CARDS[index] for index in sorted(range(40), key=keys.__getitem__)]


class Ids:
    """The ids of games between these bots in these seats. They follow from what is to be played."""

    def __init__(self, rules: Rules, seats: Sequence[Entrant]) -> None:
        self._rules = json.dumps(rules.to_dict(), sort_keys=True).encode()
        self._seats = json.dumps([(bot.name, bot.program.digest) for bot in seats]).encode()

    def game(self, key: bytes) -> bytes:
        return sha256(b"game " + key + self._rules + self._seats).digest()[:ID_SIZE]

    def deal(self, key: bytes) -> bytes:
        return sha256(b"deal " + key + self._rules).digest()[:ID_SIZE]
