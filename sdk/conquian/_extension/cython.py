"""Cython's markers, which do nothing in plain Python. The build uses the real ones instead.

With these the package needs no Cython to run, and mypy can see through them.
"""

from typing import Any, TypeVar
from typing import final as final

T = TypeVar("T")

compiled = False


def cclass(definition: T) -> T:
    """A class whose annotated attributes are the fields of a C struct."""
    return definition


def cfunc(definition: T) -> T:
    """A C function. Only the compiled parts can call it."""
    return definition


def ccall(definition: T) -> T:
    """A C function that Python can call too."""
    return definition


def declare(kind: type[T], value: Any = None, visibility: str = "private") -> T:
    """A constant or an attribute of a C type."""
    return value  # type: ignore[no-any-return]
