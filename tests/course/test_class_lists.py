"""Class lists as sites and spreadsheets save them, and the changes that entrants go through."""

import pytest

from command import as_json, conquian
from conquian_arena import ArenaError, League

ANA, BO = "Ana Pérez", "Bo van Dijk"


@pytest.fixture
def league(tmp_path):
    return League.create(tmp_path / "league")


def imported(league, text, saved_as="utf-8", **options):
    path = league.folder.parent / "list.csv"
    path.write_bytes(text if isinstance(text, bytes) else text.encode(saved_as))
    return league.import_entrants(path, **options).entrants


@pytest.mark.parametrize(
    ("text", "encoding", "ids"),
    [
        ("Name,SID\nAna Pérez,007\nBo van Dijk,8\n", "utf-8-sig", {"student_id": "007"}),
        ("Name\rPérez, Ana\r\rvan Dijk, Bo\r", "utf-8", {}),
        (
            'sep=;\r\nNom;Prénom;ID\r\nPérez;Ana;="007"\r\nvan Dijk;Bo;8\r\n;;\r\n',
            "cp1252",
            {"student_id": "007"},
        ),
        ("Class list, spring\n\nNombre\tApellido(s)\nAna\tPérez\nBo\tvan Dijk", "utf-16", {}),
        (
            "Name|First name|E-mail\nAna Pérez|Ana|a@x.org\nBo van Dijk|Bo|-",
            "utf-8",
            {"email": "a@x.org"},
        ),
        (
            "Student,ID,SIS User ID,Section\n,,,Manual Posting\n  Points Possible,,,\n"
            '"Pérez, Ana",5,,A\n"van Dijk, Bo",6,S6,A\n"van Dijk, Bo",6,S6,B\n'
            '"Student, Test",9,,A\nExported 3 May 2026',
            "utf-8",
            {"canvas_id": "5"},
        ),
        (
            'Identifier,"Full name",Status\n'
            '"Participant 41","Ana Pérez",\n"Participant 42","Bo van Dijk",',
            "utf-8",
            {"moodle_id": "41"},
        ),
        (
            "identifier,github_username,github_id,name\n"
            "a@x.org,ana-p,1,Ana Pérez\nb@x.org,,,Bo van Dijk",
            "utf-8",
            {"email": "a@x.org", "github_login": "ana-p"},
        ),
        (
            "ID,Vollständiger Name,Feedback als Kommentar\n"
            'Teilnehmer/in41,Ana Pérez,"Gut,\naber ""langsam"""\nTeilnehmer/in42,Bo van Dijk,',
            "utf-8-sig",
            {"moodle_id": "41"},
        ),
        (
            "Name,SID,Role\nAna Pérez,1,Student\nCy,,TA\nDee,,Instructor\nBo van Dijk,2,Student",
            "utf-8",
            {"student_id": "1"},
        ),
        (
            "OrgDefinedId,Last Name,First Name\n#007,Pérez,Ana\n#8,van Dijk,Bo",
            "utf-8",
            {"student_id": "007"},
        ),
        (
            "Voornaam;Achternaam;Studentnummer;Post\nAna;Pérez;1;a@x.org\nBo;van Dijk;2;b@x.org",
            "cp1252",
            {"student_id": "1", "email": "a@x.org"},
        ),
    ],
)
def test_lists_that_are_read(league, text, encoding, ids):
    rows = imported(league, text, encoding)
    assert [row.name for row in rows] == [ANA, BO]
    known = list(vars(rows[0]).items())[8:-1]
    assert {kind: value for kind, value in known if value} == ids
    assert [row.change for row in imported(league, text, encoding)] == ["unchanged"] * 2


@pytest.mark.parametrize(
    ("text", "reason", "options"),
    [
        (
            "Name,Student\nx,Ana Pérez",
            r"Name \(column 1\) and Student .* `name=",
            {"name": "student"},
        ),
        ("Name,SID,ID number\nAna Pérez,1,2", "could each be the id", {"id": "3"}),
        ("Etunimi;Sukunimi\nAna;Pérez", "no column is clearly", {"name": "Etunimi+Sukunimi"}),
        ("1;Ana Pérez", "no known header", {"name": "2", "id": "1"}),
        ("Name,ID\nPérez, Ana,1", "line 2: its cells do not fit", None),
        ('Name,ID\n"Ana,1\nBo,2', "close any that are open", None),
        ('Name,ID,Note\nAna,1,"a\nBo,2,b', "close any that are open", None),
        ("Name\nAna Pérez".encode("utf-16-le"), "name its encoding", {"encoding": "utf-16-le"}),
        ("Name,ID\nAna,1\nBo,1", "lines 2 and 3: Ana and Bo share an id", None),
        ("Name\nAna\nana", "no id or address to tell them apart", None),
        ("Name,ID\nAna,1.23E+11", "rounded", None),
        ("Name,ID\nAna,1\n,2", "line 3: it has an id but no name", None),
        ("Name,ID\n", "lists nobody", None),
        ("", "empty", None),
        (b"PK\x03\x04", "Save the class list as CSV", None),
    ],
)
def test_lists_that_are_refused_and_the_options_that_settle_them(league, text, reason, options):
    with pytest.raises(ArenaError, match=reason):
        imported(league, text)
    assert league.entrants().entrants == []
    if options:
        assert [row.name for row in imported(league, text, **options)] == [ANA]


def test_importing_again_updates_and_never_merges_namesakes(league):
    league.add_entrants("Pérez Ana", "Cy")
    league.disqualify("cy")
    first = imported(league, f"Name,ID,Team\n{ANA},1,Reds\nWei Li,2,Reds\nWei Li,3,\nCy,4,")
    again = imported(league, "Name,ID\nWei Li,3\nAna Ruiz,1\nWei Li,5\nCy,4")
    assert [(row.name, row.student_id, row.team, row.change) for row in again] == [
        ("Wei Li", "3", None, "unchanged"),
        ("Ana Ruiz", "1", "Reds", "updated"),
        ("Wei Li", "5", None, "added"),
        ("Cy", "4", None, "unchanged"),
        ("Wei Li", "2", "Reds", "not listed"),
    ]
    assert (again[1].alias, again[3].status) == (first[0].alias, "disqualified")
    before = league.entrants()
    with pytest.raises(ArenaError, match=r"line 3: Wei Li could be .* Nothing was imported"):
        imported(league, "Name\nDee\nWei Li")
    with pytest.raises(ArenaError, match="Say which by the alias"):
        league.disqualify("Cy", "Wei Li")
    assert league.entrants() == before


@pytest.mark.parametrize(
    ("encoding", "names"),
    [
        ("cp1252", ["José Núñez Ibáñez", "Søren Kjærgaard", "Zoë Müller", "Wei Zhang"]),
        ("cp1250", ["Łukasz Wójcik", "Jiří Dvořák", "Małgorzata Dąbrowska"]),
        ("cp1254", ["Ayşe Yılmaz", "İbrahim Doğan", "Çağla Şahin"]),
        ("cp1251", ["Иван Петров", "Ольга Смирнова"]),
    ],
)
def test_excels_own_encodings(league, encoding, names):
    assert [row.name for row in imported(league, "\r\n".join(["Name", *names]), encoding)] == names


@pytest.mark.parametrize("column", ["Opiskelija\n40011\n40012", "Leerlingnr\n7\n8"])
def test_an_id_column_that_is_not_understood_is_reported_and_kept(league, caplog, column):
    heading, first, second = column.split()
    text = f"Name,{heading},Points\n{ANA},{first},10\n{BO},{second},12"
    imported(league, text)
    [note] = caplog.messages
    assert heading in note and "`id='2'`" in note
    with league._open() as opened:
        assert opened.register().find(ANA).columns == {"Name": ANA, heading: first}
    assert imported(league, text, id="2")[0].student_id == first
    assert len(caplog.messages) == 1


@pytest.mark.parametrize(
    ("later", "is_refused"),
    [
        ("1,Aaron Abel\n2,Ann Lee\n3,Søren Kjærgaard", True),
        ("1,Ann Abel\n3,Ann Lee", True),
        ("1,Dee Soto", True),
        ("1,Ann Soto\n2,Sřren Kjćrgaard", False),
    ],
)
def test_an_id_is_not_given_to_someone_else(league, later, is_refused):
    imported(league, "ID,Name\n1,Ann Lee\n2,Søren Kjærgaard")
    before = league.entrants()
    if not is_refused:
        assert {row.change for row in imported(league, f"ID,Name\n{later}")} == {"updated"}
        return
    with pytest.raises(ArenaError, match="line 2: it gives Ann Lee's id, 1, to"):
        imported(league, f"ID,Name\n{later}")
    assert league.entrants() == before
    again = imported(league, f"ID,Name\n{later}", id="")
    assert [row.student_id for row in again if row.name == "Ann Lee"] == ["1"]


def test_a_dry_run_shows_old_and_new_values(league, tmp_path):
    imported(league, f"Name,ID,Team\n{ANA},1,Reds\n{BO},2,Reds")
    before = league.entrants()
    later = f"Name,ID,Email,Team\nAna Ruiz,1,a@x.org,\n{BO},2,,Reds\nCy,3,,Blues"
    rehearsed = imported(league, later, dry_run=True)
    assert [row.was for row in rehearsed] == [{"name": ANA, "email": None, "team": "Reds"}, {}, {}]
    shown = conquian("entrants", "import", "list.csv", "--dry-run", cwd=tmp_path).stdout
    assert f"{ANA} → Ana Ruiz" in shown and "nothing has changed" in shown
    assert league.entrants() == before
    assert imported(league, later) == rehearsed


def test_ids_that_a_spreadsheet_has_made_numbers_of_are_the_same_ids(league):
    imported(league, "Name,ID\nAna,007100\nBo,8000\nCy,9000")
    again = imported(league, 'Name,ID\nAna,7100\nBo,"8,000"\nCy,9000.0')
    assert [(row.student_id, row.change != "added") for row in again] == [
        (id, True) for id in ("007100", "8000", "9000")
    ]


def test_the_commands(league, tmp_path):
    def run(*arguments, **options):
        return conquian("entrants", *arguments, cwd=tmp_path, **options)

    run("add", ANA, BO, "=1+1")
    assert "an entrant already" in run("add", "ana pérez", status=1).stderr
    run("rename", "ana perez", "Ana Ruiz")
    run("edit", "Ana Ruiz", "--alias", "Ace", "--email", "a@x.org")
    for alias in ("ace", "greedy"):
        assert "Choose another" in run("edit", BO, "--alias", alias, status=1).stderr
    run("team", "Reds", "ace", BO)
    run("--league", "league", "leave", BO)
    run("disqualify", "Reds")
    listed = as_json("entrants", cwd=tmp_path)
    assert listed == league.entrants().to_dict()
    assert [
        (row["name"], row["team"], row["status"], row["bot"]) for row in listed["entrants"]
    ] == [
        ("=1+1", None, "missing", None),
        ("Ana Ruiz", "Reds", "disqualified", None),
        (BO, None, "missing", None),
    ]
    assert "\n'=1+1," in run("--format", "csv").stdout
    conquian("reinstate", "Reds", cwd=tmp_path)
    run("remove", BO)
    assert "disqualified" not in run().stdout and BO not in run().stdout
    assert "no league at" in run("--league", "other", "add", "Cy", status=1).stderr
