"""The first PettingZoo environment, whose observations hold whole points."""

from typing import Any, SupportsIndex

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray
from pettingzoo import AECEnv
from pettingzoo.utils.wrappers import OrderEnforcingWrapper

from .._rules.rules import PIG
from . import pig_v1
from ._episodes import METADATA, RulesOrData, WholePoints

__all__ = ["env", "raw_env"]


def env(
    rules: RulesOrData = PIG, players: SupportsIndex = 2, render_mode: str | None = None
) -> AECEnv[str, Any, Any]:
    """Return :class:`raw_env`, wrapped to refuse calls before ``reset``."""
    return OrderEnforcingWrapper(raw_env(rules, players, render_mode))


class raw_env(pig_v1.raw_env):
    """The game of :class:`pig_v1.raw_env <pigcore.envs.pig_v1.raw_env>`, without house rules.

    An observation has the array of :func:`~pigcore.envs.encode` as ``"observation"``, and an
    ``int8`` ``"action_mask"``.
    """

    metadata = METADATA | {"name": "pig_v0", "is_parallelizable": False}
    _encoding_type = WholePoints
    _has_masks_in_infos = False

    def __init__(
        self,
        rules: RulesOrData = PIG,
        players: SupportsIndex = 2,
        render_mode: str | None = None,
    ) -> None:
        super().__init__(rules, players, render_mode)
        self.observation_spaces = {
            agent: spaces.Dict(
                observation=space, action_mask=spaces.Box(0, 1, (2,), np.int8)
            )
            for agent, space in self.observation_spaces.items()
        }

    def observe(self, agent: str) -> dict[str, NDArray[Any]]:
        return {
            "observation": super().observe(agent),
            "action_mask": self._mask_of(agent),
        }
