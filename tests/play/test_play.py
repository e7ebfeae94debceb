import io
import json
import re
import time

import psutil
import pytest
from rich.console import Console

from command import conquian, write_bot
from conquian import Cards, ConquianError, Move, Rules, position
from conquian_arena.play.move_picker import Picker
from conquian_arena.play.terminal_player import Quit, TerminalPlayer
from conquian_arena.terminal.cards import Painter
from pseudo_terminal import on_terminal

DENSE = position("Ac 4c 5c 6c 7c Jc Qc Kc 4d 4h 4s", drawn="4s", rules=Rules.rummy())
TURNED = position("Ac Kc 2d 2h 5h 6h 2s 4s Js Qs", "7h")
DULL = position("Ac Kc 2d 3h 5h 6h 2s 4s Js Qs 7d", drawn="7d", rules=Rules.rummy())
EXTENDING = position("Ac Jc 2d 5h 4s Qs Ks As", drawn="Jc", table="Jd Jh Js", rules=Rules.rummy())
FORCED = position("5c 5s", "6h", table="Ad 2d 3d 4d 7h Jh Qh Kh", phase="forced")
WINNING = position("", "5d", table="Ad 2d 3d 4d Jc Qc Kc Jh Qh Kh")
DECLINED = position(
    "Ac Kc 2d 2h 5h 6h 2s 4s Js Qs", "7d", tables=["", "Jd Qd Kd"], phase="declined"
)


def picked(view, *lines):
    picker = Picker(view)
    return [picker.read(line) for line in lines][-1]


@pytest.mark.parametrize("view", [DENSE, TURNED, DULL, EXTENDING, FORCED, WINNING], ids=range(6))
def test_the_numbers_reach_every_legal_move_once(view):
    picker, reached = Picker(view), []
    for first in range(1, len(picker.options) + 1):
        picker.back()
        if move := picker.read(str(first)):
            reached.append(move)
        else:
            reached += [picker.read(str(n)) for n in range(1, len(picker.options) + 1)]
    assert sorted(map(str, reached)) == sorted(map(str, view.moves))


@pytest.mark.parametrize(
    ("view", "lines", "move"),
    [
        (TURNED, ["5H 6♥", "kc"], "meld 5h 6h 7h discard Kc"),
        (TURNED, ["7h,6h,5h", "discard Kc"], "meld 5h 6h 7h discard Kc"),
        (TURNED, ["meld 5h 6h 7h", "Ac"], "meld 5h 6h 7h discard Ac"),
        (TURNED, ["Meld 5h6h7h DISCARD Qs"], "meld 5h 6h 7h discard Qs"),
        (TURNED, ["5h 6h", "p"], "pass"),
        (DULL, ["Ac"], "discard Ac"),
        (EXTENDING, ["Qs Ks As", "2d"], "meld As Qs Ks discard 2d"),
        (EXTENDING, ["discard Jc"], "discard Jc"),
        (FORCED, ["5s"], "meld 6h discard 5s"),
        (WINNING, ["5d"], "meld 5d"),
        (WINNING, ["take"], "meld 5d"),
        (FORCED, ["Take it", "5s"], "meld 6h discard 5s"),
        (TURNED, ["take 5h 6h", "Kc"], "meld 5h 6h 7h discard Kc"),
        (TURNED, ["t 5h 6h 7h discard Kc"], "meld 5h 6h 7h discard Kc"),
        (DECLINED, ["yes"], "force"),
        (DECLINED, ["n"], "pass"),
    ],
)
def test_cards_and_whole_moves_can_be_typed(view, lines, move):
    assert picked(view, *lines) == Move.parse(move)


@pytest.mark.parametrize(
    ("view", "lines", "words"),
    [
        (TURNED, ["5h"], r'^"meld 5h 7h" is not legal\. 5h 7h would lie in no meld'),
        (TURNED, ["3c 4c"], "not in your hand"),
        (TURNED, ["force"], "You turned 7h, so take it or pass"),
        (TURNED, ["5h 6h", "6h"], "both melded and discarded"),
        (TURNED, ["0"], "from 1 to 3"),
        (TURNED, ["9h"], "no 8, 9 or 10"),
        (TURNED, ["psas"], "not a move. Choose a number from 1 to 3"),
        (EXTENDING, ["fold"], "^(?!.*force).*not a move"),
        (TURNED, [","], "7h would lie in no meld"),
        (EXTENDING, ["2d"], "To throw it away, type: discard 2d"),
        (FORCED, ["pass"], "was forced on you"),
        (TURNED, ["take"], "2 ways to take 7h.*take 5h 6h 7h$"),
        (TURNED, ["take 5h"], "5h 7h would lie in no meld"),
        (DULL, ["take"], "No card is on offer"),
        (DECLINED, ["take"], "force it or pass"),
    ],
)
def test_a_refusal_gives_the_rule(view, lines, words):
    with pytest.raises(ConquianError, match=words):
        picked(view, *lines)


def test_hundreds_of_moves_make_a_short_list(monkeypatch, capsys):
    assert len(DENSE.moves) > 400
    monkeypatch.setattr("sys.stdin", io.StringIO("m\n9\nb\n4d 4h 4s\n1\n"))
    player = TerminalPlayer(Painter(Console(width=80), DENSE.rules, ["you", "bot"]), 0)
    assert player.choose(DENSE) == Move(Cards("4d 4h 4s"), "Ac")
    screens = capsys.readouterr().out.split("\n> ")
    assert max(len(screen.splitlines()) for screen in screens) < 24
    assert "and go out" in screens[0] and "   9) meld" in screens[1]
    monkeypatch.setattr("sys.stdin", io.StringIO("?\n Q\ndiscard Ac\n"))
    with pytest.raises(Quit):
        player.choose(DENSE)


def test_a_game_on_a_terminal_with_a_mistake_and_no_clock(tmp_path):
    write_bot(tmp_path / "talker.py", "print('my hand is', view.hand)")
    options = ("--seed", "b", "--seat", 1, "--move-time", "0.3")
    env = {"XDG_CACHE_HOME": str(tmp_path)}
    with on_terminal("play", "talker.py", *options, cwd=tmp_path, env=env) as terminal:
        shown = terminal.expect(r"\n> ")
        assert "talker turns" in shown and "▒▒" in shown and "You have seat 1" in shown
        time.sleep(0.5)
        terminal.type("meld 9h\n")
        assert "'9h' is not a card" in terminal.expect(r"\n> ")
        while shown.endswith("> "):
            terminal.type("2\n" if " 2) " in shown else "1\n")
            shown = terminal.expect(r"\n> |conquian replay")
        assert re.search("You win|talker wins|The game is drawn", shown)
        assert terminal.finish() == 0 and "my hand" not in terminal.raw
    game = json.loads((tmp_path / "conquian/last-play.jsonl").read_text())
    assert (game["bots"], game["forfeit"]) == (["talker", "you"], None)
    assert game["sandbox"] != "none"
    assert "| my hand is" in conquian("replay", "conquian/last-play.jsonl", cwd=tmp_path).stdout


@pytest.mark.parametrize(("keys", "status"), [("\x03", 130), ("\x04", 0)])
def test_leaving_ends_the_bot(tmp_path, keys, status):
    """The bot is a file, since an example plays in the command's own process."""
    arguments = ("play", write_bot(tmp_path / "mybot.py"), "--seed", "b")
    scratch = tmp_path / "scratch"
    scratch.mkdir()
    with on_terminal(*arguments, cwd=tmp_path, env={"TMPDIR": str(scratch)}) as terminal:
        terminal.expect(r"\n> ")
        started = psutil.Process(terminal.process.pid).children(recursive=True)
        assert started and list(scratch.iterdir())
        terminal.type(keys)
        terminal.expect("You left the game.*--seed b")
        assert terminal.finish() == status and terminal.restored
    _, left = psutil.wait_procs(started, timeout=0.2)
    assert all(process.status() == psutil.STATUS_ZOMBIE for process in left)
    assert not list(scratch.iterdir())


def test_rummy_for_three_with_a_process_in_each_seat(tmp_path):
    write_bot(
        tmp_path / "loyal.py", "seats.add(view.seat)\nassert len(seats) == 1", top="seats = set()"
    )
    options = ("--rules=rummy", "--players=3", "--max-rounds=2", "--target=999", "--seat=2")
    typed = "1\n" * 200
    shown = conquian("play", "loyal.py", *options, "--seed=a", cwd=tmp_path, input=typed).stdout
    assert "loyal (0) draws" in shown and "loyal (1) draws" in shown
    assert shown.count("Round 1 is") == shown.count("Round 2 is") == 1
    assert "after 2 rounds" in shown and "forfeit" not in shown


def test_a_bots_fault_is_its_forfeit(tmp_path):
    write_bot(tmp_path / "faulty.py", "raise KeyError('\\x1b[2J')")
    shown = conquian("play", "faulty.py", "--seed", "b", cwd=tmp_path, input="1\n" * 40).stdout
    assert "faulty forfeits the game (exception)" in shown and "You win by forfeit" in shown
    assert 'File "faulty.py", line' in shown and "\x1b" not in shown


def test_refusals(tmp_path):
    write_bot(tmp_path / "broken.py", top="import no_such_module")
    assert "broken cannot start" in conquian("play", "broken.py", cwd=tmp_path, status=1).stderr
    assert "0 to 1" in conquian("play", "greedy", "--seat", 2, cwd=tmp_path, status=2).stderr


def test_rules_and_hint_answer_and_ask_again(monkeypatch, capsys):
    monkeypatch.setattr("sys.stdin", io.StringIO("rules\nrules forcing\nrules x\nhint\ntake\n"))
    player = TerminalPlayer(Painter(Console(width=80), WINNING.rules, ["you", "bot"]), 0)
    assert player.choose(WINNING) == Move("5d")
    _, rules, forcing, unknown, hint, _ = capsys.readouterr().out.split("\n> ")
    assert "no 8, 9 or 10" in rules and "Take it, or pass?" in rules
    assert "yes Their table: Jh Qh Kh. They pass: 7h." in forcing and "no 8" not in forcing
    assert "one of: pack, melds" in unknown
    assert "The coach would add 5d to make Ad 2d 3d 4d 5d. It expects you to score 100" in hint


def test_a_first_game_explains_and_the_next_does_not(tmp_path):
    def lessons(*options):
        env, typed = {"XDG_CACHE_HOME": str(tmp_path)}, "2\n" * 40
        done = conquian("play", "greedy", "--seed=c", *options, cwd=tmp_path, env=env, input=typed)
        assert "eleven cards on your table" in done.stdout
        return re.findall(r"^\| ([^.]+)\.", done.stdout, re.M)

    assert lessons("--no-teach") == []
    first = lessons()
    assert {"The goal", "A set", "The jack follows the seven"} <= set(first)
    assert len(set(first)) == len(first)
    assert lessons() == [] and lessons("--teach") == first
