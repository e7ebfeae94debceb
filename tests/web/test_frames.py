"""The frames of a replay, and their words."""

import pytest

from conquian import Card, Cards, Move, Rules, position
from conquian_arena.league.folder import LeagueFolder
from conquian_arena.records.games import Forfeit, GameRecord, RoundRecord
from conquian_arena.reports import narration
from conquian_arena.web.replay_script import changes, positions


def game_of(rules, first, second, stock, moves, points):
    """A one-round game with these hands and this start to the stock."""
    top = [card for pair in zip(first.split(), second.split(), strict=True) for card in pair]
    top += stock.split()
    rest = Cards(" ".join(rank + suit for rank in "A234567JQK" for suit in "cdhs")) - " ".join(top)
    pack = (*map(Card, top), *rest)
    round = RoundRecord(pack, tuple(map(Move.parse, moves)), points)
    return GameRecord("id", "deal", rules, ("a", "b"), (1, 1), (round,), 0, None)


def told(game):
    return [f"{frame['said']} {frame['prompt']}" for frame in positions(game)]


def test_a_caption_groups_melds_as_the_table_does():
    view = position("5d 6d 6h Jh Kc 2s As", "7d", table="3h 4h 5h")
    move = Move.parse("meld 5d 6d 7d 6h discard Kc")
    assert narration.moved(move, view, view) == (
        "{0} takes [7d], melds [5d] [6d] [7d], adds [6h] to make [3h] [4h] [5h] [6h] "
        "and discards [Kc]."
    )


def test_a_classic_game_in_words():
    hands = "Ac 2c 3c 5d 6d 7d Jd Kh Ks 2h", "Ad 3d 4h 6h Jh As 3s 5s 7s Qs"
    moves = ["meld Ac 2c 3c 4c 5d 6d 7d Jd discard 2h", "pass", "pass", "pass", "force"]
    moves += ["meld Qd discard Kh", "pass", "pass", "pass", "pass"]
    moves += ["meld Kd discard Ks", "pass", "pass", "meld 5c"]
    game = game_of(Rules.classic(), *hands, "4c Qd 4d Kd 5c", moves, (1, 0))
    dead = "Nobody took it, so it is dead."

    def turns(seat, card):
        return f"{{{seat}}} turns up [{card}] from the stock, and may take it or pass."

    assert told(game) == [
        f"The cards are dealt, and {{0}} leads. {turns(0, '4c')}",
        "{0} takes [4c], melds [Ac] [2c] [3c] [4c], melds [5d] [6d] [7d] [Jd] and discards [2h]. "
        "[2h] is offered to {1}.",
        f"{{1}} passes [2h]. {dead} {turns(1, 'Qd')}",
        "{1} passes [Qd]. [Qd] is now offered to {0}.",
        "{0} passes [Qd]. [Qd] fits the table of {0}, so {1} may force it.",
        "{1} forces [Qd] on {0}. [Qd] fits the table of {0}, who must take it.",
        "{0} is forced to take [Qd] and discards [Kh]. [Kh] is offered to {1}.",
        f"{{1}} passes [Kh]. {dead} {turns(1, '4d')}",
        "{1} passes [4d]. [4d] is now offered to {0}.",
        "{0} passes [4d]. [4d] fits the table of {0}, so {1} may force it.",
        f"{{1}} does not force [4d]. {dead} {turns(0, 'Kd')}",
        "{0} takes [Kd] and discards [Ks]. [Ks] is offered to {1}.",
        f"{{1}} passes [Ks]. {dead} {turns(1, '5c')}",
        "{1} passes [5c]. [5c] is now offered to {0}.",
        "{0} takes [5c]. {0} has eleven down.",
    ]
    declined = game_of(Rules.classic(), *hands, "4c Qd 4d Kd 5c", [*moves[:10], "pass"], (0, 0))
    assert told(declined._replace(winner=0, forfeit=Forfeit(1, "crash", "")))[-1] == (
        "{0} passes [Kd]. [Kd] is now offered to {1}. "
        "It fits the table of {0}, so {1} may also force it."
    )


@pytest.mark.parametrize("options", [{"players": 2, "pickup": "second"}, {"players": 3}])
def test_every_frame_holds_the_whole_pack(rummy_league, games, options):
    with LeagueFolder(rummy_league(**options)) as league:
        for game in (*league.store.games.select(), *games[-20:]):
            whole = {}
            for frame, changed in zip(found := positions(game), changes(found), strict=True):
                whole |= changed
                assert whole == frame
                melds = [meld for table in frame["melds"] for meld in table]
                cards = " ".join([*frame["hands"], *melds, frame["stock"], frame["pile"]]).split()
                assert len(cards) == len(set(cards))
                assert len({*cards, frame["offer"]} - {None}) == 40
                assert all(len(game.rules.melds(meld)) == 1 for meld in melds)
            assert whole["scores"] == list(game.totals)


def test_a_rummy_round_in_words_with_a_high_ace_after_its_king():
    hands = "Ac Qc Kc Ad 2d 3d 4d 5h 6h 7h", "2c 3c 4c 6d 7d 2h 3h 4h 2s 3s"
    moves = ["draw", f"meld {hands[0]} discard 7s"]
    game = game_of(Rules.rummy(max_rounds=1), *hands, "Js 7s", moves, (36, 0))
    _, drawn, out = told(game)
    assert drawn == "{0} draws [7s]. {0} must discard, and may meld first."
    assert out.endswith("{0} goes out, and scores 36. Left in hand: {0} 0, {1} 36.")
    assert positions(game)[-1]["melds"][0] == ("Qc Kc Ac", "Ad 2d 3d 4d", "5h 6h 7h")
