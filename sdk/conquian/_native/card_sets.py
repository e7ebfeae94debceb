"""The part of `Card` and `Cards` that bots call in their innermost loops."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, Self, TypeVar

from conquian._engine.bits import PACK, size
from conquian._extension import cython
from conquian._extension.c_types import Mask

if TYPE_CHECKING:
    from conquian.cards import CardsLike

Made = TypeVar("Made", bound="Masked")


@cython.cclass
class Masked:
    """One card, or a set of them."""

    __slots__ = ("_mask",)
    _mask: Mask


@cython.cclass
class CardSet(Masked):
    __slots__ = ()

    @staticmethod
    def _read(cards: str | Iterable[Any]) -> int:
        """The mask of cards that are given as text, or one by one."""
        raise NotImplementedError

    def __init__(self, cards: CardsLike = ()) -> None:
        self._mask = mask_in(type(self), cards)

    def __len__(self) -> int:
        return size(self._mask)

    def __or__(self, other: CardsLike) -> Self:
        return with_mask(type(self), self._mask | mask_in(type(self), other))

    def __and__(self, other: CardsLike) -> Self:
        return with_mask(type(self), self._mask & mask_in(type(self), other))

    def __xor__(self, other: CardsLike) -> Self:
        return with_mask(type(self), self._mask ^ mask_in(type(self), other))

    def __sub__(self, other: CardsLike) -> Self:
        return with_mask(type(self), self._mask & ~mask_in(type(self), other))

    def __ror__(self, other: CardsLike) -> Self:
        return self | other

    def __rand__(self, other: CardsLike) -> Self:
        return self & other

    def __rxor__(self, other: CardsLike) -> Self:
        return self ^ other

    def __rsub__(self, other: CardsLike) -> Self:
        return with_mask(type(self), mask_in(type(self), other) & ~self._mask)

    def __le__(self, other: CardsLike) -> bool:
        return not self._mask & ~mask_in(type(self), other)

    def __ge__(self, other: CardsLike) -> bool:
        return not mask_in(type(self), other) & ~self._mask

    def __lt__(self, other: CardsLike) -> bool:
        mask: Mask = mask_in(type(self), other)
        return self._mask != mask and not self._mask & ~mask

    def __gt__(self, other: CardsLike) -> bool:
        mask: Mask = mask_in(type(self), other)
        return self._mask != mask and not mask & ~self._mask

    def __eq__(self, other: object) -> Any:
        if not isinstance(other, CardSet):
            return NotImplemented
        return self._mask == mask_in(CardSet, other)

    def __hash__(self) -> int:
        return hash(self._mask)


@cython.ccall
def with_mask(kind: type[Made], mask: Mask) -> Made:
    made = kind.__new__(kind)
    set_mask(made, mask)
    return made


@cython.ccall
def set_mask(made: Masked, mask: Mask) -> None:
    made._mask = mask & PACK


@cython.ccall
def mask_in(kind: Any, cards: Any) -> Mask:
    """`kind` is the subclass of `CardSet` that reads whatever is not already `Masked`."""
    if isinstance(cards, Masked):
        masked: Masked = cards
        return masked._mask
    mask: Mask = kind._read(cards)
    return mask
