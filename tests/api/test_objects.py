"""Classes, factories and functions play in the caller's process, as their files would."""

import random
import runpy
from functools import partial

import pytest

from command import write_bot
from conquian import Bot, IllegalMove, Move
from conquian_arena import ArenaError, League, UsageError, match, tournament


class Tuned(Bot):
    def __init__(self, care=1.0):
        self.careful = self.rng.random() < care

    def choose(self, view):
        return melder(view) if self.careful else random.choice(view.moves)


class Other(Tuned):
    pass


def melder(view):
    return max(view.moves, key=lambda move: len(move.meld))


def play_of(result):
    return [game["rounds"] for game in League.open(result.folder).export()]


@pytest.mark.slow
@pytest.mark.parametrize("rules", [{}, {"rules": "rummy", "players": 3, "max_rounds": 2}], ids=str)
def test_an_imported_class_plays_the_games_of_its_file(rules, tmp_path, monkeypatch):
    body = "if self.rng.random() < 0.5: return random.choice(view.moves)"
    name = f"zed{len(rules)}"  # it sorts after counter, and Player before random
    path = write_bot(tmp_path / f"{name}.py", body, top="import random")
    monkeypatch.syspath_prepend(tmp_path)
    play = partial(match, deals=6, seed=1, jobs=1, **rules)
    sandboxed, here = play(path, "random"), play(__import__(name).Player, "random")
    assert play_of(here) == play_of(sandboxed)
    assert (here.score, here.score_low) == (sandboxed.score, sandboxed.score_low)
    assert sandboxed.unsandboxed_games == 0 < here.unsandboxed_games


def test_an_object_meets_a_file_that_stays_in_its_sandbox(tmp_path):
    mark = tmp_path / "mark"
    path = write_bot(tmp_path / "other.py", top=f"try: open({str(mark)!r}, 'w')\nexcept OSError: 0")
    table = tournament([Tuned, path, write_bot(tmp_path / "third.py")], deals=3)
    assert (table.games, table.unsandboxed_games) == (18, 12)
    assert not mark.exists()
    assert League.open(table.folder).verify().problems == []


def test_factories_and_instances_get_their_games_seeds():
    play = partial(match, opponent="random", deals=10, seed="a")
    half = play(partial(Tuned, care=0.5))
    assert half.bots[0] == "Tuned(care=0.5)"
    assert play_of(play(partial(Tuned, 1.0))) == play_of(play(Tuned)) == play_of(play(Tuned()))
    assert play_of(play(Tuned)) != play_of(half) != play_of(play(partial(Tuned, care=0)))


def test_a_function_plays_and_is_asked_only_real_choices():
    views = []
    result = match(lambda view: views.append(view) or melder(view), "random", deals=20, seed="a")
    assert (result.bots[0], result.stronger) == ("lambda", "first")
    assert min(len(view.moves) for view in views) == 2


def test_namesakes_are_numbered_and_no_pairing_repeats_anothers_cards():
    table = tournament([Tuned, Tuned, Other, melder, "greedy"], deals=2, seed=1)
    assert {bot.name for bot in table.bots} == {"Tuned", "Tuned-2", "Other", "melder", "greedy"}
    assert len({rounds[0]["pack"] for rounds in play_of(table)}) == 20


def test_exceptions_and_illegal_moves_reach_the_caller():
    with pytest.raises(ZeroDivisionError):
        match(lambda view: 1 / 0, "random")
    with pytest.raises(IllegalMove, match=r"Nobody draws in classic|cannot take"):
        match(lambda view: Move.DRAW, "random")
    with pytest.raises(IllegalMove, match="Got a int"):
        match(lambda view: 0, "random")
    with pytest.raises(TypeError, match=r"not an instance of conquian.Bot"):
        match(lambda: 3, "random")


@pytest.mark.parametrize("bot", [3, None, dict, lambda a, b: a, ["greedy"]])
def test_what_is_no_bot_is_refused(bot):
    with pytest.raises(UsageError, match=r"is not a [bB]ot"):
        match(bot, "random")


def test_the_callers_random_numbers_are_left_alone():
    before = random.getstate()
    match(partial(Tuned, care=0), "random", deals=2)
    assert random.getstate() == before


def test_a_league_keeps_an_objects_games_but_cannot_play_it_again(tmp_path):
    league = League.create(tmp_path / "league", deals=2)
    league.submit(Tuned, melder)
    assert league.submit(Tuned).entries[0].status == "unchanged"
    assert league.run().games == 4
    redefined = runpy.run_path(__file__)["Tuned"]
    assert league.submit(redefined).entries[0].version == 2
    with pytest.raises(ArenaError, match="plays only in the program that submitted it"):
        League.open(league.folder).run()
    assert league.run().games == 4
    assert League.open(league.folder).table(all_versions=True).games == 8
