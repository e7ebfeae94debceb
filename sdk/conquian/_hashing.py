"""Hashes that are the same in every process, so that a set of values keeps its order."""

from collections.abc import Iterable

_NONE = 0xFCA86420  # hash(None) from Python 3.12 on. In 3.11 it comes from an address.


def stable_hash(fields: Iterable[object]) -> int:
    """The hash of a tuple of `fields`, none of which may be a text."""
    return hash(tuple([_NONE if field is None else field for field in fields]))
