"""Which columns of a class list hold what."""

import re
from collections.abc import Mapping, Sequence

from conquian_arena.errors import UsageError, argument, did_you_mean
from conquian_arena.league.entrant_names import person_name, plain_words

# For each role, groups of headings. A later group counts only if no column is in an earlier one.
# They are written as `_heading` gives them, in the languages that course sites most often speak.
_HEADINGS = {
    "full": (
        "name fullname studentname student displayname sortablename firstnamelastname "
        "firstnamesurname lastnamefirstname surnamefirstname nombrecompleto nomcomplet "
        "vollstandigername nomecompleto apellidosynombre apellidosnombre nombreyapellidos",
        "nombre nom nome naam participant entrant alumno estudiante etudiant",
        "identifier",
    ),
    "first": (
        "firstname first givenname givennames forename forenames firstnames vorname prenom "
        "voornaam nombres",
    ),
    "last": (
        "lastname last surname familyname nachname familienname nomdefamille apellido apellidos "
        "cognome achternaam sobrenome",
    ),
    "student_id": (
        "sisuserid sisid idnumber studentid studentnumber studentno sid orgdefinedid matricula "
        "matrikelnummer matriculationnumber idnummer numerodeid numerodidentification "
        "studentnummer studentennummer matricola numeroetudiant numerodetudiant",
        "id userid",
    ),
    "email": (
        "email emailaddress mail emailadresse direcciondecorreo correo correoelectronico courriel "
        "adressedecourriel studentemail emailadres",
    ),
    "login": (
        "sisloginid loginid login username netid anmeldename benutzername nombredeusuario "
        "gebruikersnaam nomdutilisateur",
    ),
    "github_login": ("githubusername githublogin github",),
    "canvas_id": ("canvasid canvasuserid",),
    "team": ("team teamname groupname equipo equipe",),
    "role": ("role rolle rol",),
}
_FLAGS = {"id": "student_id", "email": "email", "login": "login", "team": "team"}
_IDS = ("student_id", "email", "login", "github_login", "canvas_id")
_KNOWN = {word for groups in _HEADINGS.values() for group in groups for word in group.split()}
# Moodle's worksheet numbers people. Some languages lose the space: Teilnehmer/in1234567.
PARTICIPANT = re.compile(r"(?:\D+ |\D{8,}|[^\x00-\x7f]+)(\d+)")
_ADDRESS = re.compile(r"[^@\s]+@[^@\s]+\.\w+")
_LIKE_AN_ID = re.compile(r"#?[A-Za-z]{0,4}[-/]?\d{4,}[A-Za-z]?")
_ID_HEADING = re.compile(r".*(number|nummer|nr|no|id)|(numer|cislo).*")
_STAFF = {"instructor", "ta", "reader", "teacher", "teachingassistant", "grader", "observer"}
_NO_VALUE = {"", "-", "n/a", "#n/a", "none", "null"}

Cells = Sequence[str]


def header_score(cells: Cells, chosen: Mapping[str, str | None]) -> int:
    """How many of these look like headings."""
    named = {_heading(part) for text in chosen.values() if text for part in text.split("+")}
    headings = {_heading(cell) for cell in cells} - {""}
    return len(headings & _KNOWN) + 2 * len({h for h in headings & named if not h.isdigit()})


class Columns:
    def __init__(
        self, header: Cells, rows: Sequence[Cells], chosen: Mapping[str, str | None], label: str
    ) -> None:
        self._header, self._rows, self._label = header, rows, label
        self._headings = list(map(_heading, header))
        self._roles: dict[str, int] = {}
        self._settled = {
            _FLAGS[f] for f, text in chosen.items() if text is not None and f in _FLAGS
        }
        for flag, role in _FLAGS.items():
            if text := chosen.get(flag):
                self._roles[role] = self._named(flag, text)
        self._recognise_the_site()
        for role in (*_IDS, "team", "role"):
            if role not in (*self._roles, *self._settled) and (i := self._find(role)) is not None:
                self._roles[role] = i
        if text := chosen.get("name"):
            self._name = [self._named("name", part) for part in text.split("+")]
        else:
            self._name = self._name_columns()
        self.has_parts = len(self._name) > 1
        addresses = [index for index in self._unread() if self._holds(index, _ADDRESS)]
        if len(addresses) == 1 and "email" not in (*self._roles, *self._settled):
            self._roles["email"] = addresses[0]
        self._unclear = {i: kind for i in self._unread() if (kind := self._might_be(i))}
        marks = worksheet_columns(self._header) if "moodle_id" in self._roles else ()
        self._kept = {*self._name, *self._unclear, *map(self._header.index, marks)}
        self._kept |= {i for role, i in self._roles.items() if role not in ("team", "role")}

    def notes(self) -> list[str]:
        """Return a sentence for each column that looks like ids or addresses, and was not read."""
        return [
            f"the column {self._header[index][:40]!r} is kept for the grades, but nobody is found "
            f"by it. If they should be, import again with {argument(flag, str(index + 1))}."
            for index, flag in self._unclear.items()
        ]

    def name(self, cells: Cells) -> str:
        """GitHub's roster may name nobody, and Moodle's none under blind marking."""
        name = " ".join(_at(cells, index) for index in self._name).strip()
        return name or _at(cells, self._roles.get("identifier"))

    def ids(self, cells: Cells) -> dict[str, str]:
        ids = {kind: _as_id(_at(cells, self._roles.get(kind))) for kind in _IDS}
        if found := PARTICIPANT.fullmatch(_at(cells, self._roles.get("moodle_id"))):
            ids["moodle_id"] = found[1]
        return {kind: value for kind, value in ids.items() if value.casefold() not in _NO_VALUE}

    def team(self, cells: Cells) -> str | None:
        if "team" not in self._roles:
            return None
        team = person_name(_at(cells, self._roles["team"]))
        return "" if team.casefold() in _NO_VALUE else team

    def gradebook(self, cells: Cells) -> dict[str, str]:
        return {head: _at(cells, i) for i, head in enumerate(self._header) if i in self._kept}

    def is_staff(self, cells: Cells) -> bool:
        return _heading(_at(cells, self._roles.get("role"))) in _STAFF

    def is_footnote(self, cells: Cells, is_last: bool) -> bool:
        """Of a row with no id: a comment, or a last line such as "Exported on 3 May"."""
        if "section" in self._roles:
            return True  # Canvas gives every person an id
        others_have_ids = is_last and any(map(self.ids, self._rows))
        is_alone = sum(map(bool, cells)) == 1
        has_a_figure = any(char.isdigit() for char in "".join(cells))
        return cells[0].startswith("#") or (others_have_ids and is_alone and has_a_figure)

    def _unread(self) -> list[int]:
        read = {*self._name, *self._roles.values()}
        return [index for index in range(len(self._header)) if index not in read]

    def _holds(self, index: int, pattern: re.Pattern[str]) -> bool:
        """Whether most rows have a value of their own in this column, and it fits `pattern`."""
        values = {_at(row, index) for row in self._rows}
        return 2 * sum(bool(pattern.fullmatch(value)) for value in values) > len(self._rows)

    def _might_be(self, index: int) -> str | None:
        """Return the flag that would read this column. A site's own list has no unknown ids."""
        if {"canvas_id", "moodle_id", "github_login"} & self._roles.keys():
            return None
        if self._holds(index, _ADDRESS):
            return None if "email" in self._settled else "email"
        is_named_so = _ID_HEADING.fullmatch(self._headings[index])
        is_an_id = self._holds(index, re.compile(r"\S+") if is_named_so else _LIKE_AN_ID)
        return "id" if is_an_id and "student_id" not in self._settled else None

    def _recognise_the_site(self) -> None:
        headings, roles = self._headings, self._roles
        if "id" in headings and {"sisuserid", "sisloginid"}.intersection(headings):
            roles["canvas_id"] = headings.index("id")
            if "section" in headings:  # Canvas wants it back
                roles["section"] = headings.index("section")
        for index, heading in enumerate(headings):
            values = [value for row in self._rows if (value := _at(row, index))]
            if heading in ("identifier", "id", "identificador", "identifiant") and values:
                if "githubusername" not in headings and all(map(PARTICIPANT.fullmatch, values)):
                    roles["moodle_id"] = roles["identifier"] = index
                elif heading == "identifier":
                    roles["identifier"] = index
                    if all("@" in value for value in values):
                        roles.setdefault("email", index)
                    elif not any(" " in value for value in values):
                        roles.setdefault("student_id", index)

    def _name_columns(self) -> list[int]:
        identifier = self._roles.get("identifier")
        is_an_id = identifier in map(self._roles.get, _IDS)
        if identifier is not None and "githubusername" in self._headings and not is_an_id:
            return [identifier]  # the teacher's list; `name` is whatever a profile says
        first, last = self._find("first"), self._find("last")
        if first is not None and last is not None:
            return [first, last]
        full = self._find("full")
        full = identifier if full is None else full
        if full is None:
            has = f"Its columns are {self._listed()}" if self._header else "It has no known header"
            raise UsageError(
                f"{self._label}: no column is clearly the name. {has}. Choose by heading or by "
                f"number: {argument('name', 'COLUMN')}, or {argument('name', 'FIRST+LAST')}."
            )
        # Beside "Vorname", "Name" is the surname; beside "Apellidos", "Nombre" is the first name.
        part = last if first is None else first
        if part is None or all(_at(row, part) in _at(row, full) for row in self._rows):
            return [full]
        return [full, part] if first is None else [part, full]

    def _find(self, role: str) -> int | None:
        for group in _HEADINGS[role]:
            found = [
                index
                for index, heading in enumerate(self._headings)
                if heading in group.split() and index not in self._roles.values()
            ]
            filled = {tuple(_at(row, index) for row in self._rows): index for index in found[::-1]}
            choices = [index for values, index in filled.items() if any(values)] or found[:1]
            if len(choices) > 1:
                flag = next((f for f, r in _FLAGS.items() if r == role), "name")
                names = " and ".join(f"{self._header[i]} (column {i + 1})" for i in sorted(choices))
                raise UsageError(
                    f"{self._label}: {names} could each be the {flag}. "
                    f"Choose by heading or by number: {argument(flag, 'COLUMN')}."
                )
            if choices:
                return choices[0]
        return None

    def _named(self, flag: str, text: str) -> int:
        found = [i for i, heading in enumerate(self._headings) if heading == _heading(text)]
        width = max(map(len, [self._header, *self._rows]))
        if text.strip().isdecimal() and 1 <= int(text) <= width:
            return int(text) - 1
        if len(found) != 1:
            hint = "" if found else did_you_mean(text, self._header)
            raise UsageError(
                f"{argument(flag)}: {self._label} has {'several' if found else 'no'} columns "
                f"called {text[:40]!r}.{hint} Give a heading, or a number from 1 to {width}."
            )
        return found[0]

    def _listed(self) -> str:
        return ", ".join(heading[:30] for heading in self._header[:12] if heading)


def _as_id(cell: str) -> str:
    """A spreadsheet may have formatted it as a number: 7,100 or 7100.0."""
    text = person_name(cell)
    if text.casefold() not in _NO_VALUE:
        text = text.removeprefix("#")  # Brightspace's way to keep it as text
    if re.fullmatch(r"\d{1,3}([ ,.]\d{3})+", text):
        return re.sub(r"\D", "", text)
    return re.sub(r"^(\d+)[.,]00?$", r"\1", text)


def _heading(cell: str) -> str:
    return "".join(plain_words(cell))


def _at(cells: Cells, index: int | None) -> str:
    return cells[index] if index is not None and index < len(cells) else ""


def worksheet_columns(headings: Sequence[str]) -> tuple[str, ...]:
    """A Moodle worksheet's headings for the grade and its date, in whichever language."""
    for grade in headings:
        for modified in headings:
            if modified.casefold().endswith(f"({grade.casefold()})"):
                return grade, modified
    return ()
