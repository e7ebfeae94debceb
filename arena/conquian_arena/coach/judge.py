"""Judges decisions. A decision is judged from its `View` alone, so hindsight cannot creep in."""

import math
import statistics
from collections.abc import Collection, Iterator
from functools import cache
from random import Random

import numpy as np

from conquian import ConquianError, Move, Rules, State, View
from conquian._arena import rule_set
from conquian.rl import Batch, ValueNetwork, round_scores
from conquian_arena.coach.diagnosis import diagnose
from conquian_arena.coach.review import Decision, Review
from conquian_arena.errors import ArenaError
from conquian_arena.intake.builtin import example_paths
from conquian_arena.records.games import GameRecord

# No loss is taken to be known better than this, since both opinions rest on one network.
LEAST_ERROR = 0.01
# Worlds are sampled in batches, until the loss is plain or the last batch is done.
WORLDS = (32, 128)


def review_game(game: GameRecord, *, seats: Collection[int] = range(4)) -> Review:
    """Judge every real choice of `seats`. The same game always gets the same review."""
    judged = [judge(view, move, step) for step, view, move in choices(game) if view.seat in seats]
    return Review(game.id, tuple(judged))


def choices(game: GameRecord) -> Iterator[tuple[int, View, Move]]:
    """Each real choice: its index in its round's moves, the mover's view, and what was played."""
    state = None
    try:
        for pack, moves, _ in game.rounds:
            state = state.next_round(pack) if state else State.deal(game.rules, pack)
            for step, move in enumerate(moves):
                before, state = state, state.play(move)
                if len(before.moves) > 1:
                    yield step, before.view(before.seat), move
    except ConquianError as error:
        raise ArenaError(f"The record of game {game.id} is damaged: {error}") from None


def view_before(game: GameRecord, decision: Decision) -> View:
    place = decision.round, decision.step
    return next(view for step, view, _ in choices(game) if (view.round - 1, step) == place)


def judge(view: View, played: Move, step: int = 0) -> Decision:
    """Score every move with the network, and get a second opinion on a loss that could matter."""
    scores = dict(zip(view.moves, network(view.rules).estimates(view), strict=True))
    best = max(view.moves, key=lambda move: (scores[move], move == played))
    kind, habit = diagnose(view, played, scores)
    loss, error = scores[best] - scores[played], LEAST_ERROR
    if loss > 2 * error and scores[played] > 0:  # a score of 0 is certain
        loss, error = _checked(view, best, played, loss)
        scores[played] = min(max(scores[best] - loss, 0), scores[best])

    ranked = sorted(view.moves, key=lambda move: (-scores[move], move != played))
    estimates = {move: round(scores[move], 4) for move in ranked}
    error = round(error, 4)
    clear = round(estimates[ranked[0]] - estimates[played], 4) > 2 * error
    flagged = habit if clear else None
    return Decision(
        step, view.seat, played, ranked[0], estimates, error, kind, flagged, view.round - 1
    )


def _checked(view: View, best: Move, played: Move, first_opinion: float) -> tuple[float, float]:
    """The mean of the two opinions, and an error that counts both chance and their disagreement."""
    rng = Random(0)
    found: list[float] = []
    for worlds in WORLDS:
        found += differences(network(view.rules), view, best, played, worlds, rng)
        second_opinion = statistics.fmean(found)
        loss = (first_opinion + second_opinion) / 2
        chance = statistics.stdev(found) / math.sqrt(len(found))
        error = math.hypot(LEAST_ERROR, chance, second_opinion - loss)
        if loss > 4 * error:
            break
    return loss, error


@cache
def network(rules: Rules) -> ValueNetwork:
    """The champion's weights, read as data."""
    try:
        return ValueNetwork.load(example_paths()["champion"] / f"{rules.name}.npz")
    except (KeyError, OSError, ConquianError):
        raise ArenaError(
            "The review needs the weights of the example bot champion, which are missing or "
            "damaged. Install conquian-arena again."
        ) from None


def differences(
    network: ValueNetwork, view: View, one: Move, other: Move, worlds: int, rng: Random
) -> list[float]:
    """Deal the hidden cards in `worlds` ways, and find how much better `one` does in each."""
    samples = [view.sample(rng, heed_passes=True) for _ in range(worlds)]
    batch = Batch(sample.play(move) for sample in samples for move in (one, other))
    scores = _play_on(network, batch, view.seat)
    return [a - b for a, b in zip(scores[::2], scores[1::2], strict=True)]


def _play_on(network: ValueNetwork, batch: Batch, seat: int) -> list[float]:
    """`seat`'s score in each round: the result, or else the estimate at its next choice.

    Stopping there leaves out the luck of the rest of the round, so few samples are needed.
    """
    scores, places = np.empty(len(batch)), np.arange(len(batch))
    while len(batch):
        scores[places[batch.over]] = batch.scores[batch.over, seat]
        values = network.values(batch.afterstates())
        best = batch.best(values)
        places, own = places[~batch.over], batch.seats[~batch.over] == seat
        scores[places[own]] = values[best[own]]
        places, batch = places[~own], batch.play(best[~own])
    return list(map(float, scores))


def scale_in_words(rules: Rules) -> str:
    """Say what a review's scores mean under these rules."""
    if not rule_set(rules).scored:
        return "A win is 100, a draw 50."
    even = f"Scores are for the round: {100 / rules.players:.0f} is even"
    nothing = [0] * (rules.players - 1)
    whole = 1
    while round_scores(rules, [whole, *nothing])[0] < 1:
        whole += 1
    return f"{even}, and 100 is a win" + (f" by {whole} points or more." if whole > 1 else ".")
