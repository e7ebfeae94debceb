"""Names cut to fit a small place, in such a way that they still differ."""

from collections import Counter
from collections.abc import Iterable
from os.path import commonprefix

_LONGEST = 18  # characters
_HEAD, _TAIL = 9, 8


def short_names(names: Iterable[str]) -> dict[str, str]:
    """Map each name to its short form. One that would look like another stays whole."""
    ordered = sorted(set(names))
    neighbours = zip(["", *ordered], ordered, [*ordered[1:], ""], strict=False)
    short = {
        name: _cut(name, max(_shared(name, before), _shared(name, after)))
        for before, name, after in neighbours
    }
    uses = Counter(short.values())
    return {name: cut if uses[cut] == 1 else name for name, cut in short.items()}


def _shared(name: str, other: str) -> int:
    return len(commonprefix([name, other]))  # noqa: RUF071  (they are no paths)


def _cut(name: str, shared: int) -> str:
    """Another name starts with the same `shared` characters, so what follows them must show."""
    if len(name) <= _LONGEST:
        return name
    if shared < _HEAD or shared >= len(name) - _TAIL:
        return f"{name[:_HEAD]}…{name[-_TAIL:]}"
    return f"{name[: _HEAD - 1]}…{name[shared : shared + _TAIL]}…"
