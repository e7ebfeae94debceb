"""After an erasure, no file of the league holds a byte that names the person."""

import sqlite3
import subprocess
from contextlib import closing

import pytest

from command import conquian
from conquian_arena import ArenaError, League
from downloads import HandIn, Student, class_list, download, saved
from hosted_leagues import Visitor, bot, hosting

ZELDA = Student(31, "Zelda", "Quixwood")
ANA, BO, CY = Student(1, "Ana", "Ruiz"), Student(2, "Bo", "Dijk"), Student(3, "Cy", "Fox")
MARKS = ("zelda", "quixwood", ZELDA.email, f'"{ZELDA.sid}"', ZELDA.login)
TALKATIVE = bot('print("by Zelda")')


def traces(folder, marks=MARKS):
    """Return the files that hold a mark in their path or their bytes."""
    found = set()
    for path in filter(lambda path: path.is_file(), folder.rglob("*")):
        name = str(path.relative_to(folder))
        # Closing a database's file would free the locks of this process's open connections.
        data = (name.encode() + subprocess.check_output(["cat", path])).lower()
        found |= {name for mark in marks if mark.encode() in data}
    return found


def enrolled(tmp_path, *people, submitted=()):
    league = League.create(tmp_path / "league", deals=4)
    for path in submitted:
        league.submit(path)
    (tmp_path / "list.csv").write_bytes(class_list("gradescope", people))
    league.import_entrants(tmp_path / "list.csv")
    return league


def collect(league, layout, week, *hand_ins, **options):
    path = saved(league.folder.parent / f"{layout}{week}.zip", download(layout, week, hand_ins))
    return league.collect(path, **options)


def results(league):
    return [(game["id"], game["winner"]) for game in league.games().rows()]


def ratings(league):
    return [(row["rank"], row["games"], row["mu"]) for row in league.table().rows()]


@pytest.mark.slow
def test_nothing_is_left_after_a_course_a_host_and_a_final(tmp_path):
    others = [HandIn(each, {"bot.py": bot(f"{each.number}")}) for each in (ANA, BO)]
    source = saved(tmp_path / "early", {"zelda_bot.py": bot("'Zelda'")}) / "zelda_bot.py"
    league = enrolled(tmp_path, ZELDA, ANA, BO, submitted=[source])
    league.edit_entrant(ZELDA.name, bot="zelda_bot", alias="Zelda the Great")
    collect(league, "moodle", 1, HandIn(ZELDA, {"zelda.py": "Zelda Quixwood"}), *others)
    collect(league, "blackboard", 2, HandIn(ZELDA, {"zelda.py": TALKATIVE}), *others)
    league.grades(against=["greedy"], deals=4, jobs=1)
    league.run(jobs=1)
    [invitation] = league.invite(ZELDA.name).invitations
    with hosting(league) as address, Visitor(address, invitation.token) as zelda:
        assert zelda.enter(b"import zelda", "quixwood.py")["status"] == "refused"
        assert zelda.enter(bot("print('Zelda')"), "quixwood.py")["status"] == "accepted"
    league.run(jobs=1)
    league.final(ZELDA.name, ANA.name, BO.name, games=24, jobs=1)
    conquian("review", league.games(bot=ZELDA.name).games[0].id, cwd=tmp_path)
    league.retire(ZELDA.name)
    table, games = ratings(league), results(league)
    assert len(traces(league.folder)) >= 5

    # An open reader keeps the write-ahead log from being deleted.
    with closing(sqlite3.connect(league.folder / "league.db")) as reader:
        reader.execute("SELECT * FROM bots").fetchall()
        conquian("entrants", "remove", ZELDA.email, "--erase", cwd=tmp_path)
        assert (league.folder / "league.db-wal").exists()
        assert traces(league.folder) == set()

    assert league.verify().problems == []
    assert results(league) == games
    assert ratings(league) == table
    for command in (["run"], ["export"], ["bots"]):
        assert "zelda" not in conquian(*command, cwd=tmp_path).stdout.lower()


@pytest.mark.slow
def test_forfeits_and_a_suspension_lose_their_words(tmp_path):
    league, switch = enrolled(tmp_path, ZELDA, ANA), tmp_path / "fail"
    failing = bot(f"assert not __import__('os').path.exists({str(switch)!r}), 'Zelda'")
    sent = HandIn(ZELDA, {"bot.py": failing}), HandIn(ANA, {"bot.py": bot()})
    collect(league, "canvas", 1, *sent, sandbox="none")
    switch.touch()
    league.run(jobs=1, sandbox="none")
    with league._open() as opened:
        opened.store.bots.suspend(opened.current(ZELDA.name), "It crashed, saying Zelda.")
    forfeits = len(league.games(forfeit=True).games)
    league.remove_entrants(ZELDA.name, erase=True)
    assert traces(league.folder) == set()
    assert len(league.games(forfeit=True).games) == forfeits > 0
    assert league.verify().problems == []
    league.site(tmp_path / "out")


@pytest.mark.slow
def test_a_wrong_match_leaves_nothing_behind(tmp_path):
    league = enrolled(tmp_path, ZELDA, ANA)
    sent = HandIn(ZELDA, {"bot.py": bot("'by Zelda'")})
    label = f"{ZELDA.name}_1000"
    for owner in (ANA, ZELDA):
        collect(league, "moodle", 1, sent, match={label: owner.name}, sandbox="none")
    league.remove_entrants(ZELDA.name)
    assert league.remove_entrants(ZELDA.sid, erase=True) == [ZELDA.name]
    assert traces(league.folder) == set()
    assert league.verify().problems == []
    with pytest.raises(ArenaError):
        league.reinstate(ZELDA.name)
    league.undo()
    assert [row.version for row in league.entrants().entrants] == [None]
    for _ in range(2):
        league.undo()
    assert traces(league.folder) == set()


def test_a_teams_bot_stays_until_its_last_member_is_erased(tmp_path):
    league = enrolled(tmp_path, ZELDA, ANA, CY)
    together = HandIn(ZELDA, {"bot.py": bot("'teamwork'")}, (ANA,))
    collect(league, "gradescope", 1, together, sandbox="none")
    league.remove_entrants(ZELDA.name)
    assert traces(league.season(tmp_path / "next").folder) == set()
    league.remove_entrants(ZELDA.name, erase=True)
    assert traces(league.folder) == set()
    assert [(row.team, row.status) for row in league.entrants().entrants] == [
        (ANA.name, "playing"),
        (None, "missing"),
    ]
    league.remove_entrants(ANA.email, erase=True)
    assert traces(league.folder, ["teamwork", "ruiz"]) == set()
    assert league.verify().problems == []


def test_an_empty_address_clears_it(tmp_path):
    league = enrolled(tmp_path, ANA, BO)
    for person in (ANA, BO):
        [row] = league.edit_entrant(person.name, email="").entrants
        assert (row.email, row.student_id) == (None, person.sid)
    assert traces(league.season(tmp_path / "next").folder, ["@example"]) == set()
