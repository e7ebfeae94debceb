"""Games, views and states as Python values, and as a notebook shows them."""

import json
import random
import re
import subprocess
import sys

import pytest

from conquian import Bot, Rules, play, position
from conquian_arena.errors import UsageError
from conquian_arena.records.export import export_line
from conquian_arena.reports.listing import GameList, Query, game_row
from conquian_arena.reports.notebook import MOST_ROWS
from conquian_arena.reports.replay import Replay
from conquian_arena.reports.words import duration
from recorded_games import recorded
from websites import ODD_MESSAGE, ODD_NAME, Parsed

SIGNS = str.maketrans("♣♦♥♠", "cdhs")


class First(Bot):
    def choose(self, view):
        return view.moves[-1]


def cards_in(html):
    return [card.translate(SIGNS) for card in re.findall(r">(\w[♣♦♥♠])<", html)]


@pytest.mark.parametrize("rules", [Rules.classic(), Rules.rummy(players=3, max_rounds=2)], ids=str)
def test_a_replay_gives_its_export_its_moves_and_each_seats_choices(rules):
    game = recorded(rules)
    replay = Replay(game)
    assert replay.to_dict() == json.loads(export_line(game))
    rows = replay.rows()
    assert [row["move"] for row in rows] == [str(m) for round in game.rounds for m in round.moves]
    assert list(rows[0]) == replay.columns()
    for seat, times in enumerate(game.details.times):
        views = replay.views(seat)
        choices = [row for row in rows if row["seat"] == seat and row["choices"] > 1]
        assert [row["seconds"] for row in choices] == list(times)
        assert [(v.seat, len(v.moves)) for v in views] == [(seat, r["choices"]) for r in choices]
    with pytest.raises(UsageError, match="seats are 0 to"):
        replay.views(-1)


def test_a_replay_shows_its_board_and_moves_and_keeps_a_bots_words_as_text():
    game = recorded(forfeit_at=3)
    game = game._replace(bots=(ODD_NAME, "b"), forfeit=game.forfeit._replace(message=ODD_MESSAGE))
    replay = Replay(game)
    html = replay._repr_html_()
    assert len(set(cards_in(html))) == 40
    assert "<img" not in html and "<script" not in html
    for text in (Parsed(html).text, repr(replay)):
        assert ODD_NAME in text and "forfeits the game (exception)" in text
        assert "<script>alert(2)</script>\\u202e" in text
    moves = len(game.rounds[0].moves)
    assert f">{moves}.<" in html and f">{moves + 1}.<" not in html
    forfeited = replay.views(game.forfeit.seat)[-1]
    assert len(forfeited.history) >= moves


def test_a_long_list_of_games_is_cut_for_reading_and_whole_as_data():
    games = GameList(500, [game_row(recorded())] * (MOST_ROWS + 7), Query())
    assert len(games) == len(games.rows()) == len(games.to_dict()["games"]) == MOST_ROWS + 7
    assert games.to_dict() == json.loads(json.dumps(games.to_dict()))
    for text in (repr(games), Parsed(games._repr_html_()).text):
        assert text.count(games[0].id[:8]) == MOST_ROWS
        assert "500 games" in text and "7 more rows" in text


def test_a_view_shows_no_hidden_card_and_a_state_shows_them_all():
    view = position("Ac 2c 3c 5d 6d 7d Jd Kh Ks 2h", "4c")
    assert set(cards_in(view._repr_html_())) == {*map(str, view.hand), "4c"}
    assert view._repr_html_().count(">?<") == 10
    assert len(set(cards_in(view.sample(random.Random(0))._repr_html_()))) == 40


def test_a_game_shows_its_result_and_its_last_round():
    game = play(First, First, rules=Rules.rummy(max_rounds=2, target=1000), seed=1)
    assert repr(game) == f"<Game, won by seat {game.winner}: totals {game.totals} after 2 rounds>"
    text = Parsed(game._repr_html_()).text
    assert "Moves of round 2" in text and all(f"score {total}" in text for total in game.totals)


def test_the_sdk_loads_no_html_until_asked_and_reports_load_no_heavy_module():
    code = """if True:
        import importlib, pkgutil, sys
        import conquian
        assert not {"html", "conquian._display"} & sys.modules.keys()
        import psutil  # its Linux half needs `resource`, and its other halves do not
        sys.modules.update(dict.fromkeys(["rich", "grpc", "fcntl", "termios", "resource"]))
        from conquian_arena import reports
        for module in pkgutil.iter_modules(reports.__path__, "conquian_arena.reports."):
            importlib.import_module(module.name)
    """
    run = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert run.returncode == 0, run.stderr


@pytest.mark.parametrize(
    ("seconds", "words"),
    [
        (0.0000123, "0.0123 ms"),
        (0.25, "250 ms"),
        (0.9999, "1 s"),
        (1.25, "1.25 s"),
        (99.99, "100 s"),
        (150, "2.5 min"),
        (5399, "90 min"),
        (7200, "2.0 h"),
    ],
)
def test_durations(seconds, words):
    assert duration(seconds) == words
