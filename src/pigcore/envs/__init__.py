"""Environments for reinforcement learning. Needs the extra ``rl``.

Importing this registers ``pigcore/Pig-v1`` with Gymnasium, and with PettingZoo where
that has a registry. PettingZoo's environment is also in :mod:`.pig_v1`.

``render_mode`` is ``"ansi"`` for a line of text, ``"human"`` to print that after every
reset and step, or ``"rgb_array"`` for a picture with a bar for each score.

``False`` and ``True`` serve as the actions 0 and 1. The ``"state"`` in a reset's
options must be a game in progress, with the environment's rules and seats, which nobody
has left. Other options are ignored. If the opponents finish a game before the learner's
first move, the first step ends the episode with its reward, so that game still counts.

``gymnasium.make_vec`` takes any ``autoreset_mode``, and ``max_episode_steps`` counts
the learner's steps. Where its games run as arrays:

- They share a stream of dice. So a seed is one number, and does not give the episodes
  of a single environment.
- The option ``"reset_mask"`` resets only some games. ``"state"`` is where those start,
  but later episodes start afresh.
- ``call`` knows only ``"action_masks"``.

``vectorization_mode="sync"`` asks for single environments, as ``wrappers`` and a list
of seeds need. Gymnasium then takes the ``autoreset_mode`` in ``vector_kwargs``.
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
