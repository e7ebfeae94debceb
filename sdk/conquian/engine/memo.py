"""A cache for the hottest paths."""

from collections.abc import Callable
from typing import TypeVar

K = TypeVar("K")
V = TypeVar("V")


class Memo(dict[K, V]):
    """A function's results, with hits at the speed of a dict. It starts afresh when full."""

    __slots__ = ("_function",)

    def __init__(self, function: Callable[[K], V]) -> None:
        self._function = function

    def __missing__(self, key: K) -> V:
        if len(self) >= 1 << 15:
            self.clear()
        value = self[key] = self._function(key)
        return value
