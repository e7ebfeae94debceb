"""The newest pairs of moves, kept to be learnt from again."""

import numpy as np
from learner import Pairs


class Memory:
    def __init__(self, size: int) -> None:
        self.added = 0
        self._size = size
        self._stores: list[np.ndarray] = []
        self._card_shape: tuple[int, ...] = ()

    def add(self, pairs: Pairs) -> None:
        self._card_shape = pairs.cards.shape[1:]
        # As bits, the cards take an eighth of the room.
        bits = np.packbits(pairs.cards.reshape(len(pairs.cards), -1), axis=1)
        parts = bits, pairs.counts, pairs.targets
        if not self._stores:
            self._stores = [np.zeros((self._size, *part.shape[1:]), part.dtype) for part in parts]
        places = (self.added + np.arange(len(bits))) % self._size
        for store, part in zip(self._stores, parts, strict=True):
            store[places] = part
        self.added += len(bits)

    def sample(self, count: int, newest: int, rng: np.random.Generator) -> Pairs:
        """`count` pairs at random, from among the `newest`."""
        places = (self.added - 1 - rng.integers(min(newest, self._size), size=count)) % self._size
        bits, counts, targets = (store[places] for store in self._stores)
        return Pairs(np.unpackbits(bits).reshape(count, *self._card_shape), counts, targets)
