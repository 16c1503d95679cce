"""Pig as a PettingZoo AEC environment, in which every seat is an agent."""

from typing import Any, SupportsIndex

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray
from pettingzoo import AECEnv
from pettingzoo.utils.wrappers import OrderEnforcingWrapper

from .._game.game import PigGame
from .._rules import checks
from .._rules.rules import PIG
from . import _episodes
from ._episodes import METADATA, Encoding, RulesOrData, action_mask

__all__ = ["env", "raw_env"]


def env(
    rules: RulesOrData = PIG, players: SupportsIndex = 2, render_mode: str | None = None
) -> AECEnv[str, Any, Any]:
    """Return :class:`raw_env`, wrapped to refuse calls before ``reset``."""
    return OrderEnforcingWrapper(raw_env(rules, players, render_mode))


class raw_env(AECEnv[str, Any, Any]):
    """The agents ``player_0``, ``player_1`` and so on. A roll-off picks who starts.

    Action 0 rolls and 1 holds; a hold that is not allowed rolls. An observation is a
    flat ``float32`` :ref:`vector <observation>`, and each agent's info has an ``int8``
    ``"action_mask"``. The only reward is the share of the win, at the end.
    """

    metadata = METADATA | {"name": "pig_v1", "is_parallelizable": False}

    def __init__(
        self,
        rules: RulesOrData = PIG,
        players: SupportsIndex = 2,
        render_mode: str | None = None,
    ) -> None:
        super().__init__()  # type: ignore[no-untyped-call]
        self._rules = rules = _episodes.check_rules(rules)
        players = checks.whole("players", players, 2, rules.max_players)
        self._encoding = Encoding(rules, players)
        self._rng = np.random.default_rng()
        self.render_mode = _episodes.check_render_mode(render_mode)
        self.possible_agents = agents = [f"player_{seat}" for seat in range(players)]
        self.action_spaces = {agent: spaces.Discrete(2) for agent in agents}
        self.observation_spaces = {agent: self._encoding.space() for agent in agents}
        self.state_space = self._encoding.space()

    def observation_space(self, agent: str) -> spaces.Space[Any]:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space[Any]:
        return self.action_spaces[agent]

    def reset(
        self, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> None:
        start = _episodes.start_in(options, self._rules, len(self.possible_agents))
        if seed is not None:
            self._rng = np.random.default_rng(seed)
        self.agents = self.possible_agents.copy()
        if start is None:
            self._game = PigGame(self.agents, self._rules, rng=self._rng)
        else:
            self._game = PigGame.from_state(start, self.agents, rng=self._rng)
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = dict.fromkeys(self.agents, False)
        self._show_new_position()

    def step(self, action: int | None) -> None:
        agent = self.agent_selection
        if self.terminations[agent] or self.truncations[agent]:
            self._was_dead_step(action)
            return
        game = self._game
        if _episodes.means_hold(action) and game.state.can_hold:
            game.hold()
        else:
            game.roll()
        if game.is_over:
            self.rewards = dict(zip(self.agents, game.state.shares, strict=True))
            self.terminations = dict.fromkeys(self.agents, True)
            self._accumulate_rewards()
        elif game.revision >= _episodes.move_limit(self._rules, len(self.agents)):
            self.truncations = dict.fromkeys(self.agents, True)
        self._show_new_position()

    def observe(self, agent: str) -> Any:
        return self._encoding.observe(
            self._game.state, self.possible_agents.index(agent)
        )

    def state(self) -> NDArray[Any]:
        """Return the whole position, which is what ``player_0`` observes."""
        return self._encoding.observe(self._game.state, 0)

    def render(self) -> Any:
        return _episodes.render(self._game, self.render_mode)

    def close(self) -> None:
        pass

    def _show_new_position(self) -> None:
        self.agent_selection = self.agents[self._game.state.current]
        self.infos = {a: {"action_mask": np.zeros(2, np.int8)} for a in self.agents}
        if not self._game.is_over:
            mask = action_mask(self._game.state)
            self.infos[self.agent_selection]["action_mask"] = mask
        if self.render_mode == "human":
            self.render()
