"""How often a sweep finds the best of some simulated variants, beside an equal share of games."""

from collections.abc import Callable
from contextlib import suppress

import numpy as np

from conquian_arena.author.sweep.race import Race, Scores

TRIALS = 1000
LUCK = 0.8  # the share of a game's variance that all variants have in common on a deal
Field = Callable[[np.random.Generator], Scores]
# Each variant's edge, where 0.025 is about one point of score.
FIELDS: dict[str, Field] = {
    "8 along a peak": lambda rng: -0.3 * (np.linspace(-1, 1, 8) - rng.uniform(-0.5, 0.5)) ** 2,
    "16 at random": lambda rng: rng.normal(0, 0.08, 16),
    "64 at random": lambda rng: rng.normal(0, 0.08, 64),
    "8 that are equal": lambda rng: np.zeros(8),
}


def play(edges: Scores, deals: int, rng: np.random.Generator) -> Scores:
    """Two games a deal, of which about a fifth are drawn."""
    luck = rng.normal(0, LUCK**0.5, (1, deals, 2))
    margin = edges[:, None, None] + luck + rng.normal(0, (1 - LUCK) ** 0.5, (len(edges), deals, 2))
    return np.select([margin > 0.25, margin >= -0.25], [1.0, 0.5], 0.0).mean(axis=2)


def race(edges: Scores, games: int, rng: np.random.Generator) -> tuple[Race, int]:
    """The finished race, and its games, the fresh ones included."""
    race, played = Race(len(edges), 2, games), 0
    stages = race.stages()
    stage = next(stages)
    with suppress(StopIteration):
        while True:
            played += 2 * len(stage.variants) * len(stage.deals)
            stage = stages.send(play(edges[stage.variants], len(stage.deals), rng))
    return race, played


def main() -> None:
    rng = np.random.default_rng(1)
    print(f"{'':18}{'equal share':>22}{'sweep':>22}{'wrongly clear':>15}")
    for name, field in FIELDS.items():
        trials = [field(rng) for _ in range(TRIALS)]
        games = 3000 * len(trials[0])
        equal = [play(edges, 1500, rng).sum(axis=1).argmax() == edges.argmax() for edges in trials]
        races = [race(edges, games // 3, rng) for edges in trials]
        pairs = [(done, edges) for (done, _), edges in zip(races, trials, strict=True)]
        found = np.mean([done.order[0] == edges.argmax() for done, edges in pairs])
        wrong = np.mean([r.clear and e[r.order[0]] <= e[r.order[1]] for r, e in pairs])
        spent = np.mean([played for _, played in races])
        print(f"{name:18}{games:14,} {np.mean(equal):7.1%}{spent:14,.0f} {found:7.1%}{wrong:15.1%}")


if __name__ == "__main__":
    main()
