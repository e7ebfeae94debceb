"""The frames of a replay, and their words."""

import pytest

from conquian import Card, Cards, Move, Rules
from conquian_arena.league.folder import League
from conquian_arena.records.games import Game, Round
from conquian_arena.web.frames import changes, frames


def game_of(rules, first, second, stock, moves, points):
    """A one-round game with these hands and this start to the stock."""
    top = [card for pair in zip(first.split(), second.split(), strict=True) for card in pair]
    top += stock.split()
    rest = Cards(" ".join(rank + suit for rank in "A234567JQK" for suit in "cdhs")) - " ".join(top)
    pack = (*map(Card, top), *rest)
    round = Round(pack, tuple(map(Move.parse, moves)), points)
    return Game("id", "deal", rules, ("a", "b"), (1, 1), (round,), 0, None)


def told(game):
    return [f"{frame['said']} {frame['prompt']}" for frame in frames(game)]


def test_a_classic_game_in_words():
    hands = "Ac 2c 3c 5d 6d 7d Jd Kh Ks 2h", "Ad 3d 4h 6h Jh As 3s 5s 7s Qs"
    moves = ["meld Ac 2c 3c 4c 5d 6d 7d Jd discard 2h", "pass", "pass", "pass", "force"]
    moves += ["meld Qd discard Kh", "pass", "pass", "pass", "pass"]
    moves += ["meld Kd discard Ks", "pass", "pass", "meld 5c"]
    game = game_of(Rules.classic(), *hands, "4c Qd 4d Kd 5c", moves, (1, 0))
    assert told(game) == [
        "The cards are dealt, and {0} leads. {0} turns up [4c].",
        "{0} takes [4c], melds [Ac] [2c] [3c] [5d] [6d] [7d] [Jd] and discards [2h]. "
        "[2h] is offered to {1}.",
        "{1} passes [2h]. {1} turns up [Qd].",
        "{1} passes [Qd]. [Qd] goes to {0}.",
        "{0} passes [Qd]. [Qd] fits that table, so {1} may force it.",
        "{1} forces [Qd] on {0}. {0} must take it.",
        "{0} takes [Qd] and discards [Kh]. [Kh] is offered to {1}.",
        "{1} passes [Kh]. {1} turns up [4d].",
        "{1} passes [4d]. [4d] goes to {0}.",
        "{0} passes [4d]. [4d] fits that table, so {1} may force it.",
        "{1} does not force [4d]. {0} turns up [Kd].",
        "{0} takes [Kd] and discards [Ks]. [Ks] is offered to {1}.",
        "{1} passes [Ks]. {1} turns up [5c].",
        "{1} passes [5c]. [5c] goes to {0}.",
        "{0} takes [5c]. {0} has eleven down.",
    ]


@pytest.mark.parametrize("options", [{"players": 2, "pickup": "second"}, {"players": 3}])
def test_every_frame_holds_the_whole_pack(rummy_league, games, options):
    with League(rummy_league(**options)) as league:
        for game in (*league.store.games.select(), *games[-20:]):
            whole = {}
            for frame, changed in zip(found := frames(game), changes(found), strict=True):
                whole |= changed
                assert whole == frame
                melds = [meld for table in frame["melds"] for meld in table]
                cards = " ".join([*frame["hands"], *melds, frame["stock"], frame["pile"]]).split()
                assert len(cards) == len(set(cards))
                assert len({*cards, frame["offer"]} - {None}) == 40
                assert all(len(game.rules.melds(meld)) == 1 for meld in melds)
            totals = [sum(points) for points in zip(*(r.points for r in game.rounds), strict=True)]
            assert whole["scores"] == totals


def test_a_rummy_round_in_words_with_a_high_ace_after_its_king():
    hands = "Ac Qc Kc Ad 2d 3d 4d 5h 6h 7h", "2c 3c 4c 6d 7d 2h 3h 4h 2s 3s"
    moves = ["draw", f"meld {hands[0]} discard 7s"]
    game = game_of(Rules.rummy(max_rounds=1), *hands, "Js 7s", moves, (36, 0))
    _, drawn, out = told(game)
    assert drawn == "{0} draws [7s]. {0} must discard, and may meld first."
    assert out.endswith("and discards [7s]. {0} goes out, and scores 36.")
    assert frames(game)[-1]["melds"][0] == ("Qc Kc Ac", "Ad 2d 3d 4d", "5h 6h 7h")
