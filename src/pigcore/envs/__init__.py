"""Environments for reinforcement learning. Needs the extra ``rl``.

Importing this registers ``pigcore/Pig-v0`` with Gymnasium. PettingZoo's is in :mod:`.pig_v0`.
"""

from .._extras import needs_extra

with needs_extra("rl", __name__):
    import gymnasium

    from . import pig_v0
    from ._shared import encode

__all__ = ["encode", "pig_v0"]

gymnasium.register("pigcore/Pig-v0", entry_point="pigcore.envs._learner:PigEnv")
