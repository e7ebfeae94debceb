"""How far `conquian review` can be trusted, for docs/finding-faults.md.

None of its deals were used in training.
"""

import argparse
import math
import os
import statistics
import time
from collections.abc import Sequence
from functools import reduce
from random import Random as Shuffler

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # as in the arena

from conquian import Bot, Card, Cards, Move, Rules, State
from conquian.rl import round_scores
from conquian_arena.coach import Decision, Review, review_game
from conquian_arena.coach.habits import habits
from conquian_arena.records.games import GameRecord, RoundRecord
from conquian_bots.champion import Champion
from conquian_bots.counter import Counter
from conquian_bots.greedy import Greedy
from conquian_bots.random import Random

# A round at a time, since a review's scores are for the round.
GAMES = {"classic": Rules.classic(), **{f"rummy{n}": Rules.rummy(players=n) for n in (2, 3, 4)}}
CALIBRATION_ROUNDS = {"classic": 10_000, "rummy2": 2000, "rummy3": 700, "rummy4": 700}
LADDERS = {
    "classic": {Random: 50, Greedy: 80, Counter: 300},
    "rummy2": {Random: 20, Greedy: 60, Counter: 120},
}  # rounds of each
REPLAYS = 4  # of each flagged decision, with the stock shuffled anew


def recorded(bots: Sequence[type[Bot]], rules: Rules, seed: str) -> GameRecord:
    """A game's first round."""
    rng = Shuffler(seed)
    pack, players, moves = tuple(rng.sample(list(Cards.ALL), 40)), [bot() for bot in bots], []
    for player in players:
        player.rng = rng
    state = State.deal(rules, pack)
    while legal := state.moves:
        lone = len(legal) == 1
        moves.append(legal[0] if lone else players[state.seat].choose(state.view(state.seat)))
        state = state.play(moves[-1])
    assert state.outcome
    rounds = (RoundRecord(pack, tuple(moves), state.outcome.points),)
    names = tuple(map(str, range(rules.players)))
    return GameRecord(seed, seed, rules, names, (1,) * len(names), rounds, None, None)


def mean(groups: Sequence[Sequence[float]]) -> str:
    """The mean of all the values, with a 95% interval that takes each group as one unit."""
    count = sum(map(len, groups))
    average = sum(map(sum, groups)) / count
    error = math.hypot(*(sum(group) - average * len(group) for group in groups)) / count
    return f"{100 * average:5.1f} ± {196 * error:.1f}"


def calibration(rules: Rules, rounds: int) -> None:
    print(f"Estimate   Decisions  Mean estimate  Real score   ({rounds} rounds of champions)")
    bands: list[list[list[tuple[float, float]]]] = [[] for _ in range(5)]
    for number in range(rounds):
        game = recorded([Champion] * rules.players, rules, f"calibration {number}")
        scores = round_scores(rules, game.rounds[0].points).tolist()
        for band in bands:
            band.append([])
        for decision in review_game(game).decisions:
            if 0 < decision.expected < 1:  # a sure result proves nothing
                pair = decision.expected, scores[decision.seat]
                bands[int(5 * decision.expected)][-1].append(pair)
    for index, band in enumerate(bands):
        if estimates := [estimate for pairs in band for estimate, _ in pairs]:
            real = mean([[result for _, result in pairs] for pairs in band])
            average = 100 * statistics.fmean(estimates)
            print(
                f"{20 * index:2} to {20 * index + 20:3} {len(estimates):10} {average:14.1f}  {real}"
            )


def real_loss(game: GameRecord, decision: Decision, rng: Shuffler) -> float:
    """What a move really cost, against the true hidden hands, if the champion plays on for all."""
    pack, moves, _ = game.rounds[0]
    champion = Champion()

    def reached(cards: Sequence[Card]) -> State:
        return reduce(State.play, moves[: decision.step], State.deal(game.rules, cards))

    def score(state: State, move: Move) -> float:
        end = state.play(move).playout(rng, lambda now: champion.choose(now.view(now.seat)))
        return float(round_scores(game.rules, end.points)[decision.seat])

    # Cards yet to be turned may lie in any order without changing what went before.
    state = reached(pack)
    hidden = () if state.view(0).stock else state.stock
    differences = []
    for _ in range(REPLAYS):
        state = reached([*pack[: 40 - len(hidden)], *rng.sample(hidden, len(hidden))])
        differences.append(score(state, decision.best) - score(state, decision.played))
    return statistics.fmean(differences)


def ladder(rules: Rules, bots: dict[type[Bot], int], scale: float) -> None:
    print("Bot      Rounds  Loss a decision  Flagged  Their estimated loss  Their real loss  CPU")
    rng = Shuffler(0)
    for bot, usual in bots.items():
        reviews: list[Review] = []
        estimated, real, seconds = [], [], 0.0
        for number in range(max(2, round(usual * scale))):
            seat = number % 2
            game = recorded((Champion, bot) if seat else (bot, Champion), rules, f"losses {number}")
            started = time.process_time()
            reviews.append(review_game(game, seats=[seat]))
            seconds += time.process_time() - started
            flagged = [decision for decision in reviews[-1].decisions if decision.flagged]
            estimated += [decision.loss for decision in flagged]
            real.append([real_loss(game, decision, rng) for decision in flagged])
        found = habits(reviews)
        loss = f"{100 * found.average_loss:5.2f} ± {196 * (found.error or 0):.2f}"
        line = f"{bot.__name__.lower():9} {found.games:5}  {loss:15}"
        if estimated:
            share = len(estimated) / found.decisions
            line += f"  {share:7.0%}  {100 * statistics.fmean(estimated):20.1f}  {mean(real):15}"
        print(f"{line}  {seconds / found.games:.2f} s a round", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--game", choices=GAMES, action="append", help="default: all of them")
    parser.add_argument("--scale", type=float, default=1, help="multiplies the numbers of rounds")
    options = parser.parse_args()
    for name in options.game or GAMES:
        print(GAMES[name])
        calibration(GAMES[name], math.ceil(CALIBRATION_ROUNDS[name] * options.scale))
        if name in LADDERS:
            ladder(GAMES[name], LADDERS[name], options.scale)
    print(f"{time.process_time():.0f} s of CPU in all")


if __name__ == "__main__":
    main()
