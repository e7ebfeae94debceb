"""What the course sites' downloads really hold, and layouts that are nobody's."""

import logging
from datetime import UTC, datetime

import pytest

from conquian_arena import ArenaError, League
from conquian_arena.course.download import read_download
from conquian_arena.intake.submission import take
from conquian_arena.records.entrants import Entrant
from downloads import BOT, as_zip, saved


@pytest.fixture
def read(tmp_path):
    """Return the layout and the hand-ins of these files, each with its entry file."""

    def read(files, *known, layout=None):
        files = files if isinstance(files, dict) else dict.fromkeys(files, BOT)
        entrants = [Entrant(n, name, f"a{n}", ids=ids) for n, (name, ids) in enumerate(known)]
        with read_download(saved(tmp_path / "all.zip", files), layout, entrants) as download:
            assert download.strays == []
            limits = {"max_bytes": 10_000, "max_files": 10}
            return download.layout, [
                (each, take(each.files, tmp_path / "snapshots", **limits).program.entry)
                for each in download.hand_ins
            ]

    return read


def names(hand_ins):
    return [[sender.name for sender in hand_in.senders] for hand_in, _ in hand_ins]


def local(*parts):
    return datetime(*parts).astimezone()


def test_blackboard_names_people_on_receipts_and_keeps_each_attempt(read):
    files = {}
    for login, name, day in (("a_ruiz", "Ana Ruiz", 9), ("a_ruiz", "Ana Ruiz", 7), ("1234", "", 8)):
        attempt = f"HW_1_{login}_poging_2026-03-0{day}-12-00-11"
        files[f"{attempt}_my_bot.py"] = BOT
        if name:
            files[f"{attempt}.txt"] = f"Naam: {name} ({login})\r\nComments:\r\nName: Bo (1234)"
    layout, [(unnamed, _), (ana, entry)] = read(files)
    assert (layout, entry, unnamed.senders[0].name) == ("blackboard", "my_bot.py", "1234")
    assert ana.senders[0][1:3] == ("Ana Ruiz", {"login": "a_ruiz"})
    times = [each.time for each in (*ana.earlier, ana)]
    assert times == [local(2026, 3, 7, 12, 0, 11), local(2026, 3, 9, 12, 0, 11)]


@pytest.mark.parametrize("between", ["/", " - "])
def test_brightspace_orders_attempts_by_their_times(read, between):
    times = [
        "Sep 24, 2024 110 PM",
        "Sep 24, 2024 1205 AM",
        "Sep 9, 2024 1100 PM",
        "1 October 2024 2120",
    ]
    paths = [f"397060-25 - Ana Ruiz - {time}{between}bot.py" for time in times]
    paths.append(f"397061-25 - bdijk Bo Dijk - Sep 24, 2024 1200 PM{between}bot.py")
    layout, found = read([*paths, "index.html"], ("Bo Dijk", {"login": "bdijk"}))
    assert (layout, names(found)) == ("brightspace", [["Ana Ruiz"], ["Bo Dijk"]])
    [(ana, entry), (bo, _)] = found
    expected = [(9, 9, 23, 0), (9, 24, 0, 5), (9, 24, 13, 10), (10, 1, 21, 20), (9, 24, 12, 0)]
    assert [each.time for each in (*ana.earlier, ana, bo)] == [local(2024, *e) for e in expected]
    assert entry == "bot.py"


@pytest.mark.parametrize(
    "written",
    [
        "2026-03-07 12:00:11.000000000 Z",
        "2026-03-07 04:00:11.000000000 -08:00",
        "!ruby/object:ActiveSupport::TimeWithZone\n    utc: 2026-03-07 12:00:11.000000000 Z",
    ],
)
def test_gradescope_gives_the_time(read, written):
    index = f"submission_1:\n  :submitters:\n  - :name: Ana\n  :created_at: {written}\n"
    _, [(ana, _)] = read({"submission_1/bot.py": BOT, "submission_metadata.yml": index})
    assert ana.time == datetime(2026, 3, 7, 12, 0, 11, tzinfo=UTC)


def test_a_number_that_ends_a_canvas_groups_name_is_not_an_id(read, caplog):
    caplog.set_level(logging.INFO)
    files = [
        "group_1_311202_9100002_bot.py",
        "group_2_LATE_311203_9100003_bot.py",
        "reds_2026_311204_9100004_bot.py",
        "ruizana_311205_9100005_20260307_bot.py",
    ]
    _, found = read(files, ("Bo Dijk", {"canvas_id": "311204"}))
    assert [(*each.senders[0][1:3], entry) for each, entry in found] == [
        ("group_1", {"canvas_id": "311202"}, "bot.py"),
        ("group_2", {"canvas_id": "311203"}, "bot.py"),
        ("reds_2026", {"canvas_id": "311204"}, "bot.py"),
        ("ruizana", {"canvas_id": "311205"}, "20260307_bot.py"),
    ]
    assert "perhaps from groups: reds_2026." in caplog.text


def test_older_moodles_give_each_member_of_a_team_a_copy(read):
    def moodle(*labels):
        return {f"{label}_assignsubmission_file_/bot.py": BOT + extra for label, extra in labels}

    teams = moodle(
        ("Lab-1-Anne-Marie Roy_900", ""), ("Lab-1-Bo Dijk_901", ""), ("Lab-2-Cy Fox_902", "#")
    )
    found = read(teams, ("Cy Fox", {}))[1]
    assert names(found) == [["Anne-Marie Roy", "Bo Dijk"], ["Cy Fox"]]
    people = moodle(("Jean-Luc Roy_1", ""), ("Jean-Paul Fox_2", "#"))
    assert names(read(people)[1]) == [["Jean-Luc Roy"], ["Jean-Paul Fox"]]


def test_a_zip_in_a_zip_beside_a_report(read):
    packed = as_zip({"work/report.pdf": "", "work/bot.zip": as_zip({"mine/agent.py": BOT})})
    folder = "Ana_1_assignsubmission_file"
    _, [(_, entry)] = read({f"{folder}/all.zip": packed, f"{folder}/essay.pdf": ""})
    assert entry == "agent.py"


@pytest.mark.parametrize(
    "pattern",
    [
        "Ruiz, {0}({0}1)/Submission attachment(s)/bot.py",
        "Ruiz_{0}_{0}1_482{1}/bot.py",
        "{0}@example.edu_1_handin.py",
        "{0} Ruiz - bot.py",
        "{0}_2026_03_07_bot.py",
        "hw-{0}-2026-03-07/bot.py",
        "{0}_bot.py {0}_util.py",
    ],
)
def test_an_unknown_layout_is_refused_by_name(tmp_path, pattern):
    paths = [pattern.format(name, n) for n, name in enumerate(["ana", "bo"])]
    paths = " ".join(paths).split() if "util" in pattern else paths
    league = League.create(tmp_path / "league")
    download = saved(tmp_path / "all.zip", dict.fromkeys(paths, ""))
    with pytest.raises(ArenaError, match=r"layout that the arena does not know, .*ana"):
        league.collect(download, sandbox="none")
    assert league.entrants().entrants == []
    assert league.collect(download, layout="folders", sandbox="none").entrants
