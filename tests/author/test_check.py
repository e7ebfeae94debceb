import pytest

from command import as_json, conquian, write_bot
from conquian import Result, Rules
from conquian_arena import League
from conquian_arena.author.check import checker as checking
from conquian_arena.author.check.awkward import EVERY_TOPIC, awkward_positions
from conquian_arena.author.debug.rerun import questions
from conquian_arena.intake import take
from conquian_arena.records.bots import Limits
from conquian_arena.referee.replay import check as referee_again
from conquian_arena.sandbox import choose

CLASSIC = Rules.classic()


@pytest.fixture(scope="module")
def sandbox():
    return choose("auto")


@pytest.fixture
def check(tmp_path, sandbox, monkeypatch):
    """Checks a bot under classic, in fewer games than usual."""
    monkeypatch.setattr(checking, "_QUESTIONS", 20)

    def run(body, top="", **limits):
        path = write_bot(tmp_path / "mybot.py", body, top=top)
        submission = take(str(path), tmp_path / "kept", max_bytes=10**6, max_files=9)
        folder = tmp_path / "kept" / submission.program.digest
        bot = checking.CheckedBot(submission, folder, sandbox, Limits(**limits))
        return checking.check_bot(bot, [CLASSIC], lambda doing: None)

    return run


@pytest.mark.parametrize(
    ("rules", "positions", "crowded"),
    [
        (CLASSIC, 12, "297 legal moves"),
        (Rules.rummy(), 10, "486 legal moves"),
        (Rules.rummy(players=4, pickup="second", turnovers=0, max_rounds=1), 8, "legal moves"),
    ],
    ids=str,
)
def test_every_awkward_position_that_the_rules_allow_is_found(rules, positions, crowded):
    names = [found.name for found in awkward_positions(rules, EVERY_TOPIC)]
    assert len(set(names)) == positions, names
    assert names[0].endswith(crowded)


def test_faults_come_with_their_lines_and_a_way_to_bring_them_back(tmp_path):
    body = """\
        if not view.hand:
            raise KeyError("\\x1b[2Jempty")
        if view.phase == "forced":
            return Move.PASS
        return view.moves[0]"""  # it never melds by choice, so no game of its own gets there
    write_bot(tmp_path / "mybot.py", body)
    report = conquian("check", "mybot.py", "--rules", "classic", cwd=tmp_path, status=1).stdout
    assert "Fault: exception at mybot.py, line 7 (classic: an empty hand" in report
    assert "Fault: illegal at mybot.py, line 5 (classic: a forced card)" in report
    assert "was forced on you" in report and "\x1b" not in report
    hint = [line for line in report.splitlines() if line.startswith("Debug it:")][-1]
    session = conquian(*hint.split()[3:], "--sandbox", "none", cwd=tmp_path, status=1).stdout
    assert "The fault came back" in session and "line 9, in choose" in session


def test_both_games_are_checked_by_default(tmp_path):
    write_bot(tmp_path / "mybot.py", "view.offer.rank")
    found = as_json("check", "mybot.py", "--move-time", "2", cwd=tmp_path, status=1)
    classic, rummy = found["checks"]
    assert all(classic["positions"].values()) and not all(rummy["positions"].values())
    assert classic["repeats_alone"] is classic["repeats_interleaved"] is True
    (fault,) = found["faults"]
    assert (fault["rules"]["name"], fault["place"]) == ("rummy", "mybot.py, line 6")
    assert found["ok"] is False and found["move_time"]["limit"] == 2
    for measure in ("move_time", "start_time", "memory"):
        assert 0 < found[measure]["used"] < found[measure]["limit"]


@pytest.mark.parametrize(
    ("act", "kind"),
    [
        ("time.sleep(5)", "timeout"),
        ("bytes(2 << 30)", "memory"),
        ("os.kill(os.getpid(), 11)", "crash"),
    ],
)
def test_a_lost_process_is_a_fault_at_its_line(check, act, kind):
    findings = check(f"if len(view.moves) > 200: {act}", "import os, time", move_time=0.3)
    (fault,) = findings.faults
    assert (fault.kind, fault.place) == (kind, "mybot.py, line 6")
    assert fault.situation == "297 legal moves"
    referee_again(fault.game)


def test_a_bot_that_always_hangs_is_given_up_on(check):
    (fault,) = check("time.sleep(5)", "import time", move_time=0.05).faults
    assert (fault.kind, fault.times) == ("timeout", 2)


def test_a_method_that_lacks_self_is_a_fault_at_its_def(check):
    (fault,) = check("", "class Bot(Bot):\n    def game_over(result): pass").faults
    assert (fault.kind, fault.place) == ("exception", "mybot.py, line 3")


def test_a_bot_that_cannot_start_is_told_where(check):
    (fault,) = check("", "import no_such_module").faults
    assert fault.kind == "start" and fault.message.startswith("mybot.py, line 2: ModuleNotFound")


@pytest.mark.parametrize(
    ("pick", "repeats", "warning"),
    [
        ("next(CALLS)", (True, False), "interleaved"),
        ("random.Random().randrange(999)", (False, None), "from the same seed"),
    ],
)
def test_not_repeating_is_a_warning(check, pick, repeats, warning):
    top = "import itertools, random\nCALLS = itertools.count()"
    findings = check(f"return view.moves[{pick} % len(view.moves)]", top)
    (section,) = findings.sections
    assert (section.repeats_alone, section.repeats_interleaved) == repeats
    assert not findings.faults and warning in findings.warnings[0]


@pytest.mark.parametrize("files", [9, 150], ids=["at-full-width", "in-a-few-games"])
def test_running_out_only_when_games_share_a_process_is_a_warning(check, files):
    top = f"""
        class Bot(Bot):
            def __init__(self):
                self.books = [open(__file__) for _ in range({files})]"""
    findings = check("", top)
    assert not findings.faults
    assert "Too many open files" in findings.sections[0].slowed_by
    assert "one at a time" in findings.warnings[-1]


def test_the_limits_are_a_leagues_unless_flags_set_them(tmp_path):
    def limits(*flags):
        found = as_json("check", "../broken.py", *flags, cwd=tmp_path / "class", status=1)
        return [found[name]["limit"] for name in ("move_time", "start_time", "memory")]

    write_bot(tmp_path / "broken.py", top="1 / 0")  # so that each check is short
    League.create(tmp_path / "class" / "league", move_time=2, start_time=20, memory="512MiB")
    League.create(tmp_path / "other", move_time=3)
    assert limits() == [2, 20, 512 << 20]
    assert limits("--league", "../other/league.toml") == [3, 10, 1 << 30]
    flags = "--league", "../other", "--memory", "2GiB", "--start-time", "30s"
    assert limits(*flags) == [3, 30, 2 << 30]


def test_a_bot_may_rely_on_earlier_calls_and_on_seeded_random_numbers(check):
    body = """\
        if not view.table:
            self.dealt = view.hand
        return view.moves[(len(self.dealt) + random.randrange(999)) % len(view.moves)]"""
    findings = check(body, "import random")
    assert not findings.faults and findings.sections[0].repeats_interleaved


def test_a_fault_on_a_drawn_game_is_found_and_debug_hears_the_same_result(check):
    top = """
        class Bot(Bot):
            def game_over(self, result):
                result.totals[result.winner]"""
    findings = check("", top)
    assert [fault.place for fault in findings.faults] == ["mybot.py, line 5"]
    assert findings.sections[0].positions["a drawn game"] is False
    game = findings.faults[0].game
    assert list(questions(game, game.forfeit.seat))[-1].result == Result(None, (0, 0))
    other = 1 - game.forfeit.seat
    assert list(questions(game, other))[-1].result == Result(other, (0, 0), game.forfeit.seat)
