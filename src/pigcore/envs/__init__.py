"""Environments for reinforcement learning. Needs the extra ``rl``.

Importing this registers ``pigcore/Pig-v1`` with Gymnasium, and with PettingZoo where
that has a registry. PettingZoo's environment is also in :mod:`.pig_v1`.
"""

from .._support import needs_extra

with needs_extra("rl", __name__):
    import gymnasium
    import pettingzoo

    from . import pig_v1
    from ._episodes import as_policy

__all__ = ["as_policy", "pig_v1"]

# A stored spec names these entry points, so they never move.
gymnasium.register(
    "pigcore/Pig-v1",
    entry_point="pigcore.envs._learner:PigEnvV1",
    vector_entry_point="pigcore.envs._vector:make_vector_env",
)
if hasattr(pettingzoo, "register"):
    pettingzoo.register("aec", "pigcore/Pig-v1", pig_v1.env)
