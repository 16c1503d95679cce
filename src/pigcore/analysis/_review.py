"""A played game, measured against perfect play."""

from typing import Any

import attrs

from .._game.record import Record, log_of, moves_in
from .._rules import checks
from .._rules.enums import Action
from .._rules.errors import SetupError
from .._rules.state import State, active_from
from .._support.text import Displayed
from ._solution import active_players, solve

_ROUNDING = 1e-10


@attrs.frozen
class Decision:
    """A roll or a hold. All chances are the mover's, and assume perfect play from there on."""

    seat: int
    """The mover's seat."""
    player: str
    """The mover's name."""
    state: State
    """The position before the move."""
    action: Action
    """What the mover did."""
    best: Action
    """What perfect play does."""
    chance: float
    """The chance before the move."""
    chance_after: float
    """The chance after the move, once the dice have landed."""
    cost: float
    """The chance that the choice gave away, whatever the dice then did."""


@attrs.frozen(repr=False)
class Review(Displayed):
    """What decided a game. Get one from :func:`review`, and print it.

    For each player, ``luck + skill == result - opening``.
    """

    names: tuple[str, str]
    """The two players, in seat order."""
    moves: tuple[Decision, ...]
    """Every roll and hold, also those where rolling was the only choice."""
    _opening: float
    _result: float
    _skill: float
    notes: tuple[str, ...] = attrs.field(default=(), kw_only=True)
    """A sentence if the review stops early, as where neither player can finish any more."""

    @property
    def mistakes(self) -> tuple[Decision, ...]:
        """The moves that cost something, in the order of play."""
        return tuple(move for move in self.moves if move.cost)

    @property
    def opening(self) -> dict[str, float]:
        """Each player's chance once the roll-off was decided."""
        return self._by_name(self._opening, 1 - self._opening)

    @property
    def result(self) -> dict[str, float]:
        """Each player's share of the win, or chance where the review stops."""
        return self._by_name(self._result, 1 - self._result)

    @property
    def skill(self) -> dict[str, float]:
        """What the other's choices gave away, less what the player's own did.

        A skipped turn and a resignation count as choices.
        """
        return self._by_name(
            self._skill, 0 - self._skill
        )  # A plain minus would give -0.0.

    @property
    def luck(self) -> dict[str, float]:
        """What the dice gave the player, in both players' throws."""
        luck = self._result - self._opening - self._skill
        return self._by_name(luck, 0 - luck)

    def to_rows(self) -> list[dict[str, Any]]:
        """Return a flat dict for each move, for ``csv.DictWriter`` or ``pandas.DataFrame``.

        It has the move's number, from 1, and the fields of its :class:`Decision`, with the state as
        ``score``, ``opponent_score`` and ``turn_total``.
        """
        return [
            {
                "move": number,
                "seat": move.seat,
                "player": move.player,
                "score": move.state.score,
                "opponent_score": move.state.opponent_scores[0],
                "turn_total": move.state.turn_total,
                "action": move.action.value,
                "best": move.best.value,
                "chance": move.chance,
                "chance_after": move.chance_after,
                "cost": move.cost,
            }
            for number, move in enumerate(self.moves, 1)
        ]

    def _by_name(self, *values: float) -> dict[str, float]:
        return dict(zip(self.names, values, strict=True))

    def __str__(self) -> str:
        lines = [
            f"Mistakes: {len(self.mistakes)} in {len(self.moves)} moves.",
            *self.notes,
        ]
        for number, move in enumerate(self.moves, 1):
            if move.cost:
                state = move.state
                when = (
                    f" (rounds left: {state.rounds_left})" if state.rounds_left else ""
                )
                lines.append(
                    f"  move {number}{when}: {move.player}, on {state.score} + {state.turn_total} "
                    f"against {state.opponent_scores[0]}, chose {move.action} over {move.best}: "
                    f"{move.chance:.1%} to win, less {move.cost:.2%}"
                )
        players = [
            f"{self.opening[name]:7.1%}  {self.luck[name]:+7.1%}  "
            f"{self.skill[name]:+7.1%}  {self.result[name]:7.1%}  {name}"
            for name in self.names
        ]
        return "\n".join([*lines, "\nopening     luck    skill   result", *players])

    def __repr__(self) -> str:
        counts = f"{len(self.moves)} moves, {len(self.mistakes)} mistakes"
        return (
            f"<Review of {self.names}: {counts}{', stopped early' * bool(self.notes)}>"
        )


def review(record: Record) -> Review:
    """Compare every move of a two-player game, finished or not, with perfect play."""
    log = log_of(checks.instance("record", record, Record))
    state = log.opening
    if active_players(state) != 2:
        raise SetupError(
            f"a review takes a game of two players, not {active_players(state)}: "
            "for single positions, use Expert().action_values(state)"
        )
    solution, (one, other) = solve(record.rules), active_from(state, 0)
    history = log.history
    after_move = {event.revision: event.state for event in history}
    opening = chances = solution.win_chances(state)
    decisions: list[Decision] = []
    notes, skill = [], 0.0
    for move in moves_in(history):
        kind, seat, revision = move.kind, move.seat, move.revision
        try:
            after = solution.win_chances(after_move[revision])
            values = solution.action_values(state)
        except SetupError as error:
            notes.append(f"The review stops before move {len(decisions) + 1}: {error}.")
            break
        if kind in ("roll", "hold"):
            action, best = Action(kind), solution(state)
            cost = chances[seat] - values[action]
            cost = cost if action is not best and cost > _ROUNDING else 0.0
            name, before = log.names[seat], chances[seat]
            decisions.append(
                Decision(seat, name, state, action, best, before, after[seat], cost)
            )
        else:
            cost = chances[seat] - after[seat]
        skill += -cost if seat == one else cost
        state, chances = after_move[revision], after
    names = log.names[one], log.names[other]
    return Review(
        names, tuple(decisions), opening[one], chances[one], skill, notes=tuple(notes)
    )
