"""A name means one person, and nothing private becomes public."""

from pathlib import Path

import pytest

from conquian_arena import ArenaError, League, Refused
from conquian_arena.league.entrant_names import passes_for
from conquian_arena.league.folder import LeagueFolder
from conquian_arena.server import invitations
from downloads import BOT, saved, write_files

MOODLE = "Ann Lee_1234_assignsubmission_file_"


@pytest.fixture
def league(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("sent.py").write_text(BOT)
    league = League.create("league", deals=1)
    league.add_entrants("Ann Lee", id="0412345", email="alee7@example.org")
    league.add_entrants("Bo Wu")
    return league


def column(league, field):
    return [getattr(row, field) for row in league.entrants().entrants]


@pytest.mark.parametrize("alias", ["0412345", "412345", "Ann Lee", "lee, ann", "alee7@example.org"])
def test_an_alias_may_be_anothers_private_name_and_then_means_neither(league, alias):
    league.edit_entrant("Bo Wu", alias=alias)
    for command in (league.disqualify, league.remove_entrants, league.reinstate, league.invite):
        with pytest.raises(ArenaError, match=r"could be Bo Wu .* or Ann Lee .*public:"):
            command(alias)
    league.disqualify(f"public:{alias}")
    assert column(league, "status") == ["missing", "disqualified"]


def test_a_command_on_bots_refuses_a_name_that_is_also_an_entrants(league):
    league.submit("sent.py", name="Bo Wu")
    league.edit_entrant("Bo Wu", alias="0412345")
    with pytest.raises(ArenaError, match="could be the bot 0412345 or the entrant Ann Lee"):
        league.retire("0412345")
    assert league.retire("public:0412345") == ["0412345"]


def test_a_new_version_is_refused_if_its_name_could_be_a_bot_or_an_entrant(league):
    league.submit("sent.py", name="Cy Roe")
    league.submit("sent.py", name="Bo Wu")
    league.edit_entrant("Bo Wu", name="Cy Roe")
    with pytest.raises(ArenaError, match="could be the bot Cy Roe or the entrant"):
        league.submit("sent.py", name="Cy Roe")
    assert league.submit("sent.py", name="public:Cy Roe").entries[0].name == "Cy Roe"


def test_an_alias_draws_no_hand_in_invitation_or_member_that_is_anothers(league):
    league.edit_entrant("Bo Wu", alias="ann_lee")
    league.collect(saved(Path("week.zip"), {"ann_lee/bot.py": BOT, "cy/bot.py": BOT}))
    assert league.entrants().entrants[1].version is None

    league.edit_entrant("Bo Wu", alias="Di Park")
    with pytest.raises(ArenaError, match="is an entrant already"):
        league.invite("Di Park", add=True)

    league.join_team("Blues", "Bo Wu")
    league.edit_entrant("Blues", alias="Reds")
    Path("class.csv").write_text("name,id,team\nAnn Lee,0412345,Reds\n")
    league.import_entrants("class.csv")
    assert column(league, "team")[:2] == ["Reds", "Blues"]


def test_a_bots_hidden_name_is_free_as_an_alias_and_the_bots_stay_apart(league):
    league.submit("sent.py", name="first try")
    league.edit_entrant("Ann Lee", bot="first try")
    league.edit_entrant("Bo Wu", alias="first try")
    Path("sent.py").write_text(f"{BOT}# Bo's\n")
    [entry] = league.submit("sent.py", name="Bo Wu").entries
    assert (entry.name, entry.version) == ("first try", 1)
    assert column(league, "version") == [1, 1]


def test_anyone_may_join_under_any_name(league):
    with LeagueFolder(league.folder) as opened:
        for name in ("ann lee", "0412345", "alee7@example.org"):
            invitations.join(opened, name)
    assert len(set(column(league, "alias"))) == 5


@pytest.mark.parametrize(
    "alias",
    [
        *("gr\u0435edy", "GR\u0415EDY", "greedy\ufe0f", "greedy\u3164", "gre\u200dedy"),
        *("charnpion", "CHA\u039cPION", "rand0m", "\u0397eron", "public:x"),
    ],
)
def test_an_alias_cannot_pass_for_a_public_name(league, alias):
    league.edit_entrant("Ann Lee", alias="heron")
    with pytest.raises(ArenaError, match="Choose another"):
        league.edit_entrant("Bo Wu", alias=alias)


def test_names_that_look_different_are_different():
    names = ["greedy", "greedy2", "gréedy", "Цапля", "Чайка", "李伟", "李娜", "काम", "कम", "سارا"]
    for name in names:
        assert [other for other in names if passes_for(name, [other])] == [name]


@pytest.mark.parametrize(
    "name",
    ["Ann Le", "Anne Lee", "leeann_12_34_bot", "ann2", "0412354", "s0412345", "alee7", "BoWu"],
)
def test_no_name_like_an_entrants_becomes_public(league, name):
    with pytest.raises(Refused, match="would be public"):
        league.submit("sent.py", name=name)
    assert not league.bots().rows()


def test_a_folder_of_a_download_is_entered_only_as_an_entrants(league):
    stranger = "Cy Roe_99_assignsubmission_file_"
    write_files(Path("week"), {f"{MOODLE}/a.py": BOT, f"{stranger}/a.py": BOT})
    alias = column(league, "alias")[0]
    with pytest.raises(Refused, match=f"Ann Lee .* `name='public:{alias}'`"):
        league.submit(f"week/{MOODLE}", entry="a.py")
    with pytest.raises(Refused, match="course site"):
        league.submit(f"week/{stranger}", entry="a.py")
    league.submit(f"week/{MOODLE}", entry="a.py", name=f"public:{alias}")
    assert column(league, "version") == [1, None]
    assert league.submit("sent.py", name="planner").entries[0].name == "planner"


def test_reinstating_an_entrant_lifts_their_suspension_too(league):
    league.submit("sent.py", name="Ann Lee")
    league.disqualify("Ann Lee")
    with LeagueFolder(league.folder) as opened:
        opened.store.bots.suspend(opened.current("Ann Lee"), "It crashed.")
    league.reinstate("Ann Lee")
    assert column(league, "status")[0] == "playing"
