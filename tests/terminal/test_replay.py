import io
import re
import signal
import termios
from contextlib import redirect_stdout

import pytest
from rich.console import Console

from command import conquian
from conquian import Move, Rules
from conquian_arena.coach import Decision, Habit, Kind, Review, keep
from conquian_arena.records.games import Log, Print
from conquian_arena.referee.replay import steps
from conquian_arena.reports.frames import frames
from conquian_arena.terminal.cards import Painter
from conquian_arena.terminal.commentary import Commentary, print_whole
from conquian_arena.terminal.replay import Stepper
from pseudo_terminal import on_terminal
from recorded_games import recorded, write_export

CLASSIC = recorded(seed=5)
FOUR = recorded(Rules.rummy(players=4, max_rounds=2, turnovers=1))
COLOUR = re.compile(r"\x1b\[(?:\d+;)*(?:3[0-7]|9[0-7])m")


def commentary(game, seat=None, review=None, *, terminal=False):
    console = Console(file=io.StringIO(), width=80, height=24, force_terminal=terminal)
    return Commentary(
        Painter(console, game.rules, game.bots), game, frames(game, seat), seat, review
    )


def whole(*arguments):
    with redirect_stdout(io.StringIO()) as printed:
        print_whole(commentary(*arguments))
    return printed.getvalue()


def with_prints(game, *prints):
    logs = (Log(prints), *game.details.logs[1:])
    return game._replace(details=game.details._replace(logs=logs))


@pytest.mark.parametrize("game", [CLASSIC, FOUR], ids=["classic", "rummy"])
def test_every_move_is_shown_with_its_time_and_prints(game):
    lines = iter(whole(game).splitlines())
    for _, number, state, move, seconds in steps(game):
        if move is not None:
            name = game.bots[state.seat]
            line = next(line for line in lines if re.match(rf" +{number + 1} +{name} ", line))
            assert f"  {move} " in line
            assert line.endswith(f" {11 * (state.seat + 1)} ms" if seconds else "no choice")
        if seconds:
            assert next(lines).strip() == f"| {name} holds {state.hands[state.seat]}".strip()
    assert f"{game.bots[game.winner]} wins" in list(lines)[-1]
    assert re.search(r"table +\[\w\w( \w\w){2,}\] \[", whole(game))


@pytest.mark.parametrize("rules", [Rules.classic(), Rules.rummy(players=3)], ids=str)
def test_a_seat_is_shown_nothing_that_it_could_not_know(rules):
    game = recorded(rules, forfeit_at=4)
    seat = (game.forfeit.seat + 1) % rules.players
    *_, (_, _, last, _, _) = steps(game)
    # Another game: the cards that this seat never saw lie elsewhere, and nothing else was logged.
    unseen = last.view(seat).unseen
    movable = list(unseen - last.hands[last.seat])  # the forfeiter must keep its choice
    moved = dict(zip(movable, movable[1:] + movable[:1], strict=True))
    (round,) = game.rounds
    details = game.details
    other = game._replace(
        rounds=(round._replace(pack=tuple(moved.get(card, card) for card in round.pack)),),
        details=details._replace(
            times=tuple(times if s == seat else () for s, times in enumerate(details.times)),
            logs=tuple(log if s == seat else None for s, log in enumerate(details.logs)),
        ),
        forfeit=game.forfeit._replace(message="another"),
    )
    shown = whole(game, seat)
    assert not [card for card in unseen if re.search(rf"\b{card}\b", shown)]
    assert "forfeits the game (exception)" in shown and "KeyError" not in shown
    assert f"{game.bots[seat]} holds" in shown
    assert whole(other, seat) == shown and whole(other) != whole(game)
    assert "KeyError" in whole(game) and "KeyError" in whole(game, game.forfeit.seat)


def test_every_screen_fits_and_long_prints_scroll():
    flood = Print(0, 0, "".join(f"line {n} {'木' * 60}\n" for n in range(30)))
    game = with_prints(FOUR._replace(bots=("a-long-name-" * 4,) * 4), flood)
    said = commentary(game, terminal=True)
    stepper = Stepper(said)
    assert "line 0 " in stepper.screen().plain and "line 29 " not in stepper.screen().plain
    for _ in range(20):
        stepper.press("page down")
    assert "line 29 " in stepper.screen().plain
    for _ in said.frames:
        lines = stepper.screen().split()
        assert len(lines) == 24
        for line in lines:
            line.rstrip()
            assert line.cell_len <= 80 or line.plain.startswith("──"), line
        stepper.press("right")
    assert "round 2 of 2, the end" in stepper.screen().plain
    stepper.press("[")
    assert "round 2 of 2, move 1 of" in stepper.screen().plain


def test_a_review_shows_its_marks_and_the_swing(tmp_path):
    first, second = [step for step in steps(CLASSIC) if step.seconds and step.state.seat == 0][:2]
    better = next(move for move in second.state.moves if move != second.move)
    decisions = (
        Decision(first.number, 0, first.move, first.move, {first.move: 0.6}, 0.01, Kind.TAKE, None),
        Decision(
            *(second.number, 0, second.move, better, {better: 0.65, second.move: 0.4}),
            *(0.01, Kind.TAKE, Habit.TAKES),
        ),
    )
    review = Review(CLASSIC.id, decisions)
    keep(tmp_path, review)
    write_export(tmp_path / "game.jsonl", CLASSIC)
    shown = conquian("replay", "game.jsonl", "--league", ".", cwd=tmp_path).stdout
    assert re.findall(r"(\d+) \? ", shown) == [str(second.number + 1)]
    assert "40.0 of 100 (-20.0 since its last choice)" in shown and "cost of 25.0" in shown
    assert f"Better: {better}\n" in shown and "north  expected score 60 40\n" in shown
    assert "expected score" not in whole(CLASSIC, 1, review)
    stale = Review(CLASSIC.id, (Decision(0, 0, Move.DRAW, Move.DRAW, {}, 0, Kind.TAKE, None),))
    assert whole(CLASSIC, None, stale) == whole(CLASSIC)

    stepper = Stepper(commentary(CLASSIC, None, review, terminal=True))
    stepper.press("m")
    assert "▅▅▄▄ 40 of 100" in stepper.screen().plain and "Better: " in stepper.screen().plain
    stepper.press("G")
    assert "▅▅▄▄" in stepper.screen().plain and "▄ 40 of 100" not in stepper.screen().plain


def test_in_a_pipe_a_bots_words_stay_text(tmp_path):
    game = with_prints(CLASSIC, Print(0, 0, "\x1b]0;title\x07[red]x\r\u202e\ud800 é\n"))
    write_export(tmp_path / "games", game, FOUR)
    run = {"cwd": tmp_path, "env": {"PYTHONIOENCODING": "ascii"}}
    shown = conquian("replay", game.id[:4], "--file", "games", "--seat", "North", **run).stdout
    assert r"| \x1b]0;title\x07[red]x\r\u202e\ud800 \xe9" in shown and "as north saw it" in shown
    refused = conquian("replay", game.id, "--file", "games", "--seat", 2, status=2, **run).stderr
    assert "0 (north), 1 (east)" in refused


def test_stepping_on_a_terminal(tmp_path):
    write_export(tmp_path / "game.jsonl", CLASSIC)
    with on_terminal("replay", "game.jsonl", cwd=tmp_path) as terminal:
        screen = terminal.expect("q quit").splitlines()
        assert len(screen) == 24 and "move 1 of" in screen[0] and "♥" in "".join(screen)
        assert not terminal.restored and COLOUR.search(terminal.raw)
        terminal.type("\x1b[C\x1bOC")
        terminal.expect("move 3 of")
        terminal.type("\x1b[D")
        terminal.expect("move 2 of")
        terminal.type("n")
        choice = next(step for step in steps(CLASSIC) if step.seconds and step.number > 1)
        terminal.expect(rf"(?s)move {choice.number + 1} of.*│ \w+ holds.*q quit")
        termios.tcsetwinsize(terminal.master, (30, 100))
        terminal.expect("─{100}")
        terminal.type("Gq")
        terminal.expect("wins with eleven down")
        assert terminal.finish() == 0 and terminal.restored


@pytest.mark.parametrize(("ending", "status"), [("\x03", 130), (signal.SIGTERM, 143)])
def test_the_terminal_is_restored_however_it_ends(tmp_path, ending, status):
    write_export(tmp_path / "game.jsonl", CLASSIC)
    with on_terminal("replay", "game.jsonl", cwd=tmp_path, env={"NO_COLOR": "1"}) as terminal:
        terminal.expect("q quit")
        terminal.type(ending) if isinstance(ending, str) else terminal.process.send_signal(ending)
        assert terminal.finish() == status and terminal.restored
        after = terminal.raw.rpartition("quit")[2]
        assert "\x1b[?1049l" in after and "\x1b[?25h" in after  # the old screen, and the cursor
        assert not COLOUR.search(terminal.raw)
