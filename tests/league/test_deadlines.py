from datetime import UTC, datetime

import pytest

from command import conquian, write_bot
from conquian_arena import ArenaError, Refused
from conquian_arena.records.moments import format_moment, parse_moment
from hosted_leagues import add_settings

PAST = 'deadline = "2020-03-04 17:00 Europe/Madrid"'


@pytest.mark.parametrize(
    "written",
    ["2027-03-04 17:00 Europe/Madrid", "2027-03-04T16:00Z", " 2027-03-04 17:00:00 +01:00"],
)
def test_a_moment_is_read_as_people_write_it(written):
    assert parse_moment(written) == datetime(2027, 3, 4, 16, tzinfo=UTC)


@pytest.mark.parametrize(
    ("written", "reason"),
    [
        ("03/04/2027 17:00", "the day or the month first"),
        ("2027-03-04", "the start or the end of that day"),
        ("2027-10-31 02:30 Europe/Madrid", "twice or never"),
        ("2027-03-04 17:00 CST", "several things"),
        ("2027-03-04 5:00 pm", "24-hour"),
        ("2027-02-30 17:00", "not on the calendar"),
        ("2027-03-04 17:00 Europe/Atlantis", "no time zone"),
        ("next Friday", "not a date"),
    ],
)
def test_an_ambiguous_moment_is_refused_with_the_reason(written, reason):
    with pytest.raises(ValueError, match=reason):
        parse_moment(written)


def test_a_moment_shows_its_zone():
    madrid = parse_moment("2027-03-04 17:00 Europe/Madrid")
    assert format_moment(madrid) == "2027-03-04 17:00 CET (UTC+01:00)"
    assert format_moment(madrid.astimezone(UTC)) == "2027-03-04 16:00 UTC"


def test_a_late_entry_is_refused_unless_it_has_an_extension(empty, tmp_path):
    bot = write_bot(tmp_path / "bot.py")
    empty.add_entrants("Ann Lee", "Bo Wu")
    with pytest.raises(ArenaError, match="no deadline"):
        empty.extend("Ann Lee", "2999-01-01 00:00")
    add_settings(empty, PAST)
    with pytest.raises(Refused, match="the deadline was 2020-03-04 17:00 CET"):
        empty.submit(bot)
    empty.submit("greedy")
    conquian("entrants", "extend", "Ann Lee", "2999-01-01 00:00", cwd=tmp_path)
    for name in ("Ann Lee", "Bo Wu"):
        write_bot(tmp_path / "class" / name / "bot.py")
    empty.collect(tmp_path / "class", late=True)
    assert [row.bot is not None for row in empty.entrants().entrants] == [True, False]


def test_a_late_entry_can_be_marked_instead(empty, tmp_path):
    empty.add_entrants("Ann Lee")
    add_settings(empty, PAST, 'late = "mark"')
    [entry] = empty.submit(write_bot(tmp_path / "bot.py"), name="Ann Lee").entries
    assert entry.notes[0].startswith("It is late")
    assert empty.entrants().entrants[0].late


def test_a_new_season_keeps_settings_entrants_and_current_bots(played, tmp_path):
    played.add_entrants("Ann Lee", "Bo Wu")
    played.submit(write_bot(tmp_path / "ann.py", top="X = 1"), name="Ann Lee")
    played.disqualify("Bo Wu")
    played.retire("passer")
    add_settings(played, PAST, 'title = "Spring cup"')
    new = played.season(tmp_path / "next")
    assert new.entrants().to_dict() == played.entrants().to_dict()
    names = {row.name for row in played.bots().bots} - {"passer"}
    assert {row.name for row in new.bots().bots} == names
    assert (new.deals, list(new.export()), new.verify().problems) == (20, [], [])
    assert (new.folder / "secret").read_text() != (played.folder / "secret").read_text()
    new.submit(write_bot(tmp_path / "on_time.py"))
    new.site(tmp_path / "site")
    assert "Spring cup" in (tmp_path / "site/index.html").read_text()
    with pytest.raises(ArenaError, match="a league already"):
        played.season(new.folder)
    (tmp_path / "download").mkdir()
    write_bot(tmp_path / "download" / "Ann Lee.py", top="X = 2")
    assert new.collect(tmp_path / "download").assignment == "1"
