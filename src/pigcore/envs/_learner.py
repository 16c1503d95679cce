"""Pig as a Gymnasium environment: one learner against policies."""

from __future__ import annotations

import copy
from collections.abc import Sequence
from typing import Any

import gymnasium
import numpy as np
from numpy.typing import NDArray

from .._play.bot import Bot
from .._play.game import PigGame
from .._play.policies import HoldAt
from .._play.protocols import Policy
from .._rules import checks
from .._rules.errors import GameOverError, IllegalMoveError, TurnLimitError
from .._rules.rules import PIG, Rules, check_table_size
from . import _shared


class PigEnv(gymnasium.Env[NDArray[np.int64], np.int64]):
    """The learner has seat 0, and a roll-off picks who starts."""

    metadata: dict[str, Any] = {"render_modes": ["ansi"], "render_fps": 1}  # noqa: RUF012

    def __init__(
        self,
        opponents: Sequence[Policy] = (HoldAt(20),),
        rules: Rules = PIG,
        render_mode: str | None = None,
    ) -> None:
        opponents = checks.several("opponents", opponents, checks.MAX_PLAYERS)
        check_table_size(1 + len(opponents), checks.instance("rules", rules, Rules))
        # A policy with `reset` serves one seat of one game, and vector environments run many.
        self._bots = [
            Bot(f"opponent_{seat}", copy.deepcopy(policy) if hasattr(policy, "reset") else policy)
            for seat, policy in enumerate(opponents, 1)
        ]
        self._rules = rules
        self._game: PigGame | None = None
        self._is_done = self._is_stuck = False
        self.render_mode = _shared.check_render_mode(render_mode)
        self.action_space = gymnasium.spaces.Discrete(2)
        self.observation_space = _shared.observation_space(1 + len(opponents))

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[NDArray[np.int64], dict[str, Any]]:
        super().reset(seed=seed)
        game_seed = int(self.np_random.integers(2**63))
        self._game = game = PigGame(["learner", *self._bots], self._rules, seed=game_seed)
        self._is_done = self._is_stuck = False
        # If the opponents finish the game now, the first step reports it: `reset` cannot.
        self._let_opponents_play(game)
        return _shared.encode(game.state, 0), _info(game)

    def step(self, action: np.int64) -> tuple[NDArray[np.int64], float, bool, bool, dict[str, Any]]:
        if (game := self._game) is None:
            raise IllegalMoveError("there is no game yet: call reset()")
        if self._is_done:
            raise GameOverError("the episode has ended: call reset()")
        if not self._is_stuck:
            _shared.move(game, action)
            self._let_opponents_play(game)
        truncated = self._is_stuck or _shared.is_endless(game)
        self._is_done = game.is_over or truncated
        reward = game.state.shares[0] if game.is_over else 0.0
        return _shared.encode(game.state, 0), reward, game.is_over, truncated, _info(game)

    def render(self) -> Any:
        return _shared.picture(self._game) if self._game and self.render_mode else None

    def _let_opponents_play(self, game: PigGame) -> None:
        try:
            game.play()
        except TurnLimitError:
            self._is_stuck = True


def _info(game: PigGame) -> dict[str, Any]:
    return {"action_mask": np.array([1, game.state.can_hold], np.int8)}
