"""Which assignment a hand-in is for, its deadline, and taking things back."""

from pathlib import Path

import pytest

from command import as_json, conquian
from conquian_arena import ArenaError, League, Refused
from conquian_arena.errors import Refusal
from conquian_arena.league.admission import Admission
from conquian_arena.league.assignments import find_assignment
from conquian_arena.league.folder import LeagueFolder
from conquian_arena.league.outcomes import outcomes
from downloads import BOT, HandIn, class_list, download, saved, students, write_files
from hosted_leagues import add_settings
from uploading import choose_version, upload

ANA, BO, CY, DEE = PEOPLE = students(4)
FILES, EDITED = {"bot.py": BOT}, {"bot.py": f"{BOT}# edited\n"}
PAST = "2020-03-04 17:00Z"


@pytest.fixture
def league(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(Admission, "try_out", lambda *args, **options: [])
    league = League.create("league", deals=1)
    Path("class.csv").write_bytes(class_list("gradescope", PEOPLE))
    league.import_entrants("class.csv")
    return league


def collect(league, layout, week, hand_ins, **options):
    hand_ins = [each if isinstance(each, HandIn) else HandIn(each, FILES) for each in hand_ins]
    return league.collect(saved(Path("week.zip"), download(layout, week, hand_ins)), **options)


def standing(league, assignment=None):
    """Each person's version, or else their status."""
    with LeagueFolder(league.folder) as opened:
        found = {o.person.name: o for o in outcomes(opened, find_assignment(opened, assignment))}
    return [
        found[p.name].bot.version if found[p.name].bot else found[p.name].status for p in PEOPLE
    ]


@pytest.mark.parametrize("layout", ["canvas", "moodle", "folders"])
def test_a_week_with_the_same_files_but_one_is_the_next_assignment(league, layout):
    collect(league, layout, 1, PEOPLE)
    assert collect(league, layout, 2, PEOPLE[:3]).assignment == "2"
    assert standing(league) == [1, 1, 1, "missing"]
    assert collect(league, layout, 1, PEOPLE).assignment == "1"
    assert standing(league) == [1, 1, 1, "missing"]


def test_a_sites_download_with_one_more_and_one_newer_adds_to_its_own(league):
    collect(league, "canvas", 1, [ANA, BO, CY, HandIn(DEE, {"bot.py": ""})])
    report = collect(league, "canvas", 1, [ANA, BO, CY, HandIn(DEE, EDITED, late=True)])
    assert (report.assignment, report.entrants[0].status) == ("1", "late")


def test_a_few_senders_could_be_either(league):
    collect(league, "moodle", 1, PEOPLE)
    with pytest.raises(ArenaError, match=r"only 1 of the 4 .* `assignment='1'`"):
        collect(league, "moodle", 2, [HandIn(ANA, EDITED)])
    assert collect(league, "moodle", 2, [HandIn(ANA, EDITED)], assignment="Two").new_assignment
    assert (standing(league, "1"), standing(league, "two")) == ([1] * 4, [2, *["missing"] * 3])


def test_a_download_could_be_for_any_of_the_assignments_that_wait(league):
    league.add_assignment("One")
    league.add_assignment("Two")
    with pytest.raises(ArenaError, match="Neither assignment One nor Two"):
        collect(league, "moodle", 1, PEOPLE)
    collect(league, "moodle", 1, PEOPLE, assignment="One")
    assert collect(league, "moodle", 2, PEOPLE).assignment == "Two"


def test_a_corrected_match_names_the_other_weeks_that_it_may_have_spoilt(league):
    write_files(Path("one"), {"nick/bot.py": BOT})
    write_files(Path("two"), {"nick/bot.py": EDITED["bot.py"]})
    league.collect("one", match={"nick": ANA.name})
    league.collect("two")
    rows = league.collect("two", match={"nick": BO.name}).entrants
    [note] = [note for row in rows for note in row.notes if ANA.name in note]
    assert "in assignment 1 too" in note
    league.collect("one", match={"nick": BO.name})
    assert (standing(league, "1")[:2], standing(league)[:2]) == (["missing", 2], ["missing", 1])


def test_undo_after_last_weeks_download_leaves_this_week_alone(league):
    for week in (1, 2, 1):
        collect(league, "moodle", week, PEOPLE)
    assert league.undo().assignment == "1"
    assert [each.handed_in for each in league.assignments().assignments] == [4, 4]
    collect(league, "moodle", 2, PEOPLE)  # it only repeats the one before
    assert league.undo().assignment_removed


def test_a_refusal_for_lateness_is_lifted_by_an_extension_for_that_assignment_only(league):
    league.add_assignment("one", deadline=PAST)
    collect(league, "gradescope", 1, [ANA, BO])
    assert standing(league)[:2] == ["refused", "refused"] and league.table().bots == []
    league.site("site")
    league.extend(ANA.name, "2999-01-01 12:00")
    assert standing(league)[:2] == [1, "refused"] and len(league.table().bots) == 1
    league.add_assignment("two", deadline=PAST)
    assert upload(league, ANA.name, BOT + "# two").status == "refused"
    league.edit_assignment("one", deadline="2998-01-01 12:00")
    assert (standing(league, "one")[:2], standing(league)[:2]) == ([1, 1], ["refused", "missing"])
    assert league.verify().problems == []


def test_next_weeks_deadline_in_the_settings_leaves_this_week_alone(league):
    add_settings(league, f'deadline = "{PAST}"')
    collect(league, "gradescope", 1, PEOPLE)
    Path("league/league.toml").write_text('deadline = "2999-01-01 12:00"')
    collect(league, "gradescope", 2, PEOPLE)
    assert (standing(league, "1"), standing(league, "2")) == (["refused"] * 4, [1] * 4)


def test_a_repair_is_as_late_as_what_it_mends(league):
    add_settings(league, f'deadline = "{PAST}"')
    broken = {"bot.py": ""}
    collect(league, "canvas", 1, [HandIn(ANA, broken), HandIn(BO, broken, late=True)])
    Path("mended.py").write_text(BOT)
    league.submit("mended.py", name=ANA.name)
    for person in (BO, CY):
        with pytest.raises(Refused, match="it is late"):
            league.submit("mended.py", name=person.name)
    assert standing(league) == [1, "refused", "refused", "missing"]


def test_a_repair_of_on_time_files_is_on_time_though_their_author_went_back_to_them_late(league):
    add_settings(league, 'late = "mark"')
    league.add_assignment("one", deadline="2999-01-01 12:00")
    upload(league, ANA.name, BOT)
    upload(league, ANA.name, BOT + "# two")
    league.edit_assignment("one", deadline=PAST)
    choose_version(league, ANA.name, 1)
    Path("mended.py").write_text(BOT + "# mended")
    league.submit("mended.py", name=ANA.name)
    [ana] = [row for row in league.entrants().entrants if row.name == ANA.name]
    assert (ana.version, ana.late) == (4, False)


def test_the_site_and_the_kit_give_the_deadline_of_the_latest_assignment(league):
    add_settings(league, f'deadline = "{PAST}"')
    league.add_assignment("one", deadline="2999-06-15 12:00")
    league.submit("greedy")
    league.site("site")
    league.kit("kit")
    for page in ("site/index.html", "site/kit/index.html", "kit/index.html", "kit/league.toml"):
        text = Path(page).read_text("utf-8")
        assert "2999" in text and "2020" not in text


def test_nobody_can_go_back_to_a_hand_in_that_proved_to_be_anothers(league):
    saved(Path("week.zip"), {"Nick/bot.py": BOT})
    league.collect("week.zip", match={"Nick": ANA.name})
    league.collect("week.zip", match={"Nick": BO.name})
    with pytest.raises(Refusal, match="no version 1"):
        choose_version(league, ANA.name, 1)
    assert [row.name for row in league.table(real_names=True).bots] == [BO.name]


def test_going_back_makes_a_new_version_of_the_same_files(league):
    upload(league, ANA.name, BOT)
    upload(league, ANA.name, EDITED["bot.py"])
    choose_version(league, ANA.name, 1)
    with LeagueFolder(league.folder) as opened:
        first, _, third = opened.versions(ANA.name)
    assert (third.current, third.program, third.source) == (True, first.program, first.source)


def test_partners_on_gradescope_may_change_each_week(league):
    collect(league, "gradescope", 1, [HandIn(ANA, FILES, (BO,)), HandIn(CY, FILES, (DEE,))])
    report = collect(league, "gradescope", 2, [HandIn(ANA, EDITED, (CY,)), BO])
    assert sorted(row.status for row in report.entrants) == ["missing", "new", "new"]
    assert (standing(league, "1"), standing(league)) == ([1] * 4, [1, 1, 1, "missing"])


def test_teams_stay_as_they_were_until_asked(league):
    collect(league, "moodle", 1, [ANA, CY])
    league.join_team("Reds", ANA.name, BO.name)
    notes = [note for row in collect(league, "moodle", 1, [ANA, CY]).entrants for note in row.notes]
    assert "`regroup=True`" in notes[-1] and standing(league) == [1, "missing", 1, "missing"]
    collect(league, "moodle", 1, [ANA, CY], regroup=True)
    assert standing(league) == [1, 1, 1, "missing"]
    league.undo()
    assert standing(league) == [1, "missing", 1, "missing"]


def test_undo_goes_back_a_step_at_a_time_and_keeps_later_edits(league):
    Path("class.csv").write_text(f"Name,SID,Team\n{ANA.name},{ANA.sid},Reds\nNew Comer,5,Reds")
    league.import_entrants("class.csv")
    collect(league, "moodle", 1, PEOPLE)
    league.edit_entrant(ANA.name, alias="Heron")
    assert league.undo().command == "collect" and league.assignments().assignments == []
    assert league.undo().entrants_removed == 2
    rows = league.entrants().entrants
    assert {(row.team, row.status) for row in rows} == {(None, "missing")} and len(rows) == 4
    assert "Heron" in {row.alias for row in rows} and league.table().bots == []
    league.undo()
    with pytest.raises(ArenaError, match="to take back"):
        league.undo()
    assert len(collect(league, "moodle", 1, PEOPLE).entrants) == len(league.table().bots) == 4


def test_reinstate_undoes_remove(league):
    league.join_team("Reds", ANA.name, BO.name)
    collect(league, "moodle", 1, [ANA, CY])
    before = league.entrants().to_dict(), league.table().to_dict()
    for names in (["Reds"], [CY.name], [ANA.name, BO.name, "Reds"]):
        league.remove_entrants(*names)
        assert len(league.table().bots) == 1
        assert all(league.reinstate(*names).values())
        assert (league.entrants().to_dict(), league.table().to_dict()) == before


def test_the_commands(league):
    conquian("assignments", "add", "Week 1", "--deadline", "2999-01-01 12:00Z", cwd=".")
    saved(
        Path("week.zip"),
        {f"{ANA.name}/{name}.py": BOT for name in "ab"} | {f"{BO.name}/bot.py": BOT},
    )
    assert "collect --entry" in conquian("collect", "week.zip", cwd=".", status=1).stdout
    done = conquian("collect", "week.zip", "--entry", f"{ANA.name}=b.py", cwd=".")
    assert "is for assignment Week 1" in done.stderr
    assert as_json("assignments", cwd=".") == {
        "assignments": [{"name": "Week 1", "deadline": "2999-01-01T12:00:00+00:00", "handed_in": 2}]
    }
    assert "Took back the collect" in conquian("undo", cwd=".").stdout
