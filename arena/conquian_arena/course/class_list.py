"""Reads a class list, as a course site or a spreadsheet saves it."""

import csv
import io
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from conquian_arena.course.class_list_columns import Columns, header_score
from conquian_arena.errors import ArenaError, UsageError, argument, log
from conquian_arena.intake.names import name_key, some
from conquian_arena.league.entrant_names import id_key, person_name, plain_words
from conquian_arena.records.entrants import Sender
from conquian_arena.records.units import format_size

_MAX_BYTES = 10_000_000
_MOST_PEOPLE = 2_000
_MOST_TITLE_ROWS = 30
_SEPARATORS = ",;\t|"
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_NOT_PEOPLE = {"points possible", "test student", "total"}
_SUFFIX = re.compile(r"(jr|sr|ii|iii|iv)\.?", re.I)
_ROUNDED = re.compile(r"\d[.,]\d+E\+\d+", re.I)

Row = tuple[int, list[str]]  # with its line


class Listed(NamedTuple):
    line: int
    person: Sender
    team: str | None  # None where the list has no column for it
    columns: dict[str, str]  # the cells that a gradebook knows the person by, under their headings


def read_class_list(
    path: Path, chosen: Mapping[str, str | None], encoding: str | None = None
) -> list[Listed]:
    """`chosen` has the options that name columns, by flag."""
    header, rows = _table(_text(path, encoding), chosen, path)
    columns = Columns(header, [cells for _, cells in rows], chosen, str(path))
    people: list[Listed] = []
    staff = []
    for line, cells in rows:
        name = columns.name(cells)
        name = person_name(name if columns.has_parts else _first_name_first(name))
        ids = columns.ids(cells)
        if cells == header or name_key(name) in _NOT_PEOPLE or not (plain_words(name) or ids):
            continue
        if columns.is_staff(cells):
            staff.append(name)
            continue
        if not name:
            raise ArenaError(f"{path}, line {line}: it has an id but no name. Add one.")
        if ids or not columns.is_footnote(cells, line == rows[-1][0]):
            person = Sender(name, name, ids)
            people.append(Listed(line, person, columns.team(cells), columns.gradebook(cells)))
    if staff:
        log.info("Left out as staff: %s.", some(staff))
    for note in columns.notes():
        log.warning("%s: %s", path, note)
    if not people:
        raise ArenaError(f"{path} lists nobody below its header.")
    if len(people) > _MOST_PEOPLE:
        raise ArenaError(f"{path} lists over {_MOST_PEOPLE:,} people, too many for one league.")
    return _distinct(people, path)


def _text(path: Path, encoding: str | None) -> str:
    if not path.is_file():
        raise ArenaError(f"There is no file called {path}.")
    with path.open("rb") as file:
        data = file.read(_MAX_BYTES + 1)
    if len(data) > _MAX_BYTES:
        raise ArenaError(f"{path} is over {format_size(_MAX_BYTES)}, too long for a class list.")
    if data.startswith(_WORKBOOKS):
        raise ArenaError(f"{path} is a workbook or a zip. Save the class list as CSV.")
    try:
        text = data.decode(encoding or _detect_encoding(data), errors="replace")
    except (LookupError, UnicodeError):
        raise UsageError(
            f"{argument('encoding')}: there is none called {encoding!r}. Try cp1252."
        ) from None
    if "\ufffd" in text or "\0" in text:
        raise ArenaError(
            f"{path} is not text in {encoding or 'an encoding that can be told'}. Save it as CSV "
            f"in UTF-8, or name its encoding with {argument('encoding')}."
        )
    return text.replace("\ufeff", "").rstrip("\x1a")


def _detect_encoding(data: bytes) -> str:
    try:
        from turbohtml.detect import Detection, detect
    except ModuleNotFoundError:  # it has no wheel for Intel Macs, so it is not required there
        return "utf-8"
    # Excel saves cp1250, which has the same letters in nearly the same places.
    return detect(data, Detection(excluded=frozenset({"ISO-8859-2"}))).codec or "utf-8"


def _table(text: str, chosen: Mapping[str, str | None], path: Path) -> tuple[list[str], list[Row]]:
    """The header is the row, under any separator, that has the most headings that we know."""
    tables = [_rows(text, separator) for separator in _SEPARATORS]
    starts = [
        (header_score(cells, chosen), -index, number)
        for number, rows in enumerate(tables)
        for index, (_, cells) in enumerate(rows[:_MOST_TITLE_ROWS])
    ]
    if not starts:
        raise ArenaError(f"{path} is empty, or is not a table. Save the class list as CSV.")
    score, index, number = max(starts, key=lambda start: start[:2])
    if not score:
        return [], max(tables, key=lambda rows: min((len(c) for _, c in rows), default=0))
    (_, header), *rows = tables[number][-index:]
    if len(header) == 1:  # nothing needed quotes, so "Last, First" is one cell
        return header, [(line, [", ".join(filter(None, cells))]) for line, cells in rows]
    # A cell may span lines, as feedback does. So does one whose quote was never closed.
    has_open_quote = not _rows(text, _SEPARATORS[number], strict=True)
    for line, cells in rows:
        if any(cells[len(header) :]) or (has_open_quote and any("\n" in cell for cell in cells)):
            raise ArenaError(
                f"{path}, line {line}: its cells do not fit the header's {len(header)} columns. "
                "Put quotes round a name that holds the separator, and close any that are open."
            )
    return header, rows


def _rows(text: str, separator: str, *, strict: bool = False) -> list[Row]:
    """Those that are not blank. None at all, if the text cannot be split in this way."""
    csv.field_size_limit(max(csv.field_size_limit(), _MAX_BYTES))  # feedback may hold a picture
    lines = io.StringIO(text, newline=None)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)
    try:
        rows = [(reader.line_num, list(map(_cell, cells))) for cells in reader]
    except csv.Error:
        return []
    return [(line, cells) for line, cells in rows if any(cells)]


def _cell(text: str) -> str:
    """Without the ="007" or '007 by which a spreadsheet is told to keep a number as text."""
    return re.sub(r"""^="(.*)"$|^'([\d=+@-].*)""", r"\1\2", text.strip())


def _first_name_first(name: str) -> str:
    last, _, first = (part.strip() for part in name.partition(","))
    first, _, suffix = (part.strip() for part in first.partition(","))
    return name if not first or _SUFFIX.fullmatch(first) else f"{first} {last} {suffix}"


def _distinct(people: Sequence[Listed], path: Path) -> list[Listed]:
    """A person who is listed twice, as for two sections, counts once."""
    seen: dict[tuple[str, str], Listed] = {}
    kept = []
    for listed in people:
        _, name, ids, _ = listed.person
        for value in filter(_ROUNDED.fullmatch, ids.values()):
            raise ArenaError(
                f"{path}, line {listed.line}: a spreadsheet has rounded the id {value}. "
                "Download the list again, and import it without saving it in between."
            )
        marks = [(kind, id_key(value)) for kind, value in ids.items()] or [("", name_key(name))]
        twin = next((seen[mark] for mark in marks if mark in seen), None)
        if twin is None:
            kept.append(listed)
            seen |= dict.fromkeys(marks, listed)
        elif not ids or twin.person != listed.person:
            problem = "share an id" if ids else "have no id or address to tell them apart"
            raise ArenaError(
                f"{path}, lines {twin.line} and {listed.line}: {twin.person.name} and {name} "
                f"{problem}. Correct that, and import it again."
            )
    return kept
