"""TrueSkill fitted to all results at once, by expectation propagation.

A version never changes, so nothing should be forgotten and the order of games should not matter.
Equal results share one Gaussian term, which keeps the cost to the number of pairings.
"""

import math
from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from conquian_arena.errors import ArenaError, argument
from conquian_arena.ranking.evidence import Evidence
from conquian_arena.ranking.skill import (
    BETA,
    PRIOR_DEVIATION,
    PRIOR_MEAN,
    Floats,
    after_draw,
    after_win,
    draw_margin,
)
from conquian_arena.records.tallies import DealTallies, Integers

PROVISIONAL_DEALS = 50
_TOLERANCE = 1e-7
_MOST_STEPS = 2000
# In deviations. A long chain of clean sweeps goes further, to where the normal curve underflows.
_SUREST_LEAD = 25


@dataclass(frozen=True)
class Fit:
    """Each array has a row for each of `bots`: those that have a result."""

    bots: list[int]
    draw_probability: float
    mu: Floats
    sigma: Floats
    gap_sigma: Floats  # of the difference between two ratings; infinite where nothing links them
    deals: Integers
    group: Integers  # the same number for bots that a chain of results connects


def fit(deals: DealTallies, ranked: Collection[int]) -> Fit:
    """Rate the `ranked` versions on their results against each other in these deals."""
    evidence = Evidence(deals, ranked)
    skill, covariance = _propagate(evidence)
    measured = covariance @ _deal_scatter(evidence, skill) @ covariance

    # Results fix only differences, so each group's mean is the origin of its ratings.
    group = _groups(evidence)
    linked = group[:, None] == group
    centre = np.eye(len(group)) - linked / linked.sum(axis=1)
    measured, modelled = centre @ measured @ centre, centre @ covariance @ centre

    # A few deals may happen to agree, so their own scatter is not trusted alone.
    thin = evidence.deals_by_bot < PROVISIONAL_DEALS
    variance = np.maximum(measured.diagonal(), np.where(thin, modelled.diagonal(), 0))
    least_gaps = np.where(thin[:, None] | thin, _gap_variance(modelled), 0)
    gaps = np.maximum(_gap_variance(measured), least_gaps)
    return Fit(
        bots=evidence.bots,
        draw_probability=evidence.draw_probability,
        mu=PRIOR_MEAN + skill,
        sigma=np.sqrt(np.maximum(variance, 0)),
        gap_sigma=np.where(linked, np.sqrt(np.maximum(gaps, 0)), np.inf),
        deals=evidence.deals_by_bot,
        group=group,
    )


def _propagate(evidence: Evidence) -> tuple[Floats, Floats]:
    """The mean and covariance of the skills, measured from the prior's mean."""
    a, b, results = evidence.a, evidence.b, evidence.results
    size = len(evidence.bots)
    cells = a * size + b
    terms = np.zeros((2, len(a)))  # in natural parameters
    before, was_still = np.full(2 * size, np.inf), False
    stride, last_step = 1.0, None
    for _ in range(_MOST_STEPS):
        precision, pull = terms
        ties = np.bincount(cells, results * precision, size * size).reshape(size, size)
        ties = ties + ties.T
        covariance = np.linalg.inv(np.diag(ties.sum(axis=1) + PRIOR_DEVIATION**-2) - ties)
        pulls = results * pull
        skill = covariance @ (np.bincount(a, pulls, size) - np.bincount(b, pulls, size))

        now = np.concatenate([skill, np.sqrt(covariance.diagonal())])
        still = bool(np.all(np.abs(now - before) < _TOLERANCE))
        if still and was_still:  # one short stride alone proves little
            return skill, covariance
        before, was_still = now, still

        # Take one result out of each term, and let TrueSkill put it back.
        spread = _gap_variance(covariance).take(cells)
        variance = 1 / (1 / spread - precision)
        lead = variance * ((skill[a] - skill[b]) / spread - pull)
        scale = np.sqrt(variance + 2 * BETA**2)
        v, w = _after_results(evidence, lead, scale)
        step = np.stack([w, w * lead + v * scale]) / (scale**2 - variance * w) - terms
        if last_step is not None:
            stride = _next_stride(stride, last_step, step)
        terms += stride * step
        last_step = step
    raise ArenaError(
        f"The ratings did not settle in {_MOST_STEPS} steps. The games are safe, and"
        f" the table with {argument('sequential', True)} rates them another way. "
        "Please report this."
    )


def _next_stride(stride: float, last_step: Floats, step: Floats) -> float:
    """How much of `step` to take, from a quarter to all of it (Aitken's relaxation).

    Whole steps usually settle soonest, but swing for ever on a one-sided record. The more a step
    turns back on the last one, the less of it is taken.
    """
    turn = last_step - step
    along = np.vdot(last_step, turn)
    if along <= 0:  # the steps are growing, in one direction
        return 1.0
    return float(np.clip(stride * along / np.vdot(turn, turn), 0.25, 1))


def _after_results(evidence: Evidence, lead: Floats, scale: Floats) -> tuple[Floats, Floats]:
    """TrueSkill's v and w for each term, whose lead has the standard deviation `scale`."""
    lead = (lead / scale).clip(-_SUREST_LEAD, _SUREST_LEAD)
    margin = draw_margin(evidence.draw_probability) / scale
    wins = evidence.win_terms
    v_won, w_won = after_win(lead[:wins], margin[:wins])
    v_drawn, w_drawn = after_draw(lead[wins:], margin[wins:])
    return np.concatenate([v_won, v_drawn]), np.concatenate([w_won, w_drawn])


def _deal_scatter(evidence: Evidence, skill: Floats) -> Floats:
    """How much whole deals disagree about the skills. The games of one deal share their luck."""
    lead = skill[evidence.a] - skill[evidence.b]
    scale = np.full(len(lead), math.sqrt(2) * BETA)
    v, _ = _after_results(evidence, lead, scale)
    return evidence.scatter(v / scale) + np.eye(len(skill)) / PRIOR_DEVIATION**2


def _gap_variance(covariance: Floats) -> Floats:
    variance = covariance.diagonal()
    return variance[:, None] + variance - 2 * covariance


def _groups(evidence: Evidence) -> Integers:
    """Label each bot with the lowest row that results connect it to."""
    group = np.arange(len(evidence.bots))
    while (group[evidence.a] != group[evidence.b]).any():
        np.minimum.at(group, evidence.a, group[evidence.b])
        np.minimum.at(group, evidence.b, group[evidence.a])
    return group
