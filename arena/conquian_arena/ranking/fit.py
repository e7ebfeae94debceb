"""TrueSkill fitted to all results at once, by expectation propagation.

A version never changes, so nothing should be forgotten and the order of games should not matter.
Equal results share one Gaussian term, which keeps the cost to the number of pairings.
"""

import math
from collections import Counter
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from conquian_arena.errors import ArenaError
from conquian_arena.ranking.results import deal_results
from conquian_arena.ranking.skill import BETA, PRIOR_DEVIATION, PRIOR_MEAN, Model
from conquian_arena.records.totals import DealTally

PROVISIONAL_DEALS = 50
_DRAW_SHARES = (0.02, 0.9)
_TOLERANCE = 1e-7
_MOST_STEPS = 2000
# In deviations. A long chain of clean sweeps goes further, to where the normal curve underflows.
_SUREST_LEAD = 25

Floats = NDArray[np.float64]
Indices = NDArray[np.intp]


@dataclass(frozen=True)
class Fit:
    """Each array has a row for each of `bots`: those that have a result."""

    bots: list[int]
    draw_probability: float
    mu: Floats
    sigma: Floats
    gap_sigma: Floats  # of the difference between two ratings; infinite where nothing links them
    deals: Indices
    group: Indices  # the same number for bots that a chain of results connects


def fit(deals: Iterable[DealTally], ranked: Collection[int]) -> Fit:
    """Rate the `ranked` entrants on their results against each other in these deals."""
    evidence = _Evidence(deals, ranked)
    model = Model(evidence.draw_probability)
    skill, covariance = _propagate(evidence, model)
    measured = covariance @ _deal_scatter(evidence, model, skill) @ covariance

    # Results fix only differences, so each group's mean is the origin of its ratings.
    group = _groups(evidence)
    linked = group[:, None] == group
    centre = np.eye(len(group)) - linked / linked.sum(axis=1)
    measured, modelled = centre @ measured @ centre, centre @ covariance @ centre

    # A few deals may happen to agree, so their own scatter is not trusted alone.
    thin = evidence.deals_by_bot < PROVISIONAL_DEALS
    variance = np.maximum(measured.diagonal(), thin * modelled.diagonal())
    gaps = np.maximum(_gap_variance(measured), (thin[:, None] | thin) * _gap_variance(modelled))
    return Fit(
        bots=evidence.bots,
        draw_probability=evidence.draw_probability,
        mu=PRIOR_MEAN + skill,
        sigma=np.sqrt(np.maximum(variance, 0)),
        gap_sigma=np.where(linked, np.sqrt(np.maximum(gaps, 0)), np.inf),
        deals=evidence.deals_by_bot,
        group=group,
    )


class _Evidence:
    """The deals as arrays. A term stands for all the results in which a beat b, or they drew."""

    def __init__(self, deals: Iterable[DealTally], ranked: Collection[int]) -> None:
        tallies = sorted(deals, key=_canonical)  # sums of floats depend on their order
        terms: dict[tuple[int, int, bool], int] = {}
        uses: list[tuple[int, int, int, int]] = []
        unforfeited: Counter[bool] = Counter()
        for row, (lineup, verdicts, count) in enumerate(tallies):
            for i, j, drawn, forfeited in deal_results(verdicts):
                a, b = lineup[i], lineup[j]
                if a != b and a in ranked and b in ranked:
                    key = (b, a, True) if drawn and b < a else (a, b, drawn)
                    if key[0] != a:
                        i, j = j, i
                    uses.append((terms.setdefault(key, len(terms)), row, i, j))
                    if not forfeited:
                        unforfeited[drawn] += count

        share = unforfeited[True] / max(unforfeited.total(), 1)
        self.draw_probability = min(max(share, _DRAW_SHARES[0]), _DRAW_SHARES[1])
        self.bots = sorted({bot for a, b, _ in terms for bot in (a, b)})
        index = {bot: row for row, bot in enumerate(self.bots)}
        size = len(self.bots)

        # By term.
        self.a = np.array([index[a] for a, _, _ in terms], dtype=np.intp)
        self.b = np.array([index[b] for _, b, _ in terms], dtype=np.intp)
        self.drawn = np.array([drawn for _, _, drawn in terms], dtype=bool)
        # By tally. All the bots without a rating share one spare row, past the others.
        self.deals = np.array([tally.deals for tally in tallies], dtype=float)
        members = [[index.get(bot, size) for bot in tally.lineup] for tally in tallies]
        self.members = np.array(members or np.empty((0, 2)), dtype=np.intp)
        # By result within a tally: its term, its tally, and the places of a and b in the lineup.
        self.term, self.tally, self.place_a, self.place_b = (
            np.array(uses, dtype=np.intp).reshape(-1, 4).T
        )

        self.results = np.bincount(self.term, self.deals[self.tally], len(terms))
        sat = np.repeat(self.deals, self.members.shape[1])
        self.deals_by_bot = np.bincount(self.members.ravel(), sat, size + 1)[:size].astype(np.intp)

    def each_term(
        self,
        function: Callable[[bool, list[float], list[float]], list[float]],
        leads: Floats,
        margins: Floats,
    ) -> Floats:
        leads = leads.clip(-_SUREST_LEAD, _SUREST_LEAD)
        values = np.empty(len(leads))
        for drawn in (False, True):
            chosen = self.drawn == drawn
            values[chosen] = function(drawn, leads[chosen].tolist(), margins[chosen].tolist())
        return values


def _canonical(tally: DealTally) -> tuple[object, ...]:
    return tally.lineup, deal_results(tally.verdicts), tally.deals


def _propagate(evidence: _Evidence, model: Model) -> tuple[Floats, Floats]:
    """The mean and covariance of the skills, measured from the prior's mean."""
    a, b, results = evidence.a, evidence.b, evidence.results
    size = len(evidence.bots)
    precision, pull = np.zeros(len(a)), np.zeros(len(a))  # each term, in natural parameters
    before = np.full(2 * size, np.inf)
    for _ in range(_MOST_STEPS):
        ties = np.bincount(a * size + b, results * precision, size * size).reshape(size, size)
        ties = ties + ties.T
        covariance = np.linalg.inv(np.diag(ties.sum(axis=1) + PRIOR_DEVIATION**-2) - ties)
        pulls = results * pull
        skill = covariance @ (np.bincount(a, pulls, size) - np.bincount(b, pulls, size))

        now = np.concatenate([skill, np.sqrt(covariance.diagonal())])
        if np.all(np.abs(now - before) < _TOLERANCE):
            return skill, covariance
        before = now

        # Take one result out of each term, and let TrueSkill put it back.
        spread = _gap_variance(covariance)[a, b]
        variance = 1 / (1 / spread - precision)
        lead = variance * ((skill[a] - skill[b]) / spread - pull)
        scale = np.sqrt(variance + 2 * BETA**2)
        v = evidence.each_term(model.v, lead / scale, model.draw_margin / scale)
        w = evidence.each_term(model.w, lead / scale, model.draw_margin / scale)
        remainder = scale**2 - variance * w
        # Half steps, because whole ones swing for ever on a one-sided record.
        precision = (precision + w / remainder) / 2
        pull = (pull + (w * lead + v * scale) / remainder) / 2
    raise ArenaError(
        f"The ratings did not settle in {_MOST_STEPS} steps. The games are safe, and"
        " `conquian table --sequential` rates them another way. Please report this."
    )


def _deal_scatter(evidence: _Evidence, model: Model, skill: Floats) -> Floats:
    """How much whole deals disagree about the skills. The games of one deal share their luck."""
    size = len(skill)
    scale = math.sqrt(2) * BETA
    leads = (skill[evidence.a] - skill[evidence.b]) / scale
    margins = np.full(len(leads), model.draw_margin / scale)
    slopes = evidence.each_term(model.v, leads, margins)[evidence.term] / scale

    members = evidence.members
    by_place = np.zeros(members.shape)
    np.add.at(by_place, (evidence.tally, evidence.place_a), slopes)
    np.add.at(by_place, (evidence.tally, evidence.place_b), -slopes)
    products = evidence.deals[:, None, None] * by_place[:, :, None] * by_place[:, None, :]
    scatter = np.zeros((size + 1, size + 1))
    np.add.at(scatter, (members[:, :, None], members[:, None, :]), products)
    return scatter[:size, :size] + np.eye(size) / PRIOR_DEVIATION**2


def _gap_variance(covariance: Floats) -> Floats:
    variance = covariance.diagonal()
    return variance[:, None] + variance - 2 * covariance


def _groups(evidence: _Evidence) -> Indices:
    """Label each bot with the lowest row that results connect it to."""
    group = np.arange(len(evidence.bots))
    while (group[evidence.a] != group[evidence.b]).any():
        np.minimum.at(group, evidence.a, group[evidence.b])
        np.minimum.at(group, evidence.b, group[evidence.a])
    return group
