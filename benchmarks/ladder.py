"""The example bots' figures in docs/stronger-bots.md: `python benchmarks/ladder.py [MATCH...]`.

Every deal is played in process, once in each seat rotation. The same deals always give the same
scores.
"""

import argparse
import os
import statistics
import time
from collections import Counter as Tally
from concurrent.futures import Executor, ProcessPoolExecutor
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # as in the arena

from conquian import Bot, ConquianError, Move, Rules, View, play
from conquian.rl import ValueNetwork
from conquian_arena.ranking.score import score
from conquian_bots.champion import Champion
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
    variant: str = ""  # names the options, where they are not the defaults

    @property
    def name(self) -> str:
        game = self.rules.name + (str(self.rules.players) if self.rules.name == "rummy" else "")
        parts = self.bot.__name__, self.opponent.__name__, game, self.variant
        return "-".join(filter(None, parts)).lower()


CLASSIC, RUMMY = Rules.classic(), Rules.rummy()
VARIANTS = {
    "cards": Rules.rummy(scoring="cards"),
    "single": Rules.rummy(scoring="single"),
    "any": Rules.rummy(pickup="any"),
    "second": Rules.rummy(pickup="second"),
    "turnovers0": Rules.rummy(turnovers=0),
    "turnovers5": Rules.rummy(turnovers=5),
    "target20": Rules.rummy(target=20),
}
MATCHES = (
    Match(Greedy, Random, CLASSIC, 5000),
    Match(Counter, Greedy, CLASSIC, 2000),
    Match(Rollout, Counter, CLASSIC, 600),
    Match(Champion, Counter, CLASSIC, 3000),
    Match(Champion, Rollout, CLASSIC, 600),
    Match(Greedy, Random, RUMMY, 100),
    Match(Counter, Greedy, RUMMY, 100),
    Match(Champion, Counter, RUMMY, 100),
    Match(Champion, Counter, Rules.rummy(players=3), 60),
    Match(Champion, Counter, Rules.rummy(players=4), 60),
    *[Match(Champion, Counter, rules, 25, variant) for variant, rules in VARIANTS.items()],
)


def timed(bot: type[Bot], times: list[float]) -> type[Bot]:
    class Timed(bot):  # type: ignore[misc, valid-type]
        def choose(self, view: View) -> Move:
            started = time.process_time()
            move: Move = super().choose(view)
            times.append(time.process_time() - started)
            return move

    return Timed


@cache
def stand_in(path: Path) -> type[Bot]:
    """A champion that has the weights in this file."""
    network = ValueNetwork.load(path)

    class Challenger(Bot):
        def choose(self, view: View) -> Move:
            scores = network.estimates(view)
            return view.moves[scores.index(max(scores))]

    return Challenger


def play_deal(match: Match, against: Path | None, deal: int) -> tuple[float, list[float]]:
    """The bot's points over the deal's rotations, and the time of each of its decisions."""
    times: list[float] = []
    bot, players = timed(match.bot, times), match.rules.players
    opponent, points = stand_in(against) if against else match.opponent, 0.0
    for seat in range(players):
        bots = [bot if other == seat else opponent for other in range(players)]
        winner = play(*bots, rules=match.rules, seed=f"ladder {deal}").winner
        points += 1 / players if winner is None else winner == seat
    return points, times


def measure(match: Match, deals: int, against: Path | None, pool: Executor) -> str:
    played = list(pool.map(partial(play_deal, match, against), range(deals), chunksize=10))
    outcomes = Tally((points, match.rules.players) for points, _ in played)
    times = [seconds for _, some in played for seconds in some]
    share = score(outcomes)
    assert share is not None
    name = match.name
    if against:
        name = name.replace(match.opponent.__name__.lower(), against.stem)
    return (
        f"{name:34} {deals:5} deals  {share.value:6.1%} ({share.low:.1%} to {share.high:.1%})"
        f"  {1000 * statistics.fmean(times):.2f} ms a decision, at most {1000 * max(times):.0f}"
    )


def main() -> None:
    matches = {match.name: match for match in MATCHES}
    parser = argparse.ArgumentParser(description=__doc__, epilog=f"Matches: {' '.join(matches)}")
    parser.add_argument("names", nargs="*", metavar="MATCH", help="default: all of them")
    parser.add_argument("--deals", type=int, help="in place of each match's own number")
    parser.add_argument("--jobs", type=int, default=1, help="processes; the scores are the same")
    parser.add_argument(
        "--against", type=Path, help="in place of the opponent: a champion with these weights"
    )
    options = parser.parse_args()
    if unknown := [name for name in options.names if name not in matches]:
        parser.error(f"no match is called {unknown[0]}. They are: {' '.join(matches)}")
    if options.jobs < 1 or (options.deals is not None and options.deals < 1):
        parser.error("--deals and --jobs must be positive")
    try:
        if options.against:
            stand_in(options.against)
    except (OSError, ImportError, ConquianError) as error:
        parser.error(f"--against {options.against} cannot be loaded: {error}")
    with ProcessPoolExecutor(options.jobs) as pool:
        for name in options.names or matches:
            deals = options.deals or matches[name].deals
            print(measure(matches[name], deals, options.against, pool), flush=True)


if __name__ == "__main__":
    main()
