"""What collecting and submitting may and may not change."""

import csv
import io
from pathlib import Path

import pytest

from command import conquian
from conquian_arena import ArenaError, League, Refused
from conquian_arena.course.resent_files import restore_names
from conquian_arena.intake.contents import File
from conquian_arena.league.folder import LeagueFolder
from downloads import BOT, as_zip, saved, write_files

EDITED = f"{BOT}# edited\n"


@pytest.fixture
def league(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return League.create("league", deals=1)


def collect(league, files, **options):
    rows = league.collect(saved(Path("week.zip"), files), **options).entrants
    return {row.name: row for row in rows}


def statuses(league):
    return {row.name: (row.status, row.version) for row in league.entrants().entrants}


def test_a_dry_run_says_what_will_happen_and_one_bad_hand_in_stops_no_other(league):
    Path("league/league.toml").write_text('max_bytes = "2 kB"')
    files = {
        "ruizana_1_7_bot.zip": as_zip({"x/bot.py": BOT, "x/weights": "0" * 1500}),
        "dijkbo_LATE_2_8_bot-1.zip": as_zip({"bot.py": BOT, "weights": "0" * 1500}),
        "foxcy_3_9_bot.py": BOT + "#" * 2000,
        "hartdee_4_10_bot.zip": b"PK damaged",
        "sotoeve_5_link.html": "",
    }
    saved(Path("week.zip"), files)
    before = {path: path.is_file() and path.read_bytes() for path in Path("league").rglob("*")}
    rehearsed = league.collect("week.zip", dry_run=True)
    assert {p: p.is_file() and p.read_bytes() for p in Path("league").rglob("*")} == before

    done = conquian("collect", "week.zip", "--format", "csv", cwd=".", status=1)
    rows = list(csv.DictReader(io.StringIO(done.stdout)))
    assert rows == [
        {k: str(v) if v is not None else "" for k, v in r.items()} for r in rehearsed.rows()
    ]
    assert [row["status"] for row in rows] == ["late", "refused", "refused", "new", "refused"]
    for row, reason in zip(rows, ["", "limit of 2 kB", "damaged", "", "only text or a link"]):
        assert reason in row["notes"]
    again = conquian("collect", "week.zip", cwd=".", status=1)
    assert "unchanged  dijkbo v1 late" in again.stdout and "2 unchanged, 3 refused" in again.stderr


def test_no_hand_in_undoes_a_sanction(league):
    names = ("retired", "suspended", "barred")
    collect(league, {f"{name}/bot.py": BOT for name in names})
    league.retire("retired")
    league.disqualify("barred")
    with LeagueFolder(league.folder) as opened:
        opened.store.bots.suspend(opened.current("suspended"), "It crashed.")
    collect(league, {"retired/bot.py": EDITED, "suspended/bot.py": BOT, "barred/bot.py": EDITED})
    Path("sent.py").write_text(BOT)
    for name in names[:2]:
        assert "reinstate" in str(league.submit("sent.py", name=name).entries[0].notes)
    with pytest.raises(Refused, match="disqualified"):
        league.submit("sent.py", name="barred")
    assert statuses(league) == {
        "retired": ("retired", 1),
        "suspended": ("suspended", 1),
        "barred": ("disqualified", 1),
    }
    assert all(league.reinstate(*names).values())
    assert {status for status, _ in statuses(league).values()} == {"playing"}


def test_a_team_has_one_bot_whoever_hands_in(league):
    collect(league, {"ana/bot.py": BOT, "bo/bot.py": BOT})
    league.join_team("Reds", "ana", "bo")
    assert len(league.table().bots) == 2  # until the team has its own
    both = {"ana/bot.py": BOT, "bo/bot.py": EDITED}
    assert "`skip=[NAME]`" in collect(league, both)["Reds"].notes[0]
    assert collect(league, both, skip=["ana"])["Reds"].version == 1
    assert collect(league, both | {"ana/bot.py": EDITED})["Reds"].status == "unchanged"
    assert [row.name for row in league.table(real_names=True).bots] == ["Reds"]
    league.disqualify("bo")
    assert collect(league, {"bo/bot.py": BOT})["bo"].status == "refused"
    league.leave_team("ana")
    assert [row.name for row in league.table(real_names=True).bots] == ["ana", "Reds"]


def test_a_submission_cannot_choose_which_bot_it_replaces(league):
    def named(name):
        return {"bot.py": EDITED, "bot.toml": f'name = "{name}"'}

    def submit(week, **hand_ins):
        folders = [write_files(Path(week, name), files) for name, files in hand_ins.items()]
        try:
            entries = league.submit(*folders, update=True).entries
        except Refused as refused:
            entries = refused.result.entries
        return [entry.version for entry in entries]

    plain = {"bot.py": BOT}
    assert submit("1", al=named("bo"), bo=plain, cy=named("Ace"), di=named("counter")) == [
        None,
        1,
        1,
        None,
    ]
    league.submit("greedy")
    league.retire("bo")
    week = {"al": named("Ace"), "bo": {"bot.py": EDITED}, "cy": named("Ace") | plain}
    assert submit("2", **week, di=named("greedy"), greedy=plain) == [None, 2, 2, None, None]
    assert "bo" not in {row.name for row in league.table().bots}

    # The bot that came from this very folder gets its owner, its alias and no second version.
    rows = league.collect("2", skip=["al", "di", "greedy", "bo"]).entrants
    assert [(row.name, row.status, row.version) for row in rows] == [("cy", "unchanged", 2)]
    assert submit("3", x=named(rows[0].alias), y=named("Ace"), cy=plain) == [None] * 3
    with pytest.raises(ArenaError, match="conquian collect"):
        league.submit("Al_1_assignsubmission_file", "Bo_2_assignsubmission_file")


@pytest.mark.parametrize(
    ("given", "restored"),
    [
        ("bot-1.py helpers-2-1.py weights (3).npy", "bot.py helpers.py weights.npy"),
        ("bot-1.tar.gz b.tar-1.gz bot-2.toml", "bot.tar.gz b.tar.gz bot.toml"),
        ("bot.py net-7-1.npy", "bot.py net-7.npy"),
        ("bot.py layer-1.npy layer-2.npy a/b-1.py", "bot.py layer-1.npy layer-2.npy a/b-1.py"),
    ],
)
def test_files_get_their_names_back(given, restored):
    names = [name.replace("_", " ") for name in given.replace(" (", "_(").split()]
    files = dict.fromkeys(names, File.of(b"load('net-7.npy')"))
    assert list(restore_names(files, [], numbered=True)) == restored.split()
