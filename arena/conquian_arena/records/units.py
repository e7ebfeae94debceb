"""Lengths of time and sizes, as people write them."""

import re
from decimal import Decimal

LEAST_MEMORY = 32 << 20

_QUANTITY = re.compile(r"\+?((?:\d{1,20}(?:\.\d{0,30})?|\.\d{1,30})(?:e[+-]?\d{1,2})?)\s*([a-z]*)")
_SECONDS = {
    **dict.fromkeys(("ms", "msec", "millisecond", "milliseconds"), Decimal("0.001")),
    **dict.fromkeys(("", "s", "sec", "secs", "second", "seconds"), Decimal(1)),
    **dict.fromkeys(("m", "min", "mins", "minute", "minutes"), Decimal(60)),
    **dict.fromkeys(("h", "hour", "hours"), Decimal(3600)),
}
_SIZES = {
    "TiB": 1 << 40,
    "TB": 10**12,
    "GiB": 1 << 30,
    "GB": 10**9,
    "MiB": 1 << 20,
    "MB": 10**6,
    "KiB": 1 << 10,
    "kB": 10**3,
}
_BYTES = {
    **dict.fromkeys(("", "b", "byte", "bytes"), Decimal(1)),
    **{unit.lower(): Decimal(size) for unit, size in _SIZES.items()},
    # A lone letter is binary, as it is for ulimit and Docker.
    **{unit[0].lower(): Decimal(size) for unit, size in _SIZES.items() if "i" in unit},
}


def parse_duration(text: str, most_hours: int = 1) -> float:
    """The seconds in "0.5", "500ms" or "2 min". Raises ValueError."""
    seconds = _quantity(text, _SECONDS, 'a time, such as 0.5 (seconds), "500ms", "2s" or "1min"')
    if not Decimal("0.001") <= seconds <= 3600 * most_hours:
        raise ValueError(f'"{text[:40]}" is out of range: give a time from 1ms to {most_hours}h')
    return float(seconds)


def parse_size(text: str) -> int:
    """The bytes in "100MB", "1.5 GiB" or "4096". Raises ValueError."""
    size = _quantity(text, _BYTES, 'a size, such as "500kB", "100MB", "512MiB" or "1GiB"')
    if not 1 <= size <= _SIZES["TiB"]:
        raise ValueError(f'"{text[:40]}" is out of range: give a size from 1 byte to 1TiB')
    return int(size)


def parse_memory(text: str) -> int:
    """As `parse_size`. A tiny size is refused: it was most likely meant as megabytes."""
    if (size := parse_size(text)) < LEAST_MEMORY:
        least = format_size(LEAST_MEMORY)
        raise ValueError(
            f'"{text[:40]}" is under {least}. Write a size with its unit, as in 512MiB'
        )
    return size


def format_size(size: int) -> str:
    """Text that `parse_size` reads back exactly."""
    for unit, unit_size in _SIZES.items():
        if size % unit_size == 0:
            return f"{size // unit_size} {unit}"
    return f"{size} bytes"


def _quantity(text: str, units: dict[str, Decimal], wanted: str) -> Decimal:
    found = _QUANTITY.fullmatch(text.strip().lower())
    if found and found[2] in units:
        return Decimal(found[1]) * units[found[2]]
    comma = " (write decimals with a point, and no commas)" if "," in text else ""
    raise ValueError(f'"{text[:40]}" is not {wanted}{comma}')
