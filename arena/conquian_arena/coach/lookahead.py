"""A second opinion on two moves: deal the hidden cards at random, and play on after each."""

from collections.abc import Sequence
from random import Random

from conquian import Move, View
from conquian.engine import bits
from conquian.engine.round import Round
from conquian.valuation.features import Choice, unwanted
from conquian.valuation.network import Network

_TRIES = 20  # deals, to find a plausible one


def differences(
    network: Network, view: View, one: Move, other: Move, worlds: int, rng: Random
) -> list[float]:
    """How much better `one` turned out than `other`, in each sampled world."""
    refused, _ = unwanted(view._history, 1 - view.seat)
    rounds = []
    for _ in range(worlds):
        world = _plausible(view, refused, rng)
        for move in (one, other):
            rounds.append(world.copy())
            rounds[-1].play(move._code)
    scores = _play_on(network, rounds, view.seat)
    return [a - b for a, b in zip(scores[::2], scores[1::2], strict=True)]


def _plausible(view: View, refused: int, rng: Random) -> Round:
    """If it can be found, a world in which the opponent holds no pair for a card they refused."""
    for _ in range(_TRIES):
        world = view.sample(rng)._round
        if not bits.completers(world.hands[1 - view.seat], False) & refused:
            break
    return world


def _play_on(network: Network, rounds: Sequence[Round], seat: int) -> list[float]:
    """`seat`'s score in each round: the result, or else the estimate at its next choice.

    Stopping there leaves out the luck of the rest of the game, so few worlds are needed.
    """
    scores = [0.5] * len(rounds)
    playing = list(enumerate(rounds))
    while playing:
        asked = []
        for index, round in playing:
            if moves := round.advance():
                asked.append((index, round, Choice.of(round, moves)))
            elif round.outcome and round.outcome.winner is not None:
                scores[index] = float(round.outcome.winner == seat)
        playing = []
        answers = network.weigh([choice for _, _, choice in asked])
        for (index, round, choice), estimates in zip(asked, answers, strict=True):
            if round.seat == seat:
                scores[index] = max(estimates)
            else:
                round.play(choice.moves[estimates.index(max(estimates))])
                playing.append((index, round))
    return scores
