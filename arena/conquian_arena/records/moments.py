"""Dates and times, as people write them. One that could mean two moments is refused."""

import re
from datetime import UTC, date, datetime
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

_EXAMPLE = '"2027-03-04 17:00", with a zone such as +01:00 or Europe/Madrid if you like'
_WRITTEN = re.compile(r"(\d{4}-\d\d-\d\d)(?:[T ]\s*(\d\d?):([\d:.]+))?\s*(\S*)", re.I)


def now() -> datetime:
    return datetime.now(UTC)


def parse_moment(given: object, *, day_ends: bool = False) -> datetime:
    """With no zone, it is in this machine's. Raises ValueError.

    A date alone stands for the end of that day if `day_ends`, and is otherwise refused.
    """
    text = given.isoformat() if isinstance(given, date) else str(given).strip()
    if re.match(r"\d\d?[/.-]\d\d?\b", text):
        raise ValueError(f'"{text[:40]}" could have the day or the month first. Write {_EXAMPLE}')
    if not (found := _WRITTEN.fullmatch(text)):
        raise ValueError(f'"{text[:40]}" is not a date and time. Write {_EXAMPLE}')
    day, hour, rest, zone = found.groups()
    if hour is None and not day_ends:
        raise ValueError(f'"{day}" could be the start or the end of that day. Write "{day} 23:59"')
    clock = "23:59:59.999999" if hour is None else f"{hour:0>2}:{rest}"
    offset = zone.upper() if re.fullmatch(r"[Zz]|[+-][\d:]+", zone) else ""
    try:
        moment = datetime.fromisoformat(f"{day}T{clock}{offset}")
    except ValueError:
        raise ValueError(f'"{text[:40]}" is not on the calendar or the clock') from None
    if not 1970 < moment.year < 3000:
        raise ValueError(f"the year {moment.year} is out of range")
    if offset:
        return moment
    early, late = (_in_zone(moment.replace(fold=fold), zone) for fold in (0, 1))
    if early.timestamp() != late.timestamp():
        raise ValueError(
            f'the clocks change at "{text[:40]}", so it comes twice or never. Give its offset, as '
            "in +01:00"
        )
    return early


def format_moment(moment: datetime) -> str:
    """It always shows its zone."""
    zone = moment.tzname() or ""
    offset = re.sub(r"(\d\d)$", r":\1", f"UTC{moment:%z}").replace("+00:00", "")
    named = f"{zone} ({offset})" if zone.isalpha() and zone != offset else offset
    return f"{moment:%Y-%m-%d %H:%M} {named}"


def format_timestamp(stored: float | str) -> str:
    """Seconds since 1970, or ISO 8601, in this machine's zone."""
    if isinstance(stored, str):
        stored = datetime.fromisoformat(stored).timestamp()
    return format_moment(datetime.fromtimestamp(stored).astimezone())


def _in_zone(moment: datetime, zone: str) -> datetime:
    if not zone:
        return moment.astimezone()
    if zone.upper() in ("UTC", "GMT"):
        return moment.replace(tzinfo=UTC)
    if "/" not in zone:
        raise ValueError(
            f'"{zone[:40]}" could mean several things. Write a 24-hour time: {_EXAMPLE}'
        )
    try:
        return moment.replace(tzinfo=ZoneInfo(zone))
    except (ZoneInfoNotFoundError, ValueError, OSError):
        raise ValueError(f'there is no time zone called "{zone[:40]}"') from None
