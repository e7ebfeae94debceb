"""The one module that imports `trueskill`, whose licence keeps its name to non-commercial use."""

import math
import warnings
from collections.abc import Iterable, Sequence
from typing import Any

with warnings.catch_warnings():
    # Its docstrings hold invalid escapes: a DeprecationWarning, and from 3.12 a SyntaxWarning.
    warnings.simplefilter("ignore", SyntaxWarning)
    warnings.simplefilter("ignore", DeprecationWarning)
    import trueskill

PRIOR_MEAN: float = trueskill.MU
PRIOR_DEVIATION: float = trueskill.SIGMA
BETA: float = trueskill.BETA

_ROOT_HALF = math.sqrt(0.5)
_PEAK = 1 / math.sqrt(math.tau)


# The package's own normal curve is a polynomial in Python: slower, and good to seven digits only.
def _cdf(x: float) -> float:
    return 0.5 * math.erfc(-x * _ROOT_HALF)


def _pdf(x: float) -> float:
    return _PEAK * math.exp(-0.5 * x * x)


class Model:
    """TrueSkill for skills that never drift. Leads and margins are in standard deviations."""

    def __init__(self, draw_probability: float) -> None:
        self._env = trueskill.TrueSkill(
            tau=0, draw_probability=draw_probability, backend=(_cdf, _pdf, trueskill.backends.ppf)
        )
        self.draw_margin: float = trueskill.calc_draw_margin(draw_probability, 2, self._env)

    def v(self, drawn: bool, leads: Iterable[float], margins: Iterable[float]) -> list[float]:
        """How far each result moves the mean of its lead."""
        return list(map(self._env.v_draw if drawn else self._env.v_win, leads, margins))

    def w(self, drawn: bool, leads: Iterable[float], margins: Iterable[float]) -> list[float]:
        """What share of its lead's variance each result takes away."""
        return list(map(self._env.w_draw if drawn else self._env.w_win, leads, margins))


class Ladder:
    """The package as it is usually run: its defaults, and one game after another."""

    def __init__(self) -> None:
        self._env = trueskill.TrueSkill()
        self._ratings: dict[int, Any] = {}

    def rate(self, bots: Sequence[int], places: Sequence[int]) -> None:
        teams = self._env.rate([(self._rating(bot),) for bot in bots], ranks=places)
        self._ratings.update((bot, team[0]) for bot, team in zip(bots, teams, strict=True))

    def mu_and_sigma(self, bot: int) -> tuple[float, float]:
        rating = self._rating(bot)
        return rating.mu, rating.sigma

    def _rating(self, bot: int) -> Any:
        return self._ratings[bot] if bot in self._ratings else self._env.create_rating()
