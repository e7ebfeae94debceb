"""What search would add to the champion: `python benchmarks/lookahead.py`.

The champion plays itself. At each close decision the search is asked too, and where it disagrees,
both moves are played out against the true hands. That is far less noisy than a match.
"""

import argparse
import math
import os
import statistics
import time
from collections.abc import Sequence
from functools import reduce
from random import Random

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # as in the arena

import numpy as np

from conquian import Card, Cards, Move, Rules, State, View
from conquian.rl import Batch
from conquian_arena.coach.judge import differences, network

CLOSE = 0.02  # the widest gap between the two best moves that is searched
REPLAYS = 24  # of each disagreement, with the stock shuffled anew


def prefers_rival(view: View, best: Move, rival: Move, gap: float, worlds: int) -> bool:
    """The network's gap and the search's count equally."""
    found = differences(network(view.rules), view, best, rival, worlds, Random(0))
    return gap + statistics.fmean(found) < 0


def final_scores(states: Sequence[State], seat: int) -> list[float]:
    batch = Batch(states)
    scores, places = np.empty(len(batch)), np.arange(len(batch))
    while len(batch):
        scores[places[batch.over]] = batch.scores[batch.over, seat]
        best = batch.best(network(batch.rules).values(batch.afterstates()))
        places, batch = places[~batch.over], batch.play(best)
    return list(map(float, scores))


def true_worlds(state: State, pack: list[Card], moves: list[Move], rng: Random) -> list[State]:
    """Cards yet to be turned may lie in any order without changing what went before."""
    if state.view(0).stock:
        return [state]
    size = len(state.stock)
    packs = [[*pack[: 40 - size], *rng.sample(state.stock, size)] for _ in range(REPLAYS)]
    return [reduce(State.play, moves, State.deal(state.rules, cards)) for cards in packs]


def round_gain(rules: Rules, worlds: int, rng: Random, times: list[float]) -> float:
    """What the search's changes of mind were worth to a seat. Each search's time joins `times`."""
    pack, gain = rng.sample(list(Cards.ALL), 40), 0.0
    state = State.deal(rules, pack)
    moves: list[Move] = []
    while state.moves:
        view = state.view(state.seat)
        scores = dict(zip(view.moves, network(rules).estimates(view), strict=True))
        best, *others = sorted(scores, key=lambda move: -scores[move])
        if others and (gap := scores[best] - scores[others[0]]) < CLOSE:
            started = time.process_time()
            changed = prefers_rival(view, best, others[0], gap, worlds)
            times.append(time.process_time() - started)
            if changed:
                starts = true_worlds(state, pack, moves, rng)
                both = [start.play(move) for start in starts for move in (others[0], best)]
                ends = final_scores(both, state.seat)
                gain += statistics.fmean(ends[::2]) - statistics.fmean(ends[1::2])
        moves.append(best)
        state = state.play(best)
    return gain / rules.players


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("game", nargs="?", choices=("classic", "rummy"), default="classic")
    parser.add_argument("--rounds", type=int, default=500)
    parser.add_argument("--worlds", type=int, default=64, help="deals of the hidden cards a search")
    options = parser.parse_args()
    if options.rounds < 2 or options.worlds < 1:
        parser.error("--rounds must be 2 or more, and --worlds positive")
    rules, rng = Rules.from_dict({"name": options.game}), Random("lookahead")
    times: list[float] = []
    gains = [round_gain(rules, options.worlds, rng, times) for _ in range(options.rounds)]
    margin = 1.96 * statistics.stdev(gains) / math.sqrt(len(gains))
    print(f"Gain in a round's score: {100 * statistics.fmean(gains):.2f} ± {100 * margin:.2f}")
    print(f"{len(times)} searches, {1000 * sum(times) / max(len(times), 1):.0f} ms each")
    print(f"{time.process_time():.0f} s of CPU in all")


if __name__ == "__main__":
    main()
