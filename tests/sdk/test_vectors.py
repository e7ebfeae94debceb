"""Games recorded by independent implementations of the rules."""

import json
from pathlib import Path

import pytest

from conquian import Bot, Card, Move, Rules, State, play


def vectors(name):
    lines = (Path(__file__).parents[1] / "data" / f"{name}.jsonl").read_text().splitlines()
    return [json.loads(line) for line in lines]


@pytest.mark.parametrize("name", ["classic", "rummy"])
def test_recorded_rounds(name):
    for vector in vectors(name):
        pack = [Card.parse(card) for card in vector["pack"].split()]
        state = State.deal(Rules.from_dict(vector["rules"]), pack)
        if "opening" in vector:
            assert sorted(map(str, state.moves)) == sorted(vector["opening"])
        for seat, choices, move in vector["steps"]:
            assert (state.seat, len(state.moves), state.outcome) == (seat, choices, None)
            state = state.play(Move.parse(move))
        assert state.outcome == (vector["winner"], tuple(vector["points"]))
        assert state.moves == ()


def test_recorded_games_round_by_round():
    for vector in vectors("games"):
        state = None
        for round in vector["rounds"]:
            if state is None:
                state = State.deal(Rules.from_dict(vector["rules"]), round["pack"])
            else:
                state = state.next_round(round["pack"])
            for move in round["moves"]:
                state = state.play(Move.parse(move))
        assert state.result == (vector["winner"], tuple(vector["totals"]), None)


def test_recorded_games_through_play():
    for vector in vectors("games"):

        class Scripted(Bot):
            rounds = vector["rounds"]

            def choose(self, view):
                played = sum(event.move is not None for event in view.history)
                return Move.parse(self.rounds[view.round - 1]["moves"][played])

        rules = Rules.from_dict(vector["rules"])
        packs = [round["pack"] for round in vector["rounds"]]
        game = play(*[Scripted] * rules.players, rules=rules, packs=packs)
        assert (game.winner, list(game.totals)) == (vector["winner"], vector["totals"])
        assert len(game.rounds) == len(packs)
