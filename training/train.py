"""Make the champion's weights by self-play, from nothing: `python training/train.py`.

It uses one core. Its deals come from a seed of its own, which no benchmark shares.
"""

import argparse
import os
import time
from pathlib import Path

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # matrices this small gain nothing from more

import numpy as np
from learner import Adam, gradients, untrained
from selfplay import MEMORY, SelfPlay

from conquian.valuation.network import Network

WEIGHTS = Path(__file__).parent.parent / "example_bots/conquian_bots/champion/weights.npz"
GAMES = 800_000
WIDTHS = (96, 192, 64)
BATCH = 512
RATE = 2e-3


def train(games: int, seed: int) -> Network:
    rng = np.random.default_rng(seed)
    network = untrained(WIDTHS, rng)
    optimiser = Adam(network)
    play = SelfPlay(network, f"training {seed}")
    started, reported = time.process_time(), 0
    while (done := play.finished / games) < 1:
        play.step()
        rows = rng.integers(min(play.stored, MEMORY), size=BATCH)
        rows = rows[~np.isnan(play.targets[rows])]
        if len(rows) > BATCH // 2:
            examples = play.planes[rows], play.numbers[rows], play.targets[rows]
            optimiser.step(gradients(network, *examples, rng.random() < 0.5), RATE * (1 - done))
        if int(20 * done) > reported:
            reported = int(20 * done)
            print(f"{play.finished:,} games, {time.process_time() - started:.0f} s", flush=True)
    return network


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=GAMES, help="side games included")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--out", type=Path, default=WEIGHTS)
    options = parser.parse_args()
    if options.games < 1 or not options.out.parent.is_dir():
        parser.error("--games must be positive, and the folder of --out must exist")
    train(options.games, options.seed).save(options.out)


if __name__ == "__main__":
    main()
