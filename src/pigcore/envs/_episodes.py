"""What the environments share: rules, actions, starts, observations and rendering."""

from collections.abc import Callable, Mapping
from typing import Any

import attrs
import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from .._arrays.games import Games
from .._game.game import PigGame
from .._game.log import turn_limit
from .._game.protocols import Policy
from .._rules import checks
from .._rules.checks import show
from .._rules.enums import HOLD, ROLL, Action
from .._rules.errors import PolicyError, SetupError
from .._rules.rules import Rules, refuse_rounds_or_solitaire
from .._rules.state import State, active_from

RulesOrData = Rules | Mapping[str, Any]
Agent = Callable[[NDArray[np.float32]], object]

_MOST_TARGETS = 2  # An observation shows no more points than twice the target.
_ROLL_ONLY, _ROLL_OR_HOLD = np.array([[1, 0], [1, 1]], np.int8)

TEXT_MODES = ("ansi", "human")
_RENDER_MODES = (*TEXT_MODES, "rgb_array")
METADATA: dict[str, Any] = {"render_modes": [*_RENDER_MODES], "render_fps": 1}

# The picture's sides are multiples of 16 pixels, as video encoders want.
_WIDTH, _SEAT_HEIGHT, _MARGIN, _TARGET_LENGTH = 448, 32, 32, 300
_PAPER, _TRACK, _INK = (255, 255, 255), (230, 230, 230), (40, 40, 40)
_BANKED, _AT_RISK, _WON = (0, 114, 178), (230, 159, 0), (0, 158, 115)


def check_rules(rules: RulesOrData) -> Rules:
    """Take rules as JSON data too, since a Gymnasium `spec` can save nothing else."""
    rules = Rules.from_dict(rules) if isinstance(rules, Mapping) else rules
    checks.instance("rules", rules, Rules)
    refuse_rounds_or_solitaire(rules, "no environment plays")
    return rules


def means_hold(action: Any) -> bool:
    """Read 0 or 1, as a whole number or a bool of Python, NumPy or a tensor library."""
    number = action
    if not isinstance(action, (int, np.integer)):
        has_one_item = getattr(action, "shape", None) in ((), (1,))
        value = action.item() if has_one_item else action
        number = value if isinstance(value, bool) else checks.as_integer(value)
    if number not in (0, 1):
        raise PolicyError(f"an action is 0 to roll or 1 to hold, not {show(action)}")
    return bool(number)


def action_mask(state: State) -> NDArray[np.int8]:
    """Return 1 for each action that the mover may take."""
    mask: NDArray[np.int8] = (_ROLL_OR_HOLD if state.can_hold else _ROLL_ONLY).copy()
    return mask


def move_limit(rules: Rules, players: int) -> int:
    """Return the moves, by all seats together, after which an episode is truncated."""
    return 10 * turn_limit(rules, players)


def start_in(
    options: dict[str, Any] | None, rules: Rules, players: int
) -> State | None:
    """Return the position that the options of a `reset` ask for, if any.

    Other keys are ignored, since wrappers and PettingZoo's own tests pass keys of their
    own.
    """
    if not options or options.get("state") is None:
        return None
    state = checks.instance('options["state"]', options["state"], State)
    if state.rules != rules or len(state.scores) != players:
        raise SetupError(
            f"this environment seats {players} under {rules}, so it cannot start at "
            f"{state}: give a state with {players} scores and those rules"
        )
    if state.is_over or state.resigned:
        problem = "the game is over" if state.is_over else "a seat has resigned"
        raise SetupError(
            f"an episode cannot start at {state}, as {problem}: "
            "give a game in progress that nobody has left"
        )
    return state


# What an agent sees, and an agent as a policy.


class Encoding:
    """An observation: points in targets, seats from 0 to 1, and any last throw."""

    def __init__(self, rules: Rules, players: int) -> None:
        refuse_rounds_or_solitaire(rules, "an observation cannot show")
        self._players, self._target = players, rules.target
        self._most_points = _MOST_TARGETS * rules.target
        throws = rules.dice.throws if rules.house_rules else ()
        self._faces = [throw.faces for throw in throws]

    def space(self) -> spaces.Box:
        highest = [_MOST_TARGETS] * (self._players + 2) + [1] * (3 + len(self._faces))
        return spaces.Box(0.0, np.array(highest, np.float32), dtype=np.float32)

    def observe(self, state: State, seat: int) -> NDArray[np.float32]:
        players, target = self._players, self._target
        scores = state.scores[seat:] + state.scores[:seat]
        values = [
            points / target if points < self._most_points else _MOST_TARGETS
            for points in (*scores, state.turn_total, state.needed)
        ]
        mover, opener = (state.current - seat) % players, (state.first - seat) % players
        values += (state.forced, mover / (players - 1), opener / (players - 1))
        if self._faces:
            last = state.last_throw and state.last_throw.faces
            values += [faces == last for faces in self._faces]
        return np.array(values, np.float32)

    def observe_all(self, games: Games) -> NDArray[np.float32]:
        """Return what `observe` shows to seat 0, with a row for each game."""
        points = np.vstack([games.scores(), games.turn_total, games.needed()])
        targets = np.minimum(points / self._target, _MOST_TARGETS)
        seats = np.array([games.current, games.first], np.float64) / (self._players - 1)
        values = np.vstack([targets, games.forced, seats])
        return np.ascontiguousarray(values.T, np.float32)


def as_policy(agent: Agent) -> Policy:
    """Return a policy that asks ``agent``, a function from observation to action.

    The agent sees the position as the environments show it to the mover. Nobody resigns
    in those, so a seat that has left is shown with a score of 0. The policy pickles if
    the agent does.

    >>> policy = as_policy(lambda observation: observation[2] >= 0.2)
    >>> policy(State((0, 0), turn_total=25))
    Action.HOLD
    """
    if hasattr(agent, "predict") and not callable(agent):
        raise SetupError(
            f"{show(agent)} is a model, and as_policy takes a function: give "
            "lambda observation: model.predict(observation, deterministic=True)[0]"
        )
    if isinstance(agent, type) or not callable(agent):
        raise SetupError(
            f"as_policy takes a function of an observation, not {show(agent)}"
        )
    return AgentPolicy(agent)


@attrs.frozen
class AgentPolicy:
    agent: Agent

    def __call__(self, state: State, /) -> Action:
        if not state.can_hold:
            return ROLL
        shown = _as_if_all_played(state) if state.resigned else state
        encoding = Encoding(state.rules, len(state.scores))
        observation = encoding.observe(shown, state.current)
        return HOLD if means_hold(self.agent(observation)) else ROLL


def _as_if_all_played(state: State) -> State:
    scores = [
        0 if seat in state.resigned else score
        for seat, score in enumerate(state.scores)
    ]
    first = active_from(state, state.first)[0]
    return state.replace(scores=scores, first=first, resigned=())


# Rendering.


def check_render_mode(mode: str | None) -> str | None:
    if mode is not None and mode not in _RENDER_MODES:
        modes = ", ".join(map(repr, _RENDER_MODES))
        raise SetupError(f"render_mode must be {modes} or None, not {show(mode)}")
    return mode


def render(game: Any, mode: str | None) -> str | NDArray[np.uint8] | None:
    """Show a game. For any of the `TEXT_MODES`, it must be a `PigGame`."""
    if mode == "rgb_array":
        return _picture(game.state)
    if mode == "human":
        print(_text(game))  # noqa: T201  This mode asks to be shown the game.
    return _text(game) if mode == "ansi" else None


def _text(game: PigGame) -> str:
    scores = ", ".join(f"{name} {score}" for name, score in game.scoreboard.items())
    if game.is_over:
        return f"{scores}. {game.history[-1]}"
    stage = "Final round" if game.state.is_final_round else f"Round {game.round}"
    return (
        f"{scores}. {stage}: {game.current_player} is up with {game.state.turn_total}."
    )


def _picture(state: State) -> NDArray[np.uint8]:
    """Draw the target, and a bar for each seat. The mover's has the turn total too."""

    def length(points: int) -> int:
        return points * _TARGET_LENGTH // state.rules.target

    height = _SEAT_HEIGHT * len(state.scores) + 16
    pixels = np.full((height, _WIDTH, 3), _PAPER, np.uint8)
    for seat, score in enumerate(state.scores):
        top = 12 + seat * _SEAT_HEIGHT
        bar = pixels[top : top + _SEAT_HEIGHT - 8, _MARGIN:-8]
        bar[:, :_TARGET_LENGTH] = _TRACK
        if seat == state.current and not state.is_over:
            pixels[top + 6 : top + 18, 10:22] = _INK
            bar[:, : length(score + state.turn_total)] = _AT_RISK
        bar[:, : length(score)] = _WON if seat in state.winners else _BANKED
    pixels[4:-4, _MARGIN + _TARGET_LENGTH - 1 : _MARGIN + _TARGET_LENGTH + 1] = _INK
    return pixels
