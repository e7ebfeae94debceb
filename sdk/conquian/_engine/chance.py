"""Where samples and play-outs get their random numbers."""

from random import Random
from typing import Any

from conquian._extension import cython
from conquian._extension.c_types import Int, Mask

_ALL_BITS = cython.declare(Mask, 0xFFFF_FFFF_FFFF_FFFF)
_STRIDE = cython.declare(Mask, 0x9E37_79B9_7F4A_7C15)
_MIX_1 = cython.declare(Mask, 0xBF58_476D_1CE4_E5B9)
_MIX_2 = cython.declare(Mask, 0x94D0_49BB_1331_11EB)


@cython.cclass
class Chance:
    @cython.cfunc
    def below(self, count: Int) -> Int:
        raise NotImplementedError

    @cython.cfunc
    def shuffle(self, cards: list[int]) -> None:
        raise NotImplementedError


@cython.final
@cython.cclass
class AuthorsChance(Chance):
    """A bot's own generator. Its games depend on exactly these calls, so they can never change."""

    rng: Any

    def __init__(self, rng: Any) -> None:
        self.rng = rng

    @cython.cfunc
    def below(self, count: Int) -> Int:
        return int(self.rng.random() * count)

    @cython.cfunc
    def shuffle(self, cards: list[int]) -> None:
        if type(self.rng) is not Random:
            self.rng.shuffle(cards)
            return
        # The very draws that `Random.shuffle` makes, which is written in Python and is slower.
        draw = self.rng.getrandbits
        width: Int = len(cards).bit_length()
        count: Int
        for count in range(len(cards), 1, -1):
            if not count >> width - 1:
                width -= 1
            other: Int = draw(width)
            while other >= count:
                other = draw(width)
            cards[count - 1], cards[other] = cards[other], cards[count - 1]


@cython.final
@cython.cclass
class SplitMix(Chance):
    """The SplitMix64 generator. One call of Python's costs as much as several moves."""

    state: Mask

    def __init__(self, seed: Mask) -> None:
        self.state = seed

    @cython.cfunc
    def bits(self) -> Mask:
        self.state = self.state + _STRIDE & _ALL_BITS
        mixed: Mask = (self.state ^ self.state >> 30) * _MIX_1 & _ALL_BITS
        mixed = (mixed ^ mixed >> 27) * _MIX_2 & _ALL_BITS
        return mixed ^ mixed >> 31

    @cython.cfunc
    def below(self, count: Int) -> Int:
        return (self.bits() >> 32) * count >> 32

    @cython.cfunc
    def shuffle(self, cards: list[int]) -> None:
        last: Int
        for last in range(len(cards) - 1, 0, -1):
            other: Int = self.below(last + 1)
            cards[last], cards[other] = cards[other], cards[last]
