"""The example bots' figures in docs/example-bots.md: `python benchmarks/ladder.py [MATCH...]`.

Every deal is played in process, once in each seat rotation. The same deals always give the same
scores; all the matches together take about 35 minutes of one core.
"""

import argparse
import os
import statistics
import time
from collections import Counter as Tally
from concurrent.futures import Executor, ProcessPoolExecutor
from functools import partial
from typing import NamedTuple

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # as in the arena

from conquian import Bot, Move, Rules, View, play
from conquian_arena.ranking.score import score
from conquian_bots.champion.bot import Champion
from conquian_bots.counter import Counter
from conquian_bots.greedy import Greedy
from conquian_bots.random import Random
from conquian_bots.rollout import Rollout


class Match(NamedTuple):
    """One bot against another, which fills all the other seats."""

    bot: type[Bot]
    opponent: type[Bot]
    rules: Rules
    deals: int

    @property
    def name(self) -> str:
        game = self.rules.name + (str(self.rules.players) if self.rules.name == "rummy" else "")
        return f"{self.bot.__name__}-{self.opponent.__name__}-{game}".lower()


CLASSIC, RUMMY = Rules.classic(), Rules.rummy()
MATCHES = (
    Match(Greedy, Random, CLASSIC, 5000),
    Match(Counter, Greedy, CLASSIC, 5000),
    Match(Rollout, Counter, CLASSIC, 1000),
    Match(Champion, Counter, CLASSIC, 5000),
    Match(Champion, Rollout, CLASSIC, 2000),
    Match(Greedy, Random, RUMMY, 300),
    Match(Counter, Greedy, RUMMY, 300),
    Match(Champion, Counter, RUMMY, 1000),
    Match(Champion, Counter, Rules.rummy(players=3), 200),
    Match(Champion, Counter, Rules.rummy(players=4), 200),
)


def timed(bot: type[Bot], times: list[float]) -> type[Bot]:
    class Timed(bot):  # type: ignore[misc, valid-type]
        def choose(self, view: View) -> Move:
            started = time.process_time()
            move: Move = super().choose(view)
            times.append(time.process_time() - started)
            return move

    return Timed


def play_deal(match: Match, deal: int) -> tuple[float, list[float]]:
    """The bot's points over the deal's rotations, and the time of each of its decisions."""
    times: list[float] = []
    bot, players = timed(match.bot, times), match.rules.players
    points = 0.0
    for seat in range(players):
        bots = [bot if other == seat else match.opponent for other in range(players)]
        winner = play(*bots, rules=match.rules, seed=f"ladder {deal}").winner
        points += 1 / players if winner is None else winner == seat
    return points, times


def measure(match: Match, deals: int, pool: Executor) -> str:
    played = list(pool.map(partial(play_deal, match), range(deals), chunksize=10))
    outcomes = Tally((points, match.rules.players) for points, _ in played)
    times = [seconds for _, some in played for seconds in some]
    share = score(outcomes)
    assert share is not None
    return (
        f"{match.name:26} {deals:5} deals  {share.value:6.1%} ({share.low:.1%} to {share.high:.1%})"
        f"  {1000 * statistics.fmean(times):.2f} ms a decision, at most {1000 * max(times):.0f}"
    )


def main() -> None:
    matches = {match.name: match for match in MATCHES}
    parser = argparse.ArgumentParser(description=__doc__, epilog=f"Matches: {' '.join(matches)}")
    parser.add_argument("names", nargs="*", metavar="MATCH", help="default: all of them")
    parser.add_argument("--deals", type=int, help="in place of each match's own number")
    parser.add_argument("--jobs", type=int, default=1, help="processes; the scores are the same")
    options = parser.parse_args()
    if unknown := [name for name in options.names if name not in matches]:
        parser.error(f"no match is called {unknown[0]}. They are: {' '.join(matches)}")
    if options.jobs < 1 or (options.deals is not None and options.deals < 1):
        parser.error("--deals and --jobs must be positive")
    with ProcessPoolExecutor(options.jobs) as pool:
        for name in options.names or matches:
            print(measure(matches[name], options.deals or matches[name].deals, pool), flush=True)


if __name__ == "__main__":
    main()
