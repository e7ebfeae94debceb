"""The Gymnasium environment: the agent has one seat, and bots have the others."""

from collections.abc import Sequence
from random import Random
from typing import Any, SupportsIndex

import gymnasium
import numpy as np
from numpy.typing import NDArray

from conquian.bot import Bot
from conquian.errors import ConquianError, IllegalMove
from conquian.rl.actions import ACTIONS
from conquian.rl.arguments import RENDER_MODES, checked_render_mode, checked_rules
from conquian.rl.batch import Floats
from conquian.rl.episode import Episode
from conquian.rl.observations import OBSERVATION_SIZE, encode
from conquian.rules import Rules


class ConquianGymEnv(gymnasium.Env[Floats, SupportsIndex]):
    metadata = {"render_modes": list(RENDER_MODES), "render_fps": 1}  # noqa: RUF012

    def __init__(
        self,
        opponent: type[Bot] | Bot | Sequence[type[Bot] | Bot],
        rules: Rules | None,
        render_mode: str | None,
    ) -> None:
        self.rules, self.render_mode = checked_rules(rules), checked_render_mode(render_mode)
        self.action_space = gymnasium.spaces.Discrete(len(ACTIONS))
        self.observation_space = gymnasium.spaces.Box(0, 1, (OBSERVATION_SIZE,), np.float32)
        self._opponents = _checked_opponents(opponent, self.rules)
        self._episode: Episode | None = None
        self._seat = 0
        self._ended = False

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Floats, dict[str, Any]]:
        super().reset(seed=seed)
        rng, players = Random(self.np_random.bytes(8)), self.rules.players
        self._seat, self._ended = rng.randrange(players), False
        seats = [(self._seat + place) % players for place in range(1, players)]
        bots = dict(zip(seats, self._opponents, strict=True))
        self._episode = Episode.start(self.rules, rng, bots)
        return self._shown()

    def step(self, action: SupportsIndex) -> tuple[Floats, float, bool, bool, dict[str, Any]]:
        """A masked action forfeits the game. It cannot raise, as Gymnasium may try any."""
        episode = self._started()
        if self._ended:
            raise ConquianError("The game is over. Call reset().")
        try:
            episode.spelling(self._seat).check(action)
        except IllegalMove as refusal:
            self._ended = True
            observation, info = self._shown()
            return observation, -1.0, True, False, info | {"forfeit": str(refusal)}
        episode.act(action)
        self._ended = episode.result is not None
        if self.render_mode == "human":
            self.render()
        observation, info = self._shown()
        return observation, episode.reward(self._seat), self._ended, False, info

    def action_masks(self) -> NDArray[np.bool_]:
        return self._started().spelling(self._seat).mask().astype(bool)

    def render(self) -> Any:
        return self._started().render(self.render_mode)

    def _shown(self) -> tuple[Floats, dict[str, Any]]:
        spelling = self._started().spelling(self._seat)
        return encode(spelling), {"seat": self._seat, "action_mask": spelling.mask()}

    def _started(self) -> Episode:
        if self._episode is None:
            raise ConquianError("No game has been dealt. Call reset() first.")
        return self._episode


def _checked_opponents(given: Any, rules: Rules) -> list[type[Bot] | Bot]:
    others = rules.players - 1
    opponents = list(given) if isinstance(given, list | tuple) else [given] * others
    for bot in opponents:
        if not (isinstance(bot, Bot) or (isinstance(bot, type) and issubclass(bot, Bot))):
            raise ConquianError(
                f"{bot!r} is not a Bot. Give a class or an instance, such as Greedy after "
                "`from conquian_bots.greedy import Greedy`."
            )
    if len(opponents) != others:
        raise ConquianError(f"{rules} needs one opponent or a list of {others}, not {len(given)}.")
    return opponents
