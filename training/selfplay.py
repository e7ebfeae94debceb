"""Games of the network against itself, turned into examples to learn from."""

from dataclasses import dataclass, field
from random import Random

import numpy as np

from conquian import Rules
from conquian.engine import bits
from conquian.engine.classic import ClassicRound
from conquian.valuation.features import NUMBERS, PLANES, Choice, describe
from conquian.valuation.network import Network

GAMES_AT_ONCE = 128
MEMORY = 400_000  # examples kept
TRUST = 0.5  # how far a move is judged by the next estimate, and not by all that follows it
BRANCHING = 0.12  # the chance that a choice also starts a side game with another move


@dataclass
class Playing:
    round: ClassicRound
    moves: list[int]
    # For each move so far: its seat, its place in the memory, and its estimate.
    trail: list[tuple[int, int, float]] = field(default_factory=list)


class SelfPlay:
    """Both seats always play their best move, so the scores learnt are those of good play.

    Other moves are tried in side games that branch off, and leave the main game undisturbed.
    """

    def __init__(self, network: Network, seed: str) -> None:
        self.network = network
        self.finished = 0
        self.planes = np.zeros((MEMORY, PLANES), np.int64)
        self.numbers = np.zeros((MEMORY, NUMBERS), np.float32)
        self.targets = np.full(MEMORY, np.nan, np.float32)  # NaN until the game has ended
        self.stored = 0
        self._rng = Random(seed)
        self._rules = Rules.classic()
        self._games: list[Playing] = []

    def step(self) -> None:
        """Make one choice in every game."""
        while len(self._games) < GAMES_AT_ONCE:
            round = ClassicRound(self._rules, self._rng.sample(bits.CARDS, 40), 0, 1, (0, 0))
            if moves := round.advance():
                self._games.append(Playing(round, moves))
        games, self._games = self._games, []
        features = describe([Choice.of(game.round, game.moves) for game in games])
        scores = self.network.scores(features, mirror=self._rng.random() < 0.5).tolist()

        rows: list[int] = []
        played = []
        start = 0
        for game in games:
            own = scores[start : start + len(game.moves)]
            tried = [(game, own.index(max(own)))]
            if self._rng.random() < BRANCHING:
                tried.append((Playing(game.round.copy(), game.moves), self._other(own)))
            for branch, index in tried:
                place = (self.stored + len(rows)) % MEMORY
                branch.trail.append((branch.round.seat, place, own[index]))
                branch.round.play(branch.moves[index])
                rows.append(start + index)
                played.append(branch)
            start += len(own)

        places = (self.stored + np.arange(len(rows))) % MEMORY
        self.planes[places], self.numbers[places] = features.planes[rows], features.numbers[rows]
        self.targets[places] = np.nan
        self.stored += len(rows)
        for game in played:
            game.moves = game.round.advance()
            if game.moves:
                self._games.append(game)
            else:
                self._score(game)

    def _other(self, scores: list[float]) -> int:
        """Half the time a close rival to the best move; otherwise any, as the coach meets those."""
        rivals = sorted(range(len(scores)), key=scores.__getitem__, reverse=True)[1:]
        return self._rng.choice(rivals[:2] if self._rng.random() < 0.5 else rivals)

    def _score(self, game: Playing) -> None:
        """Work back from the result: the returns of TD(lambda), for each seat alone."""
        assert game.round.outcome is not None
        winner = game.round.outcome.winner
        returns = [0.5 if winner is None else float(winner == seat) for seat in (0, 1)]
        for seat, place, estimate in reversed(game.trail):
            self.targets[place] = returns[seat]
            returns[seat] += TRUST * (estimate - returns[seat])
        self.finished += 1
