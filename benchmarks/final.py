"""The figures on finals in docs/results.md, from simulated bots."""

import sys
from pathlib import Path

import numpy as np

sys.path.append(str(Path(__file__).parents[1] / "tests"))

from simulated_finals import circle, final, round_robin, scores_of

TRIALS = 400
BOTS, PAIRINGS = 60, 1770


def errors(rng: np.random.Generator) -> None:
    """Eight finalists, with the usual budget. Only in the last field is one truly the best."""
    fields = {
        "all equal": (scores_of(np.zeros(8)), None),
        "two equal at the top": (scores_of(np.array([0.05, 0.05, *[0] * 6])), None),
        "rock, paper, scissors": (circle(8, 0.1), None),
        "a faint circle": (circle(8, 0.01), None),
        "two points apart": (scores_of(-0.02 * np.arange(8)), 0),
    }
    for name, (scores, best) in fields.items():
        finals = [final(scores, range(8), 56_000, rng) for _ in range(TRIALS)]
        clear = np.mean([contest.clear for contest, _ in finals])
        wrong = np.mean([contest.clear and contest.order[0] != best for contest, _ in finals])
        games = np.mean([played for _, played in finals])
        print(f"{name:24}clear {clear:6.1%}   clear and wrong {wrong:5.1%}   {games:,.0f} games")


def savings(rng: np.random.Generator) -> None:
    """Half of a tenth goes on qualifying, and the final may use the rest."""
    for spread, deals in ((0.05, 200), (0.05, 1000), (0.02, 200), (0.02, 1000)):
        deep = right = played = 0
        half = 2 * PAIRINGS * deals // 20
        for _ in range(TRIALS):
            strengths = rng.normal(0, spread, BOTS)
            scores, best = scores_of(strengths), strengths.argmax()
            deep += round_robin(scores, deals, rng)[0] == best
            contest, games = final(scores, round_robin(scores, deals // 20, rng)[:8], half, rng)
            right, played = right + (contest.order[0] == best), played + half + games
        print(
            f"spread {spread:.0%}: a round robin of {20 * half:,} games {deep / TRIALS:.1%}; "
            f"qualifying and a final, {played / TRIALS:,.0f} games, {right / TRIALS:.1%}"
        )


if __name__ == "__main__":
    errors(np.random.default_rng(1))
    savings(np.random.default_rng(2))
