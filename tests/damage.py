"""Inputs for fuzzing."""

from random import Random

ODD = [None, True, -1, 0, 1, 2, 2**70, 0.5, 1e999, "", "pass", "Ac", "\x1b[2J\ud800", [], {}, [[]]]


def damaged(data, times):
    """Copies of `data` with bytes changed, dropped, repeated, added or cut off."""
    rng = Random(0)
    for _ in range(times):
        copy = bytearray(data)
        for _ in range(rng.randint(1, 3)):
            at, size = rng.randint(0, len(copy)), rng.choice([1, 1, 1, 2, 9, len(copy)])
            part = copy[at : at + size]
            flipped = bytes(byte ^ 1 << rng.randrange(8) for byte in part[:1]) + part[1:]
            copy[at : at + size] = rng.choice([b"", part * 2, rng.randbytes(1), flipped, flipped])
        yield bytes(copy)
