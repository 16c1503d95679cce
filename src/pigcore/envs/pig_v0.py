"""Pig as a PettingZoo AEC environment, in which every seat is an agent."""

from __future__ import annotations

from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray
from pettingzoo import AECEnv
from pettingzoo.utils.wrappers import OrderEnforcingWrapper

from .._play.game import PigGame
from .._rules import checks
from .._rules.rules import PIG, Rules
from . import _shared

__all__ = ["env", "raw_env"]


def env(
    rules: Rules = PIG, players: int = 2, render_mode: str | None = None
) -> AECEnv[str, Any, Any]:
    """Return :class:`raw_env`, wrapped to refuse calls before ``reset``."""
    return OrderEnforcingWrapper(raw_env(rules, players, render_mode))


class raw_env(AECEnv[str, Any, Any]):
    """The agents ``player_0``, ``player_1`` and so on, of whom a roll-off picks the first to move.

    Action 0 rolls and 1 holds; a hold that is not allowed rolls. An observation has the array of
    :func:`~pigcore.envs.encode` as ``"observation"``, and an ``int8`` ``"action_mask"``. The only
    reward is the share of the win, at the end.
    """

    metadata: dict[str, Any] = {  # noqa: RUF012
        "name": "pig_v0",
        "render_modes": ["ansi"],
        "is_parallelizable": False,
    }

    def __init__(
        self, rules: Rules = PIG, players: int = 2, render_mode: str | None = None
    ) -> None:
        super().__init__()  # type: ignore[no-untyped-call]
        self._rules = checks.instance("rules", rules, Rules)
        players = checks.whole("players", players, 2, rules.max_players)
        self._rng = np.random.default_rng()
        self.render_mode = _shared.check_render_mode(render_mode)
        self.possible_agents = [f"player_{seat}" for seat in range(players)]
        self.action_spaces = {agent: spaces.Discrete(2) for agent in self.possible_agents}
        self.observation_spaces = {
            agent: spaces.Dict(
                observation=_shared.observation_space(players),
                action_mask=spaces.Box(0, 1, (2,), np.int8),
            )
            for agent in self.possible_agents
        }

    def observation_space(self, agent: str) -> spaces.Space[Any]:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space[Any]:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        if seed is not None:
            self._rng = np.random.default_rng(seed)
        self._game = PigGame(self.possible_agents, self._rules, rng=self._rng)
        self.agents = self.possible_agents.copy()
        self.agent_selection = self.agents[self._game.state.current]
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = dict.fromkeys(self.agents, False)
        self.infos = {agent: {} for agent in self.agents}

    def observe(self, agent: str) -> dict[str, NDArray[Any]]:
        state, is_up = self._game.state, agent == self._game.current_player
        return {
            "observation": _shared.encode(state, self.possible_agents.index(agent)),
            "action_mask": np.array([is_up, is_up and state.can_hold], np.int8),
        }

    def step(self, action: int | None) -> None:
        if self.terminations[self.agent_selection] or self.truncations[self.agent_selection]:
            self._was_dead_step(action)
            return
        game = self._game
        _shared.move(game, action)
        self.agent_selection = self.agents[game.state.current]
        if game.is_over:
            self.rewards = dict(zip(self.agents, game.state.shares, strict=True))
            self.terminations = dict.fromkeys(self.agents, True)
            self._accumulate_rewards()
        elif _shared.is_endless(game):
            self.truncations = dict.fromkeys(self.agents, True)

    def render(self) -> str | None:
        return _shared.picture(self._game) if self.render_mode else None

    def close(self) -> None:
        pass
