"""An assignment's grades: on the same deals for all, which nobody has seen, and for good."""

import re

import pytest

from conquian_arena import League, Refused, UsageError
from conquian_arena.league.folder import LeagueFolder
from conquian_arena.league.own_games import own_games
from downloads import BOT, HandIn, download, saved, students
from hosted_leagues import Visitor, hosting
from staged_leagues import bot_of

CHANCY = BOT.replace("len(move.meld)", "len(move.meld) + 4 * self.rng.random()")
REMEMBERS = """\
from conquian import Bot

seen = set()

class Remembers(Bot):
    def choose(self, view):
        if not hasattr(self, "begun"):
            self.begun = (str(view.hand), str(view.offer))
            assert self.begun not in seen, "this process has seen these cards"
            seen.add(self.begun)
        return view.moves[0]
"""


def course(folder, names, deals=20, **rules):
    """A class whose bots are objects, with the baselines `mark` and `low`."""
    league = League.create(folder / "league", seed="fair", deals=deals, **rules)
    league.add_entrants(*names)
    league.submit(bot_of(0.5), name="mark")
    league.submit(bot_of(0), name="low")
    league.add_assignment("One")
    return league


def hand_in(league, name, care):
    """An entrant's only version. It is an object, which needs no process."""
    league.submit(bot_of(care), name="unowned" + name[::-1])
    league.edit_entrant(name, bot="unowned" + name[::-1])


def send(league, name, comment):
    file = saved(league.folder.parent / "sent", {"bot.py": f"# {comment}\n{CHANCY}"})
    return league.submit(file, name=name).entries[0].version


def scores(league, **options):
    graded = league.grades(against="mark", jobs=1, **options)
    return {grade.name: grade.against.get("mark") for grade in graded.entrants}


def deals_of(league, name):
    return {game.deal for game in league.games(bot=name)}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("size", "rules"), [(6, {}), (2, {"rules": "rummy", "players": 3, "max_rounds": 1})]
)
def test_identical_files_get_one_grade_and_no_process_sees_a_deal_twice(tmp_path, size, rules):
    league = League.create(tmp_path / "league", deals=4, **rules)
    hand_ins = [HandIn(student, {"bot.py": CHANCY}) for student in students(size)]
    league.collect(saved(tmp_path / "week.zip", download("moodle", 1, hand_ins)))
    league.submit(saved(tmp_path / "mark", {"bot.py": REMEMBERS}))
    graded = league.grades(against="mark", jobs=1)
    assert len({grade.against["mark"] for grade in graded.entrants}) == 1
    assert graded.entrants[0].against["mark"].deals == 4 and not graded.run.forfeits
    assert league.table().bots and league.verify().problems == []


@pytest.mark.slow
def test_thirty_resubmissions_gain_nothing(tmp_path):
    league, found = course(tmp_path, ["Ann", "Bo"], deals=10), set()
    send(league, "Bo", "once")
    for version in range(1, 31):
        assert send(league, "Ann", version) == version
        found.update(scores(league).values())
    assert len(found) == 1 and league.verify().problems == []


@pytest.mark.parametrize("show", ["feedback", "site", "export"])
def test_a_version_that_comes_after_the_games_were_shown_gets_other_deals(tmp_path, show):
    league = course(tmp_path, ["Ann", "Bo", "Cy"], deals=3)
    hand_in(league, "Ann", 0.5)
    first = scores(league)["Ann"]
    hand_in(league, "Bo", 0.5)
    if show == "export":
        assert len(list(league.export())) == 6
    else:
        getattr(league, show)(tmp_path / "out")
    hand_in(league, "Cy", 0.5)
    assert scores(league)["Ann"] == first
    assert deals_of(league, "Ann") == deals_of(league, "Bo")
    assert len(deals_of(league, "Cy") - deals_of(league, "Ann")) == 3
    assert league.verify().problems == []


@pytest.mark.slow
def test_a_host_shows_no_grading_game_while_it_may_be_dealt_again(tmp_path):
    league = League.create(tmp_path / "league", deals=4, seed="told")
    [invitation] = league.invite("Ann", add=True).invitations
    telling = BOT.replace(
        "return", "assert self.rng.random() > 0.1, f'told {view.hand}'\n        return"
    )
    league.submit(saved(tmp_path / "bot", {"bot.py": telling}), name="Ann")
    league.grades(against="greedy", jobs=1)
    [game] = league.games(bot="Ann", forfeit=True, limit=1)
    with LeagueFolder(league.folder) as folder:
        folder.store.facts.paused.set(True)
    with hosting(league) as address:
        ann = Visitor(address, invitation.token)
        for shown in (False, True):
            for path in (f"games/{game.id}.html", f"me/games/{game.id}.html"):
                assert (ann.get(path).status_code == 200) == shown
            assert (game.id in ann.get("me/games.jsonl").text) == shown
            for path in ("me.html", "me/habits.html"):
                assert bool(re.search(r"told \w", ann.get(path).text)) == shown
            league.feedback(tmp_path / "out")


@pytest.mark.slow
def test_feedback_on_one_assignment_keeps_the_next_ones_games_secret(tmp_path):
    league = course(tmp_path, ["Ann"], deals=2)
    hand_in(league, "Ann", 0.5)
    scores(league)
    league.add_assignment("Two")
    send(league, "Ann", "two")
    scores(league)
    league.feedback(tmp_path / "out", assignment="One")
    with LeagueFolder(league.folder) as folder:
        assert [len(list(own_games(folder, bot))) for bot in folder.versions("Ann")] == [4, 0]


@pytest.mark.slow
def test_the_same_command_prints_the_same_grades_later(tmp_path):
    league = course(tmp_path, ["Ann", "Bo"])
    hand_in(league, "Ann", 1)
    hand_in(league, "Bo", 0.4)

    def printed():
        asked = {"against": "mark,low", "assignment": "One"}
        return [league.grades(**asked, deals=deals).to_dict() for deals in (30, None)]

    before = printed()
    assert scores(league, deals=50)["Ann"].deals == 50
    assert printed() == before
    league.run(deals=25)
    league.add_assignment("Two")
    send(league, "Ann", "two")
    league.submit(bot_of(1), name="mark")
    league.retire("low")
    ann, bo = league.grades(against="mark").to_dict()["entrants"]
    assert ann["version"] == 2 and (bo["status"], bo["against"]) == ("missing", {})
    with LeagueFolder(league.folder) as folder:
        folder.store.bots.suspend(folder.versions("Bo")[0], "It crashed in other games.")
    assert printed() == before

    league.feedback(tmp_path / "out", assignment="One")
    page = (tmp_path / "out" / "Ann" / "index.html").read_text()
    score = before[1]["entrants"][0]["against"]["mark"]["score"]
    assert "about version 1" in page and f"{score:.1%}" in page and "seat 0" not in page


def test_run_against_plays_the_games_that_grades_needs(tmp_path):
    league = course(tmp_path, ["Ann"], deals=2)
    hand_in(league, "Ann", 1)
    league.run(against="mark")
    assert league.grades(against="mark").run.games == 0


@pytest.mark.parametrize("players", [3, pytest.param(4, marks=pytest.mark.slow)])
def test_one_baseline_fills_the_other_seats_and_every_deal_counts(tmp_path, players):
    league = course(tmp_path, ["Ann", "Bo"], deals=9, rules="rummy", players=players, max_rounds=1)
    hand_in(league, "Ann", 1)
    hand_in(league, "Bo", 0)
    ann, bo = league.grades(against="low").entrants
    assert ann.against["low"].deals == bo.against["low"].deals == 9
    for grade in (ann, bo):
        # A win is over every other seat, and a loss is to one.
        wins, losses = (len(league.games(bot=grade.name, result=r)) for r in ("win", "loss"))
        draws, others = 9 * players - wins - losses, players - 1
        share = others * (wins + draws / 2) / (others * (wins + draws) + losses)
        assert grade.against["low"].score == pytest.approx(share, abs=1e-6)
    assert all(game.bots.count("low") == players - 1 for game in league.games())
    assert {row.opponent for row in league.table(bot="low").opponents} == {ann.bot, bo.bot}
    league.feedback(tmp_path / "out")
    league.site(tmp_path / "site", sample=1)
    league.run()
    assert league.verify().problems == []


def test_a_mark_is_the_highest_for_a_baseline_that_is_clearly_beaten(tmp_path):
    league = course(tmp_path, ["Ann", "Bo", "Cy", "Di"], deals=250)
    for name, care in {"Ann": 1, "Bo": 0.5, "Cy": 0}.items():
        hand_in(league, name, care)
    for wrong in ("mark", "mark=high", "other=1", "mark=1,mark=2", "mark=-1", "mark=nan", ""):
        with pytest.raises(UsageError, match="mark"):
            league.grades(against="mark,low", marks=wrong)
    assert not league.games()
    graded = league.grades(against="mark,low", marks="mark=100, LOW=62.5")
    assert [row["mark"] for row in graded.rows()] == [100, 62.5, 0, 0]
    assert graded == league.grades(against="mark,low", marks={"mark": 100, "low": 62.5})
    assert "mark" not in league.grades(against="low").to_dict()["entrants"][0]


def test_feedback_gives_the_reason_for_a_refused_submission(tmp_path):
    league = course(tmp_path, ["Ann"])
    with pytest.raises(Refused):
        league.submit(saved(tmp_path / "bot", {"bot.py": "def choose(:"}), name="Ann")
    league.feedback(tmp_path / "out")
    page = (tmp_path / "out" / "Ann" / "index.html").read_text()
    assert "syntax error" in page and "No hand-in" not in page


@pytest.mark.slow
@pytest.mark.parametrize("shown", [False, True])
def test_an_undone_download_gets_the_same_deals_again_and_another_does_not(tmp_path, shown):
    league = League.create(tmp_path / "league", deals=4)
    league.add_entrants("Ann")
    league.submit(bot_of(0.5), name="mark")
    first, other = (saved(tmp_path / week, {"Ann/bot.py": f"# {week}\n{CHANCY}"}) for week in "12")
    league.collect(first)
    before = scores(league)
    if shown:
        league.feedback(tmp_path / "out")
    league.undo()
    league.collect(other)
    scores(league)
    assert len(deals_of(league, "Ann")) == 8
    league.undo()
    league.collect(first, dry_run=True)
    league.collect(first)
    assert scores(league) == before and len(deals_of(league, "Ann")) == 8


def test_namesakes_are_told_apart(tmp_path):
    league = course(tmp_path, ["Bo"])
    league.add_entrants("Wei Li", id="17")
    league.add_entrants("Wei Li", id="18")
    shown = repr(league.grades(against="mark"))
    assert "Wei Li (17)" in shown and "Wei Li (18)" in shown and "Bo (" not in shown
    league.edit_entrant("17", alias="a-rather-long-alias")
    league.feedback(tmp_path / "out")
    assert (tmp_path / "out" / "Wei Li (a-rather-long-alias)").is_dir()
    saved(tmp_path / "download", {"Bo/bot.py": ""})
    shown = repr(league.collect(tmp_path / "download", assignment="1"))
    assert "Wei Li (17)" in shown and "Wei Li (18)" in shown
