"""Many episodes of ``pigcore/Pig-v1`` at once, on the arrays of `Batch`."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import gymnasium
import numpy as np
from gymnasium.vector import AutoresetMode, SyncVectorEnv, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import ArrayLike, NDArray

from .._arrays.games import (
    MAX_SEATS,
    Bools,
    Floats,
    Games,
    Ints,
    RowPolicy,
    as_arrays,
    shares,
)
from .._game.bot import view_of
from .._game.log import MAX_THROWS_IN_A_TURN
from .._game.protocols import Policy
from .._rules import checks
from .._rules.checks import show
from .._rules.errors import GameOverError, IllegalMoveError, PolicyError, SetupError
from .._rules.rules import PIG, Rules, is_plain
from .._rules.state import State, opening
from ..analysis import Optimal, solve
from ._episodes import Encoding, RulesOrData, check_rules, move_limit, start_in
from ._learner import DEFAULT_OPPONENTS, check_opponents

Observations = NDArray[np.float32]
Info = dict[str, Any]


def make_vector_env(
    num_envs: int = 1,
    opponents: Sequence[Policy | str] = DEFAULT_OPPONENTS,
    rules: RulesOrData = PIG,
    render_mode: str | None = None,
    max_episode_steps: int | None = None,
    autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
) -> VectorEnv[Any, Any, Any]:
    """Return arrays where they can play, or else single environments."""
    rules = check_rules(rules)
    policies = check_opponents(opponents, rules)
    num_envs = checks.whole("num_envs", num_envs, 1, MAX_SEATS // (1 + len(policies)))
    if max_episode_steps is not None:
        max_episode_steps = checks.whole("max_episode_steps", max_episode_steps, 1)
    word = getattr(autoreset_mode, "value", autoreset_mode)
    words = [mode.value for mode in AutoresetMode]
    mode = AutoresetMode(checks.choice("autoreset_mode", word, words))
    row_policies = None if render_mode else _opponents_as_arrays(policies, rules)
    if row_policies:
        return PigVectorEnv(num_envs, row_policies, rules, mode, max_episode_steps)
    options: Info = {"opponents": policies, "rules": rules, "render_mode": render_mode}
    make_one = partial(gymnasium.make, "pigcore/Pig-v1", max_episode_steps, **options)
    return SyncVectorEnv([make_one] * num_envs, autoreset_mode=mode)


def _opponents_as_arrays(
    opponents: Sequence[Policy], rules: Rules
) -> list[RowPolicy] | None:
    if not is_plain(rules):
        return None
    row_policies = []
    for opponent in opponents:
        policy = view_of(opponent).policy
        if type(policy) is Optimal:
            policy = solve(rules)
        row_policy = as_arrays(policy, 1 + len(opponents), rules)
        if row_policy is None:
            return None
        row_policies.append(row_policy)
    return row_policies


class PigVectorEnv(VectorEnv[Observations, ArrayLike, NDArray[Any]]):
    """The learner has seat 0, and between steps is up in every game in progress."""

    def __init__(
        self,
        num_envs: int,
        opponents: list[RowPolicy],
        rules: Rules,
        autoreset_mode: AutoresetMode,
        max_episode_steps: int | None,
    ) -> None:
        players = 1 + len(opponents)
        self._opponents, self._encoding = opponents, Encoding(rules, players)
        self._autoreset_mode, self._max_steps = autoreset_mode, max_episode_steps
        self._games = Games(num_envs, players, rules)
        self._openings = Games.from_states(
            [opening(players, n, rules) for n in range(players)]
        )
        self._steps = np.zeros(num_envs, np.int64)  # The learner's, in this episode.
        self._moves = np.zeros(num_envs, np.int64)  # All seats', in this episode.
        self._has_ended = np.zeros(num_envs, bool)  # Whether a step has told the end.
        self._has_started = False

        self.num_envs = num_envs
        self.metadata = {"render_modes": [], "autoreset_mode": autoreset_mode}
        self.single_action_space = gymnasium.spaces.Discrete(2)
        self.single_observation_space = self._encoding.space()
        self.action_space = batch_space(self.single_action_space, num_envs)
        self.observation_space = batch_space(self.single_observation_space, num_envs)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observations, Info]:
        number = checks.as_integer(seed)
        if seed is not None and number is None:
            raise SetupError(
                "these games share their dice, so seed must be one number, not "
                f"{show(seed)}: for a seed each, give make_vec "
                'vectorization_mode="sync"'
            )
        start = start_in(options, self._games.rules, self._games.players)
        mask = (options or {}).get("reset_mask")
        where = self._games.check_bools(
            True if mask is None else mask, "reset_mask", "terminated"
        )
        if not where.all():
            self._check_has_started()
        super().reset(seed=number)
        self._start_episodes(where.nonzero()[0], start)
        self._has_started = True
        self._let_opponents_play(where)
        return self._encoding.observe_all(self._games), self._info()

    def step(
        self, actions: ArrayLike
    ) -> tuple[Observations, Floats, Bools, Bools, Info]:
        games, holds = self._games, self._check_step(actions)
        is_running = ~self._has_ended
        # The opponents may have finished a game, or got stuck, before the learner's
        # first move.
        is_up = is_running & ~games.is_over & (games.current == 0)
        rows = is_up.nonzero()[0]
        games.move(rows, holds[rows], self.np_random.random(len(rows)))
        self._moves += is_up
        self._steps += 1
        self._start_episodes((~is_running).nonzero()[0])
        self._let_opponents_play(is_up | ~is_running)

        terminated = is_running & games.is_over
        truncated = is_running & self._is_cut_short()
        rewards, finished = np.zeros(self.num_envs), terminated.nonzero()[0]
        rewards[finished] = shares(games.scores(finished), terminated[finished])[0]
        self._has_ended = terminated | truncated
        final = {}
        if self._autoreset_mode is AutoresetMode.SAME_STEP:
            final = self._restart_at_once()
        observations, info = self._encoding.observe_all(games), self._info() | final
        return observations, rewards, terminated, truncated, info

    def call(self, name: str) -> tuple[Bools, ...]:
        """Return each game's `action_masks`, as a `SyncVectorEnv` would."""
        if name != "action_masks":
            raise AttributeError(
                f'games that run as arrays have only "action_masks", not {show(name)}: '
                'for single environments, give make_vec vectorization_mode="sync"'
            )
        self._check_has_started()
        return tuple(self._masks().astype(bool))

    get_attr = call

    def render(self) -> None:
        """Return nothing: a `render_mode` gets single environments instead."""

    def _start_episodes(self, rows: Ints, start: State | None = None) -> None:
        # A roll-off gives every seat the same chance to open, so one draw replaces it.
        starts = self._openings if start is None else Games.from_states([start])
        picks = self.np_random.integers(len(starts), size=len(rows))
        self._games.copy_from(starts, picks, rows)
        self._steps[rows], self._moves[rows], self._has_ended[rows] = 0, 0, False

    def _let_opponents_play(self, where: Bools) -> None:
        """Give each opponent a turn in these games. One without end stays open."""
        games = self._games
        for seat, policy in enumerate(self._opponents, 1):
            is_up = where & (games.current == seat) & ~games.is_over
            going = rows = is_up.nonzero()[0]
            for _ in range(MAX_THROWS_IN_A_TURN):
                if not len(going):
                    break
                self._moves[going] += 1
                holds = games.can_hold(going) & policy(games, going)
                going = going.compress(~holds)
                goes_on = games.throw(going, self.np_random.random(len(going)))
                going = going.compress(goes_on)
            games.end_turns(np.setdiff1d(rows, going) if len(going) else rows)

    def _is_cut_short(self) -> Bools:
        games = self._games
        is_stuck = games.current != 0
        is_too_long = self._moves >= move_limit(games.rules, games.players)
        cut: Bools = (is_stuck | is_too_long) & ~games.is_over
        if self._max_steps is not None:
            cut |= self._steps >= self._max_steps
        return cut

    def _restart_at_once(self) -> Info:
        """Start an episode where one has ended, and return the old ones' info."""
        ended = self._has_ended.copy()
        if not ended.any():
            return {}
        rows, observations = ended.nonzero()[0], self._encoding.observe_all(self._games)
        final_obs = np.full(self.num_envs, None, object)
        for row in rows:
            final_obs[row] = observations[row].copy()
        final_info = {
            "action_mask": self._masks() * ended[:, None],
            "_action_mask": ended.copy(),
        }
        self._start_episodes(rows)
        self._let_opponents_play(ended)
        final: Info = {"final_obs": final_obs, "final_info": final_info}
        return final | {f"_{key}": ended.copy() for key in final}

    def _info(self) -> Info:
        return {
            "action_mask": self._masks(),
            "_action_mask": np.ones(self.num_envs, bool),
        }

    def _masks(self) -> NDArray[np.int8]:
        masks = np.ones((self.num_envs, 2), np.int8)
        masks[:, 1] = self._games.can_hold()
        return masks

    def _check_has_started(self) -> None:
        if not self._has_started:
            raise IllegalMoveError(
                "there are no games yet: first call reset(), with no reset_mask"
            )

    def _check_step(self, actions: ArrayLike) -> Bools:
        """Return where the learner asks to hold."""
        self._check_has_started()
        if self._autoreset_mode is AutoresetMode.DISABLED and self._has_ended.any():
            raise GameOverError(
                "episodes have ended: "
                'call reset(options={"reset_mask": terminated | truncated})'
            )
        array = np.asarray(actions)
        is_whole = array.shape == (self.num_envs,) and array.dtype.kind in "biu"
        if not is_whole or array.min() < 0 or array.max() > 1:
            raise PolicyError(
                f"give {self.num_envs} actions, each 0 to roll or 1 to hold, "
                f"not {show(actions)}"
            )
        return array.astype(bool)
