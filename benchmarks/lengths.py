"""How long a game of each rule set is, for docs/performance.md: `python benchmarks/lengths.py`."""

from conquian import Bot, Move, Rules, View, play
from conquian_bots.counter import Counter
from conquian_bots.greedy import Greedy
from conquian_bots.random import Random

CLASSIC_GAMES, RUMMY_GAMES = 1000, 200


def mean_length(bot: type[Bot], rules: Rules, games: int) -> tuple[float, float]:
    """The moves and the decisions of a game, for both seats together."""
    moves = decisions = 0

    class Counted(bot):  # type: ignore[misc, valid-type]
        def choose(self, view: View) -> Move:
            nonlocal decisions
            decisions += 1
            move: Move = super().choose(view)
            return move

    for seed in range(games):
        for state in play(Counted, Counted, rules=rules, seed=seed).rounds:
            moves += sum(event.move is not None for event in state.view(0).history)
    return moves / games, decisions / games


if __name__ == "__main__":
    for bot in (Random, Greedy, Counter):
        classic = mean_length(bot, Rules.classic(), CLASSIC_GAMES)
        rummy = mean_length(bot, Rules.rummy(), RUMMY_GAMES)
        for unit, short, long in zip(("moves", "decisions"), classic, rummy, strict=True):
            print(
                f"{bot.__name__.lower():8} {unit:10} classic {short:4.1f}, rummy {long:3.0f}, "
                f"which is {long / short:.0f} times as many"
            )
