"""How far `conquian review` can be trusted, for docs/review.md: `python benchmarks/coach.py`.

It takes about five minutes of one core. None of its deals were used in training.
"""

import argparse
import math
import os
import statistics
import time
from collections.abc import Sequence
from random import Random as Shuffler

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # as in the arena

from conquian import Bot, Cards, Move, Outcome, Rules, State, play
from conquian_arena.coach import Review, review_game
from conquian_arena.coach.habits import habits
from conquian_arena.records.games import Game, Round
from conquian_bots.champion.bot import Champion
from conquian_bots.counter import Counter
from conquian_bots.greedy import Greedy
from conquian_bots.random import Random
from conquian_bots.rollout import Rollout

RULES = Rules.classic()
LADDER = {Random: 50, Greedy: 80, Counter: 300, Rollout: 200, Champion: 200}  # games of each
CALIBRATION_GAMES = 5000
REPLAYS = 4  # of each flagged decision, with the stock shuffled anew


def recorded(bots: Sequence[type[Bot]], seed: str) -> Game:
    pack = tuple(Shuffler(seed).sample(list(Cards.ALL), 40))
    game = play(*bots, packs=[pack], seed=seed)
    moves = tuple(event.move for event in game.rounds[0].view(0).history if event.move)
    rounds = (Round(pack, moves, game.totals),)
    return Game(seed, seed, RULES, ("first", "second"), (1, 1), rounds, game.winner, None)


def points(ending: Game | Outcome, seat: int) -> float:
    return 0.5 if ending.winner is None else float(ending.winner == seat)


def mean(groups: Sequence[Sequence[float]]) -> str:
    """The mean of all the values, with a 95% interval that takes each group as one unit."""
    count = sum(map(len, groups))
    average = sum(map(sum, groups)) / count
    error = math.hypot(*(sum(group) - average * len(group) for group in groups)) / count
    return f"{100 * average:5.1f} ± {196 * error:.1f}"


def calibration(games: int) -> None:
    print("Estimate   Decisions  Mean estimate  Real score   (champion against itself)")
    bands: list[list[list[tuple[float, float]]]] = [[] for _ in range(5)]
    for number in range(games):
        game = recorded((Champion, Champion), f"calibration {number}")
        for band in bands:
            band.append([])
        for decision in review_game(game).decisions:
            if 0 < decision.expected < 1:  # a sure result proves nothing
                pair = decision.expected, points(game, decision.seat)
                bands[int(5 * decision.expected)][-1].append(pair)
    for index, band in enumerate(bands):
        if estimates := [estimate for pairs in band for estimate, _ in pairs]:
            real = mean([[result for _, result in pairs] for pairs in band])
            average = 100 * statistics.fmean(estimates)
            print(
                f"{20 * index:2} to {20 * index + 20:3} {len(estimates):10} {average:14.1f}  {real}"
            )


def real_loss(game: Game, step: int, better: Move, rng: Shuffler) -> float:
    """What a move really cost, against the true hidden hand, if the champion plays on for both."""
    pack, moves, _ = game.rounds[0]
    champion = Champion()
    differences = []
    for _ in range(REPLAYS):
        # Cards yet to be turned may lie in any order without changing what went before.
        state = State.deal(RULES, pack)
        for move in moves[:step]:
            state = state.play(move)
        turned = 40 - len(state.stock)
        state = State.deal(RULES, [*pack[:turned], *rng.sample(state.stock, len(state.stock))])
        for move in moves[:step]:
            state = state.play(move)
        good, bad = (
            state.play(move).playout(rng, lambda now: champion.choose(now.view(now.seat)))
            for move in (better, moves[step])
        )
        differences.append(points(good, state.seat) - points(bad, state.seat))
    return statistics.fmean(differences)


def ladder(scale: float) -> None:
    print("Bot       Games  Loss a decision  Flagged  Their estimated loss  Their real loss")
    rng = Shuffler(0)
    for bot, usual in LADDER.items():
        reviews: list[Review] = []
        estimated, real = [], []
        for number in range(max(2, round(usual * scale))):
            seat = number % 2
            game = recorded((Champion, bot) if seat else (bot, Champion), f"losses {number}")
            reviews.append(review_game(game, seats=[seat]))
            flagged = [decision for decision in reviews[-1].decisions if decision.flagged]
            estimated += [decision.loss for decision in flagged]
            real.append([real_loss(game, d.step, d.best, rng) for d in flagged])
        found = habits(reviews)
        loss = f"{100 * found.average_loss:5.2f} ± {196 * (found.error or 0):.2f}"
        line = f"{bot.__name__.lower():9} {found.games:5}  {loss:15}"
        if estimated:
            share = len(estimated) / found.decisions
            line += f"  {share:7.0%}  {100 * statistics.fmean(estimated):20.1f}  {mean(real)}"
        print(line, flush=True)


def speed(games: int) -> None:
    """Two random bots give the coach the most to check."""
    times = []
    for number in range(games):
        game = recorded((Random, Random), f"speed {number}")
        started = time.process_time()
        review_game(game)
        times.append(time.process_time() - started)
    print(f"{games} random games: {statistics.fmean(times):.2f} s each, at most {max(times):.2f} s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scale", type=float, default=1, help="multiplies the numbers of games")
    scale = parser.parse_args().scale
    calibration(math.ceil(CALIBRATION_GAMES * scale))
    ladder(scale)
    speed(max(1, round(30 * scale)))


if __name__ == "__main__":
    main()
