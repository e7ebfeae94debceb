"""Makes the environments. Only they need the extra `rl`, so they are imported on first use."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING

from conquian.bot import Bot
from conquian.rules import Rules

if TYPE_CHECKING:
    from conquian.rl.aec import ConquianEnv
    from conquian.rl.gym import ConquianGymEnv


def env(rules: Rules | None = None, render_mode: str | None = "ansi") -> ConquianEnv:
    """A PettingZoo AEC environment. An episode is one game, which is `classic` unless given."""
    with _needing_extra("env"):
        from conquian.rl.aec import ConquianEnv
    return ConquianEnv(rules, render_mode)


def gym_env(
    opponent: type[Bot] | Bot | Sequence[type[Bot] | Bot],
    rules: Rules | None = None,
    render_mode: str | None = "ansi",
) -> ConquianGymEnv:
    """A Gymnasium environment against one bot in every other seat, or a list in playing order."""
    with _needing_extra("gym_env"):
        from conquian.rl.gym import ConquianGymEnv
    return ConquianGymEnv(opponent, rules, render_mode)


@contextmanager
def _needing_extra(function: str) -> Iterator[None]:
    try:
        yield
    except ModuleNotFoundError as error:
        raise ModuleNotFoundError(
            f"conquian.rl.{function} needs {error.name}, which comes with the extra rl. "
            "In the arena's checkout, run: pip install '.[rl]'",
            name=error.name,
        ) from None
