"""A game's rounds as the bytes that leagues store.

The form can be added to but never changed. It spells out the cards, and so does not depend on the
order in which the engine lists moves.

A round is its forty cards, two bytes of points a seat, its moves, and an end mark. A card is its
`Card.index`, and a move is its melded cards and then one closing byte.
"""

import struct
from collections.abc import Iterator

from conquian._engine.bits import CARDS, PACK, lowest, number_of
from conquian._engine.codes import DRAW, FORCE, PASS, TURN, code_of, step_move
from conquian._engine.round import Round
from conquian._extension import cython
from conquian._extension.c_types import Int, Mask

_FIRST_CLOSER = cython.declare(Int, 64)
_END_OF_ROUND = cython.declare(Int, 255)
# What a move holds besides its meld, by the closing byte.
_CLOSED_BY = {128: 0, 129: PASS, 130: FORCE, 131: DRAW} | {
    _FIRST_CLOSER + index: code_of(0, card) for index, card in enumerate(CARDS)
}
_CLOSER_OF = {rest: byte for byte, rest in _CLOSED_BY.items()}


@cython.ccall
def pack_round(pack: list[int], round: Round) -> bytes:
    data: bytearray = bytearray()
    for card in pack:
        data.append(number_of(card) - 1)
    seat: Int
    for seat in range(round.players):
        points: Int = round.points if seat == round.winner else 0
        data.append(points & 255)
        data.append(points >> 8)
    for step in round.history:
        move: Mask = step_move(step)
        if move != TURN:
            meld: Mask = move & PACK
            while meld:
                data.append(number_of(lowest(meld)) - 1)
                meld &= meld - 1
            data.append(_CLOSER_OF[move & ~PACK])
    data.append(_END_OF_ROUND)
    return bytes(data)


def packed_rounds(data: bytes, players: int) -> Iterator[tuple[bytes, list[int], tuple[int, ...]]]:
    """Each round's pack, moves and points. Damage raises ValueError or LookupError."""
    start = 0
    while start < len(data):
        first_move = start + 40 + 2 * players
        end = data.index(_END_OF_ROUND, first_move)
        moves, meld = [], 0
        for byte in data[first_move:end]:
            if byte < _FIRST_CLOSER:
                meld |= CARDS[byte]
            else:
                moves.append(meld | _CLOSED_BY[byte])
                meld = 0
        yield data[start : start + 40], moves, struct.unpack_from(f"<{players}H", data, start + 40)
        start = end + 1
