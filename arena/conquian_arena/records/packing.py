"""The compact bytes in which games are passed around and stored.

Leagues keep these bytes, so a form can be added to but never changed. They spell out the cards,
and so do not depend on the order in which the engine lists moves.
"""

import struct
from collections.abc import Iterable, Iterator, Sequence

from conquian.engine import bits, codes
from conquian.engine.memo import Memo

# A move is its melded cards, as 0 to 39, and then one closing byte.
_DISCARD = 64  # plus the card
_CLOSERS = {128: 0, 129: codes.PASS, 130: codes.FORCE, 131: codes.DRAW} | {
    _DISCARD + index: card << codes.DISCARD_SHIFT for card, index in bits.INDEX.items()
}
_CLOSER_OF = {code: bytes([byte]) for byte, code in _CLOSERS.items()}
_END_OF_ROUND = b"\xff"
_FROM_ZERO = bytes.maketrans(bytes(range(1, 41)), bytes(range(40)))
SEED_SIZE = 6  # bytes; JSON readers hold only 53 bits exactly


def _pack_move(move: int) -> bytes:
    if move == codes.TURN:
        return b""
    meld = move & bits.PACK
    return bits.numbers(meld).translate(_FROM_ZERO) + _CLOSER_OF[move ^ meld]


_PACKED = Memo(_pack_move)


def pack_round(pack: Iterable[int], points: Sequence[int], moves: Iterable[int]) -> bytes:
    """Forty cards, two bytes of points a seat, the moves, and an end mark."""
    cards = bits.numbers_in_order(pack).translate(_FROM_ZERO)
    scored = struct.pack(f"<{len(points)}H", *points)
    return cards + scored + b"".join(map(_PACKED.__getitem__, moves)) + _END_OF_ROUND


def unpack_rounds(
    data: bytes, players: int
) -> Iterator[tuple[list[int], tuple[int, ...], list[int]]]:
    """Each round's pack, points and moves. Damage raises ValueError."""
    start = 0
    try:
        while start < len(data):
            first_move = start + 40 + 2 * players
            end = data.index(_END_OF_ROUND, first_move)
            moves, meld = [], 0
            for byte in data[first_move:end]:
                if byte < _DISCARD:
                    meld |= bits.CARDS[byte]
                else:
                    moves.append(meld | _CLOSERS[byte])
                    meld = 0
            pack = [bits.CARDS[index] for index in data[start : start + 40]]
            yield pack, struct.unpack_from(f"<{players}H", data, start + 40), moves
            start = end + 1
    except LookupError:
        raise ValueError("unknown card or move") from None


def unpack_seeds(data: bytes) -> list[int]:
    return [int.from_bytes(data[at : at + SEED_SIZE]) for at in range(0, len(data), SEED_SIZE)]


def pack_times(times: Sequence[Sequence[int]]) -> bytes:
    """The number of choices of each seat, then their times in microseconds."""
    numbers = [*map(len, times)]
    for seat_times in times:
        numbers += seat_times
    return struct.pack(f"<{len(numbers)}I", *numbers)


def unpack_times(data: bytes, players: int) -> list[tuple[int, ...]]:
    numbers = struct.unpack_from(f"<{len(data) // 4}I", data)
    times, start = [], players
    for count in numbers[:players]:
        times.append(numbers[start : start + count])
        start += count
    return times
