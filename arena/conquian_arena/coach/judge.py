"""Judges decisions. A decision is judged from its `View` alone, so hindsight cannot creep in."""

import math
import statistics
from collections.abc import Collection, Iterator
from functools import cache
from random import Random

from conquian import ConquianError, Move, Rules, State, View
from conquian.valuation.network import Network
from conquian_arena.coach.diagnosis import diagnose
from conquian_arena.coach.lookahead import differences
from conquian_arena.coach.review import Decision, Review
from conquian_arena.errors import ArenaError
from conquian_arena.league.intake.builtin import example_paths
from conquian_arena.records.games import Game

# No loss is taken to be known better than this, since both opinions rest on one network.
LEAST_ERROR = 0.01
# Worlds are sampled in batches, until the loss is plain or the last batch is done.
WORLDS = (32, 128)


def review_game(game: Game, *, seats: Collection[int] = (0, 1)) -> Review:
    """Judge every real choice of `seats`. The same game always gets the same review."""
    require_classic(game.rules, f"Game {game.id}")
    judged = [judge(view, move, step) for step, view, move in choices(game) if view.seat in seats]
    return Review(game.id, tuple(judged))


def require_classic(rules: Rules, subject: str) -> None:
    if rules.name != "classic":
        raise ArenaError(f"{subject} is {rules.name}, and the review covers classic only.")


def choices(game: Game) -> Iterator[tuple[int, View, Move]]:
    """Each real choice: its index in the round's moves, the mover's view, and what was played."""
    try:
        for pack, moves, _ in game.rounds:
            state = State.deal(game.rules, pack)
            for step, move in enumerate(moves):
                before, state = state, state.play(move)
                if len(before.moves) > 1:
                    yield step, before.view(before.seat), move
    except ConquianError as error:
        raise ArenaError(f"The record of game {game.id} is damaged: {error}") from None


def judge(view: View, played: Move, step: int = 0) -> Decision:
    """The network scores every move. A loss that could matter then gets a second opinion."""
    scores = dict(zip(view.moves, network().estimates(view), strict=True))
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
    return Decision(
        step, view.seat, played, ranked[0], estimates, error, kind, habit if clear else None
    )


def _checked(view: View, best: Move, played: Move, first_opinion: float) -> tuple[float, float]:
    """The mean of the two opinions, and an error that counts both chance and their disagreement."""
    rng = Random(0)
    found: list[float] = []
    for worlds in WORLDS:
        found += differences(network(), view, best, played, worlds, rng)
        second_opinion = statistics.fmean(found)
        loss = (first_opinion + second_opinion) / 2
        chance = statistics.stdev(found) / math.sqrt(len(found))
        error = math.hypot(LEAST_ERROR, chance, second_opinion - loss)
        if loss > 4 * error:
            break
    return loss, error


@cache
def network() -> Network:
    """The champion's weights, read as data."""
    try:
        return Network.load(example_paths()["champion"] / "weights.npz")
    except (KeyError, OSError):
        raise ArenaError(
            "The review needs the weights of the example bot champion, which are missing. "
            "Install conquian-arena again."
        ) from None
