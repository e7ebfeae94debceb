"""Entrants play a hosted league's bots."""

import re
from contextlib import contextmanager
from types import SimpleNamespace

import psutil
import pytest

from command import write_bot
from conquian_arena import League
from conquian_arena.league.folder import LeagueFolder
from conquian_arena.server.routes import ROUTES
from hosted_leagues import Visitor, add_settings, hosting, tokens
from playing import Visitor as Player
from real_cluster import until

pytestmark = pytest.mark.slow

# It passes its trial, which is played from seat 0.
FAULTY = """
    print("ann-prints")
    assert view.seat == 0 or view.stock_size > 14, "ann-fails"  # ann-source
    return view.moves[0]
"""


def player(address, token):
    return Player(address, Authorization=f"Bearer {token}", Accept="application/json")


@pytest.fixture(scope="module")
def club(tmp_path_factory):
    """Ann's is the only bot, so the league has no games of its own to play."""
    home = tmp_path_factory.mktemp("playing")
    league = League.create(home / "league", rules="rummy", max_rounds=1, move_time=30, seed=1)
    add_settings(league, "browser_games = 2")
    *entrants, organiser = tokens(league, "Ann Lee", "Bo Wu", "Cy Roe", organiser=True)
    league.submit(write_bot(home / "ann_lee.py", FAULTY), name="Ann Lee")
    with LeagueFolder(league.folder, "public") as opened:
        alias = opened.store.bots.all()[0].name
    with hosting(league) as address:
        ann, bo, cy = (player(address, token) for token in entrants)
        new = {"opponent": alias, "seat": 0}
        yield SimpleNamespace(**locals())


@contextmanager
def at_a_table(club, visitor):
    try:
        yield visitor.start(club.alias)
    finally:
        visitor.ask(f"{visitor.game}/leave", {})


def test_a_game_belongs_to_its_entrant_alone(club):
    routes = [route for route in ROUTES if route.path.startswith("/play/{id}")]
    with at_a_table(club, club.bo) as before:
        id = club.bo.game.rpartition("/")[2]
        for route in routes:
            body = {"answers": 0, "move": "draw"} if route.method == "POST" else None
            # Not even the author of the bot.
            assert club.ann.send(route.path.format(id=id), body)[0] == 404, route.path
        assert routes and club.bo.state() == before
        assert id in club.bo.send("/play.html")[1] and id not in club.ann.send("/play.html")[1]


def test_a_bots_page_leads_to_a_game_against_it(club):
    [link] = re.findall(r'href="\.\./(play\.html\?[^"]+)"', club.bo.send("/bots/1.html")[1])
    assert f'value="{club.alias}" selected' in club.bo.send(f"/{link}")[1]


def test_a_game_shows_nothing_of_the_bots_author_and_leaves_no_trace_in_the_league(club):
    bo = club.bo
    first = bo.start(club.alias)
    end = bo.play_out(lambda moves: next(move for move in moves if not move["meld"]))
    assert (end["ending"], end["note"]) == ("{1} forfeits, and you win", "It raised an exception.")
    for path in ("/play.html", f"{bo.game}.html", f"{bo.game}/replay.html"):
        status, text = bo.send(path)
        assert status == 200 and club.alias in text
    private = r"ann-(prints|fails|source)|ann.lee|AssertionError|Traceback"
    assert not re.search(private, " ".join(bo.received), re.IGNORECASE)
    assert (
        "no bot called" in bo.ask("/play/games", club.new | {"opponent": "Ann Lee"}, 400)["error"]
    )
    assert club.league.table().games == 0

    # The league's seed fixes its own deals, and a seed in the request must not fix this one.
    hands = {first["steps"][0]["hands"][0]}
    for _ in range(2):
        bo.go_to(bo.ask("/play/games", club.new | {"seed": "1"}, 201))
        hands.add(bo.state()["steps"][0]["hands"][0])
        bo.ask(f"{bo.game}/leave", {})
    assert len(hands) == 3


def test_games_are_capped_for_each_entrant_and_in_all(club):
    with at_a_table(club, club.ann):
        assert "You have 1 game" in club.ann.ask("/play/games", club.new, 429)["error"]
        with at_a_table(club, club.bo):
            assert "Every table" in club.cy.ask("/play/games", club.new, 429)["error"]
        with at_a_table(club, club.cy) as state:
            assert state["stage"] == "choose"


def test_who_may_start_a_game_and_how_often(club):
    di = player(club.address, *tokens(club.league, "Di Park"))
    organiser = Visitor(club.address, club.organiser)
    organiser.post("organiser/pause", data={"paused": "yes"})
    assert "paused" in di.ask("/play/games", club.new, 409)["error"]
    organiser.post("organiser/pause", data={"paused": "no"})
    assert "too large" in di.ask("/play/games", " " * 3000, 413)["error"]
    club.league.disqualify("Di Park")
    statuses = [di.send("/play/games", club.new)[0] for _ in range(9)]
    assert statuses == [403] * 8 + [429]


def test_an_idle_game_is_closed_and_so_is_every_game_when_the_host_stops(league, monkeypatch):
    def bots_running():
        children = set(psutil.Process().children(recursive=True)) - others
        return [child for child in children if child.status() == psutil.STATUS_STOPPED]

    others = set(psutil.Process().children(recursive=True))
    league.submit("greedy")
    [token] = tokens(league, "Ann")
    with hosting(league) as address:
        ann = player(address, token)
        with monkeypatch.context() as patch:
            patch.setattr("conquian_arena.server.routes.play._IDLE_TIME", 0.01)
            ann.start("greedy")
            until(lambda: ann.state()["stage"] == "idle")
        assert not bots_running()
        ann.start("greedy")
        until(bots_running)  # a bot is paused off its turn

        assert "play.html" in ann.send("/enter.html")[1]
        add_settings(league, "browser_games = 0")
        until(lambda: ann.send("/play.html")[0] == 403)
        assert "play.html" not in ann.send("/enter.html")[1]
    until(lambda: not bots_running())
