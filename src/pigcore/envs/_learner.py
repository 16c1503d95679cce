"""Pig as a Gymnasium environment: one learner against policies."""

from __future__ import annotations

import copy
from collections.abc import Sequence
from contextlib import suppress
from random import Random
from typing import Any

import gymnasium
import numpy as np
from numpy.typing import NDArray

from .._game.bot import Bot, check_policy_type, to_action, view_of
from .._game.game import PigGame
from .._game.log import MAX_THROWS_IN_A_TURN
from .._game.policies import HoldAt, KeepPace, RandomPolicy
from .._game.protocols import Policy
from .._game.quiet import QuietGame
from .._rules import checks
from .._rules.checks import show
from .._rules.enums import HOLD, ROLL
from .._rules.errors import GameOverError, IllegalMoveError, SetupError, TurnLimitError
from .._rules.rolloff import drawn
from .._rules.rules import PIG, Rules, check_table_size
from .._rules.state import State, opening
from ..analysis import LEVELS, Expert, Optimal
from . import _episodes
from ._episodes import Encoding, RulesOrData, action_mask, move_limit

DEFAULT_OPPONENTS = (HoldAt(20),)
_BOTS = {**LEVELS, "expert": Expert(), "optimal": Optimal(), "pace": KeepPace()}


class PigEnvV1(gymnasium.Env[NDArray[Any], np.int64]):
    """``pigcore/Pig-v1``. The learner has seat 0, and a roll-off picks who starts."""

    metadata = _episodes.METADATA

    def __init__(
        self,
        opponents: Sequence[Policy | str] = DEFAULT_OPPONENTS,
        rules: RulesOrData = PIG,
        render_mode: str | None = None,
        autoreset_mode: object = None,
    ) -> None:
        if autoreset_mode is not None:
            raise SetupError(
                "a single environment has no autoreset_mode: beside "
                "vectorization_mode, give make_vec "
                f'vector_kwargs={{"autoreset_mode": {autoreset_mode!r}}}'
            )
        rules = _episodes.check_rules(rules)
        policies = check_opponents(opponents, rules)
        # A policy with `reset` serves one seat of one game. It is copied, as a vector
        # environment would give the same one to many games.
        self._opponents = [
            Bot(
                f"opponent_{seat}",
                copy.deepcopy(policy) if view_of(policy).reset else policy,
            )
            for seat, policy in enumerate(policies, 1)
        ]
        self._has_hooks = any(view_of(policy).has_hooks for policy in policies)
        self._rules, self._move_limit = rules, move_limit(rules, 1 + len(policies))
        self._encoding = Encoding(rules, 1 + len(policies))
        self._game: PigGame | _QuietGame | None = None
        self._has_ended = self._opponents_are_stuck = False
        # The vector environments of Gymnasium 1.1 change this.
        self.metadata = dict(self.metadata)
        self.render_mode = _episodes.check_render_mode(render_mode)
        self.action_space = gymnasium.spaces.Discrete(2)
        self.observation_space = self._encoding.space()

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[NDArray[Any], dict[str, Any]]:
        start = _episodes.start_in(options, self._rules, 1 + len(self._opponents))
        super().reset(seed=seed)
        game_seed = int(self.np_random.integers(2**63))
        self._game = game = self._new_game(start, game_seed)
        self._has_ended = self._opponents_are_stuck = False
        # `reset` cannot report an end. If the opponents win now, the first step does.
        self._let_opponents_play(game)
        if self.render_mode == "human":
            self.render()
        state = game.state
        return self._encoding.observe(state, 0), {"action_mask": action_mask(state)}

    def step(
        self, action: np.int64
    ) -> tuple[NDArray[Any], float, bool, bool, dict[str, Any]]:
        game = self._current_game()
        if self._has_ended:
            raise GameOverError("the episode has ended: call reset()")
        hold = _episodes.means_hold(action)
        if game.state.current == 0 and not game.state.is_over:
            # Many agents ignore masks, so a hold that is not allowed rolls.
            if hold and game.state.can_hold:
                game.hold()
            else:
                game.roll()
        if game.state.current != 0 and not self._opponents_are_stuck:
            self._let_opponents_play(game)
        state = game.state
        is_endless = self._opponents_are_stuck or game.revision >= self._move_limit
        self._has_ended = state.is_over or is_endless
        if self.render_mode == "human":
            self.render()
        observation = self._encoding.observe(state, 0)
        reward = state.shares[0] if state.is_over else 0.0
        truncated = is_endless and not state.is_over
        info = {"action_mask": action_mask(state)}
        return observation, reward, state.is_over, truncated, info

    def action_masks(self) -> NDArray[np.bool_]:
        """Return whether rolling and holding are allowed, as sb3-contrib asks."""
        return action_mask(self._current_game().state).astype(bool)

    def render(self) -> Any:
        return self._game and _episodes.render(self._game, self.render_mode)

    def _current_game(self) -> PigGame | _QuietGame:
        if self._game is None:
            raise IllegalMoveError("there is no game yet: call reset()")
        return self._game

    def _new_game(self, start: State | None, seed: int) -> PigGame | _QuietGame:
        if not self._has_hooks and self.render_mode not in _episodes.TEXT_MODES:
            return _QuietGame(self._opponents, self._rules, start, seed)
        players: list[str | Bot] = ["learner", *self._opponents]
        if start is None:
            return PigGame(players, self._rules, seed=seed)
        return PigGame.from_state(start, players, seed=seed)

    def _let_opponents_play(self, game: PigGame | _QuietGame) -> None:
        try:
            game.play()
        except TurnLimitError:
            self._opponents_are_stuck = True


def check_opponents(opponents: Sequence[Policy | str], rules: Rules) -> list[Policy]:
    opponents = checks.several("opponents", opponents, checks.MAX_PLAYERS)
    check_table_size(1 + len(opponents), rules)
    return [
        _built_in(one) if isinstance(one, str) else check_policy_type(one)
        for one in opponents
    ]


def _built_in(word: str) -> Policy:
    """Read the command's word for a bot. It may come from data, so it runs no file."""
    kind, colon, number = "".join(word.lower().split()).partition(":")
    with suppress(ValueError):
        if kind == "hold":
            return HoldAt(int(number)) if colon else HoldAt()
        if kind == "random":
            return RandomPolicy(float(number)) if colon else RandomPolicy()
    if colon or kind not in _BOTS:
        raise SetupError(
            f"there is no built-in bot {show(word)}: choose from {', '.join(_BOTS)}, "
            "hold:N (1 or more) or random:CHANCE (0 to 1), or give a policy, as "
            "load_policy returns"
        )
    return _BOTS[kind]


class _QuietGame(QuietGame):
    """Stands in for a `PigGame` with the learner in seat 0, where nobody has hooks."""

    def __init__(
        self, opponents: Sequence[Bot], rules: Rules, start: State | None, seed: int
    ) -> None:
        dice = Random(seed)
        if start is None:
            roll_off = drawn(1 + len(opponents), dice)
            start = opening(roll_off.players, roll_off.current, rules)
        super().__init__(start, dice)
        self._opponents = {
            seat: (bot.name, view_of(bot.policy).seated(seed, 0, seat).ask)
            for seat, bot in enumerate(opponents, 1)
        }

    def play(self) -> None:
        """Let the opponents move until the game ends, or the learner is up."""
        for _ in range(MAX_THROWS_IN_A_TURN):
            state = self.state
            if state.current == 0 or state.is_over:
                return
            name, policy = self._opponents[state.current]
            answer = policy(state) if state.can_hold else ROLL
            if answer is not ROLL and to_action(answer, name) is HOLD:
                self.hold()
            else:
                self.roll()
        raise TurnLimitError(
            f"the opponents have made {MAX_THROWS_IN_A_TURN:,} moves in a row"
        )
