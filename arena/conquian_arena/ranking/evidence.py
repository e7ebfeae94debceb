"""The results of the deals between ranked versions, gathered into terms for the fit."""

from collections.abc import Collection, Sequence
from itertools import permutations

import numpy as np

from conquian_arena.ranking.results import deal_comparisons
from conquian_arena.ranking.skill import Floats
from conquian_arena.records.tallies import DealTallies, Integers
from conquian_arena.records.totals import Verdict

_DRAW_SHARES = (0.02, 0.9)


class Evidence:
    """A term stands for all the results in which a beat b, or they drew. The wins come first.

    `a` and `b` are rows: indices into `bots`, the versions that have a result.
    """

    def __init__(self, deals: DealTallies, ranked: Collection[int]) -> None:
        self._ending, self._deals, ids = _in_order(deals)
        self._wins, self._draws, forfeits = _results_by_ending(deals.endings, len(ids))

        self._seat(sorted(ranked), ids)
        wins, draws = self._by_pair(self._wins), self._by_pair(self._draws)
        unforfeited = wins.sum() - self._by_pair(forfeits).sum() + draws.sum() / 2
        share = draws.sum() / 2 / max(unforfeited, 1)
        self.draw_probability = float(np.clip(share, *_DRAW_SHARES))

        rated = np.flatnonzero((wins + wins.T + draws).any(axis=0))
        if len(rated) < len(self.bots):
            self._seat([self.bots[row] for row in rated], ids)
            wins, draws = wins[np.ix_(rated, rated)], draws[np.ix_(rated, rated)]

        won, drawn = np.nonzero(wins), np.nonzero(np.triu(draws))
        self.win_terms = len(won[0])
        self.a, self.b = np.concatenate([won, drawn], axis=1)
        self.results = np.concatenate([wins[won], draws[drawn]])
        sat = np.zeros(len(rated) + 1)
        for place, rows in enumerate(self._rows):
            is_first_place = (self._rows[:place] != rows).all(axis=0)
            sat += np.bincount(rows, np.where(is_first_place, self._deals, 0), len(sat))
        self.deals_by_bot = np.asarray(sat, np.int64)[:-1]

    def scatter(self, slopes: Floats) -> Floats:
        """The sum over deals of the products of their pulls on two bots.

        One result of a term pulls its `a` up by that term's slope, and its `b` down.
        """
        side = len(self.bots) + 1
        cells, wins = self.a * side + self.b, self.win_terms
        win_slopes = np.bincount(cells[:wins], slopes[:wins], side**2)
        draw_slopes = np.bincount(cells[wins:], slopes[wins:], side**2)
        pulls = np.zeros(self._rows.shape)
        for i, j in permutations(range(len(pulls)), 2):
            cell = self._cells(i, j)
            pull = self._wins[i, j][self._ending] * win_slopes[cell]
            pull += self._draws[i, j][self._ending] * draw_slopes[cell]
            pulls[i] += pull
            pulls[j] -= pull

        scatter = np.zeros(side**2)
        for i, j in np.ndindex(len(pulls), len(pulls)):
            scatter += np.bincount(self._cells(i, j), self._deals * pulls[i] * pulls[j], side**2)
        return scatter.reshape(side, side)[:-1, :-1]

    def _seat(self, bots: list[int], ids: Integers) -> None:
        """Give each of `bots` a row. All other versions share one spare row, past theirs."""
        self.bots = bots
        self._rows = np.where(np.isin(ids, bots), np.searchsorted(bots, ids), len(bots))

    def _cells(self, i: int, j: int) -> Integers:
        """For each tally, where the bots in places i and j meet in a flattened square of rows."""
        cells: Integers = self._rows[i] * (len(self.bots) + 1) + self._rows[j]
        return cells

    def _by_pair(self, by_ending: Floats) -> Floats:
        """Add up one kind of result, for each bot against each other."""
        side = len(self.bots) + 1
        results = np.zeros(side**2)
        for i, j in permutations(range(len(self._rows)), 2):
            each = self._deals * by_ending[i, j][self._ending]
            results += np.bincount(self._cells(i, j), each, side**2)
        square = results.reshape(side, side)[:-1, :-1]
        np.fill_diagonal(square, 0)  # a baseline that fills several seats meets itself
        return square


def _in_order(deals: DealTallies) -> tuple[Integers, Integers, Integers]:
    """The tallies' endings, counts and bots in a fixed order, since sums of floats depend on it."""
    ranks = np.argsort(np.argsort([repr(verdicts) for verdicts in deals.endings]))
    order = np.lexsort([deals.counts, ranks[deals.ending], *deals.bots[::-1]])
    return deals.ending[order], deals.counts[order], deals.bots.take(order, axis=1)


def _results_by_ending(
    endings: Sequence[tuple[Verdict, ...]], seats: int
) -> tuple[Floats, Floats, Floats]:
    """Wins, draws and wins by forfeit of place i against place j, as [i, j, ending]."""
    wins, draws, forfeits = np.zeros((3, seats, seats, len(endings)))
    for ending, verdicts in enumerate(endings):
        for i, j, drawn, forfeited in deal_comparisons(verdicts):
            if drawn:
                draws[i, j, ending] += 1
                draws[j, i, ending] += 1
            else:
                wins[i, j, ending] += 1
            if forfeited:
                forfeits[i, j, ending] += 1
    return wins, draws, forfeits
