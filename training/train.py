"""Make the champion's weights for one game by self-play, from nothing, on one core.

With --against, train a best response to those weights instead. It starts as a copy of them.
The deals come from seeds that no benchmark shares.
"""

import argparse
import os
import time
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from random import Random
from typing import NamedTuple

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # matrices this small gain nothing from more

import numpy as np
from calibration import calibrate
from learner import Muon, gradients, untrained
from memory import Memory
from selfplay import play_rounds

from conquian import ConquianError, Rules
from conquian.rl import Batch, ValueNetwork


class Plan(NamedTuple):
    pairs: int  # of moves to learn from
    widths: tuple[int, ...]  # of the hidden layers
    horizon: float  # TD's lambda
    branching: float  # the chance that a choice starts a side round
    mirrored: bool  # the rules are the same from king to ace


PLANS = {
    "classic": Plan(6_000_000, (32, 192, 96, 32), 0.5, 0.8, True),
    "rummy": Plan(7_000_000, (16, 128, 64, 32), 0.65, 0.25, False),
}
ROUNDS_AT_ONCE = 128
MEMORY = 0.4  # lessons come from this part of the pairs so far, the newest
LESSON = 512  # pairs in one step of the optimiser
REUSE = 3  # how often a pair is learnt from, on average
RATE = 0.006
AVERAGING = 0.02  # how far the playing network moves towards the learning one in each lesson


def deals(game: str, seed: int, every_option: bool) -> Iterator[Batch]:
    """In `rummy` the seats vary, and in a third of the batches the other options do too.

    Two seats come up most, since that is the usual league and the one where skill counts most.
    """
    rng = Random(f"training {seed}")
    while True:
        options: dict[str, int | str] = {"name": game}
        if game == "rummy" and every_option:
            options["players"] = rng.choice([2, 2, 2, 3, 4])
            if rng.random() < 1 / 3:
                options["scoring"] = rng.choice(["deadwood", "deadwood", "cards", "single"])
                options["pickup"] = rng.choice(["pair", "pair", "any", "second"])
                options["turnovers"] = rng.choice([0, 1, 2, 2, 2, 3, 5])
                if rng.random() < 0.1:
                    options["target"] = rng.randint(2, 50)
        yield Batch.deal(Rules.from_dict(options), ROUNDS_AT_ONCE, rng.getrandbits(64))


def train(game: str, pairs: int, seed: int, frozen: ValueNetwork | None, out: Path) -> None:
    plan, rng = PLANS[game], np.random.default_rng(seed)
    start = frozen or untrained(plan.widths, rng)
    # Learning keeps the weights jittering, so the rounds are played by their running average.
    learner, network = (ValueNetwork([layer.copy() for layer in start.layers]) for _ in range(2))
    optimiser, batches = Muon(learner), deals(game, seed, every_option=frozen is None)
    memory = Memory(int(MEMORY * pairs) + 1)
    lessons = rounds = reported = 0
    while memory.added < pairs:
        memory.add(play_rounds(next(batches), network, plan.horizon, plan.branching, rng, frozen))
        made, rounds = memory.added, rounds + ROUNDS_AT_ONCE
        while lessons * LESSON < made * REUSE:
            lessons += 1
            lesson = memory.sample(LESSON, int(MEMORY * made) + 1, rng)
            if plan.mirrored and lessons % 2:
                lesson = lesson._replace(cards=lesson.cards[..., ::-1])
            # The rate rises at first, and then falls to nothing.
            rate = RATE * min(1, lessons / 50) * max(0, 1 - lessons * LESSON / (pairs * REUSE))
            optimiser.step(gradients(learner, lesson), rate)
            for average, layer in zip(network.layers, learner.layers, strict=True):
                average += AVERAGING * (layer - average)
        if 20 * made // pairs > reported:
            reported = 20 * made // pairs
            network.save(out)
            print(f"{made:,} pairs, {rounds:,} rounds, {time.process_time():.0f} s", flush=True)
    if frozen is None:
        calibrate(network, islice(batches, 1 + rounds // ROUNDS_AT_ONCE // 15))
    network.save(out)
    print(f"Wrote {out} after {time.process_time():.0f} s of CPU.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("game", nargs="?", choices=PLANS, default="classic")
    parser.add_argument("--pairs", type=int, help="of moves to learn from; sets the time taken")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--against", type=Path, metavar="WEIGHTS")
    parser.add_argument("--out", type=Path, help="written as training goes; default: GAME.npz")
    options = parser.parse_args()
    out = options.out or Path(f"{options.game}.npz")
    pairs = PLANS[options.game].pairs if options.pairs is None else options.pairs
    if pairs < 1 or options.seed < 0 or not out.parent.is_dir():
        parser.error("--pairs must be positive, --seed not negative, and --out in a real folder")
    try:
        frozen = options.against and ValueNetwork.load(options.against)
    except (OSError, ConquianError) as error:
        parser.error(str(error))
    if frozen and out.resolve() == options.against.resolve():
        parser.error("--out would overwrite the weights of --against")
    train(options.game, pairs, options.seed, frozen, out)


if __name__ == "__main__":
    main()
