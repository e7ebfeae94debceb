"""The PettingZoo environment: every seat is an agent."""

from random import Random
from typing import Any, SupportsIndex

import numpy as np
from gymnasium import spaces
from pettingzoo import AECEnv

from conquian.errors import ConquianError
from conquian.rl.actions import ACTIONS
from conquian.rl.arguments import RENDER_MODES, checked_render_mode, checked_rules
from conquian.rl.episode import Episode
from conquian.rl.observations import ENCODING_VERSION, OBSERVATION_SIZE, Observation, observation_of
from conquian.rules import Rules


class ConquianEnv(AECEnv):
    metadata = {  # noqa: RUF012
        "name": f"conquian_v{ENCODING_VERSION}",
        "render_modes": list(RENDER_MODES),
        "is_parallelizable": False,
    }

    def __init__(self, rules: Rules | None, render_mode: str | None) -> None:
        super().__init__()
        self.rules, self.render_mode = checked_rules(rules), checked_render_mode(render_mode)
        self.possible_agents = [f"player_{seat}" for seat in range(self.rules.players)]
        self.agents: list[str] = []
        self.action_spaces = {
            agent: spaces.Discrete(len(ACTIONS)) for agent in self.possible_agents
        }
        self.observation_spaces = {
            agent: spaces.Dict(
                observation=spaces.Box(0, 1, (OBSERVATION_SIZE,), np.float32),
                action_mask=spaces.Box(0, 1, (len(ACTIONS),), np.int8),
            )
            for agent in self.possible_agents
        }
        self._rng = Random()
        self._episode: Episode | None = None

    def action_space(self, agent: str) -> spaces.Space[Any]:
        return self.action_spaces[agent]

    def observation_space(self, agent: str) -> spaces.Space[Any]:
        return self.observation_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        if seed is not None:
            self._rng = Random(int(seed))
        self._episode = Episode.start(self.rules, self._rng, {})
        self.agents = self.possible_agents[:]
        self.agent_selection = self.agents[self._episode.seat]
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = dict.fromkeys(self.agents, False)
        self.infos: dict[str, dict[str, Any]] = {agent: {} for agent in self.agents}

    def observe(self, agent: str) -> Observation:
        if agent not in self.possible_agents:
            raise ConquianError(f"There is no agent {agent!r}: they are {self.possible_agents}.")
        return observation_of(self._started().spelling(self.possible_agents.index(agent)))

    def step(self, action: SupportsIndex) -> None:
        episode = self._started()
        if not self.agents:
            raise ConquianError("The game is over. Call reset().")
        if episode.result is not None:
            self._was_dead_step(action)
            return
        episode.act(action)
        self.agent_selection = self.agents[episode.seat]
        if episode.result is not None:
            self.rewards = {agent: episode.reward(seat) for seat, agent in enumerate(self.agents)}
            self.terminations = dict.fromkeys(self.agents, True)
            self._accumulate_rewards()
        if self.render_mode == "human":
            self.render()

    def render(self) -> str | None:
        return self._started().render(self.render_mode)

    def close(self) -> None:
        """There is nothing to release, but PettingZoo requires this beside `render`."""

    def _started(self) -> Episode:
        if self._episode is None:
            raise ConquianError("No game has been dealt. Call reset() first.")
        return self._episode
