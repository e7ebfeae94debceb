"""Numbers, times and other people's text, as every report writes them."""

import unicodedata

SHORT_ID = 8  # the digits of a game's id that are shown

# Controls, direction overrides, lone surrogates and line separators can all disguise text.
_UNSAFE = frozenset({"Cc", "Cf", "Cs", "Zl", "Zp"})
_JOINERS = "\u200c\u200d"  # harmless, and some scripts need them


def count(number: int, noun: str) -> str:
    return f"1 {noun}" if number == 1 else f"{number:,} {noun}s"


def out_of_100(share: float, places: int = 1) -> str:
    """Write a share out of 100. Halves round to even, so that it and the rest add up to 100."""
    scale = 10**places
    return f"{round(round(share * 100 * scale, 6)) / scale:.{places}f}"


def ordinal(place: int) -> str:
    """1st, 2nd, 11th and so on."""
    if place % 100 in (11, 12, 13):
        return f"{place}th"
    return str(place) + {1: "st", 2: "nd", 3: "rd"}.get(place % 10, "th")


def percent(share: float) -> str:
    return f"{out_of_100(share)}%"


def duration(seconds: float) -> str:
    if seconds < 0.9995:
        return f"{seconds * 1000:.3g} ms"
    if seconds < 100:
        return f"{seconds:.3g} s"
    return f"{seconds / 60:.2g} min" if seconds < 5400 else f"{seconds / 3600:.1f} h"


def plain(text: str, *, lines: bool = False) -> str:
    """`text` with control characters spelt out. With `lines`, line breaks and tabs stay."""
    if text.isprintable():
        return text
    kept = _JOINERS + "\n\t" if lines else _JOINERS
    return "".join(
        ascii(char)[1:-1] if char not in kept and unicodedata.category(char) in _UNSAFE else char
        for char in text
    )
