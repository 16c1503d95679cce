"""A position, and the moves that lead from it: the one place that knows how Pig is played."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

import attrs

from . import checks
from .dice import Throw, unusual
from .drafts import draft_of
from .enums import FIRST_TO_TARGET, FORCE, HOLD, ONE_MORE_TURN, ROLL, SHARED, WIPE, Action
from .errors import GameOverError, IllegalMoveError, MustRollError, SetupError, UnknownThrowError
from .rules import PIG, Rules, check_table_size

_NOBODY: frozenset[int] = frozenset()


@attrs.frozen(init=False, repr=False, weakref_slot=False)
class State:
    """A position: all that decides the future, and nothing else.

    It is immutable and hashable, and a position that recurs is equal to itself, so it serves as
    a key for search and learning. Each move returns a new state.

    >>> state = State((90, 98), turn_total=6).roll(PIG.dice.find(5)).hold()
    >>> state
    State((101, 98), current=1)
    >>> state.is_final_round, state.needed
    (True, 4)
    """

    scores: tuple[int, ...]
    """The banked scores by seat, in the order in which the players were given."""
    current: int
    """The mover's seat."""
    turn_total: int
    """The points that the mover has thrown this turn and not banked."""
    first: int
    """A round opens at the first active seat from this one on.

    Under :attr:`Ending.ONE_MORE_TURN`, it moves to the first player who banks the target.
    """
    forced: bool
    """Whether the last throw forces another."""
    resigned: frozenset[int]
    """The seats that have left. They are skipped, and their scores count for nothing."""
    rules: Rules = attrs.field(hash=False)
    """The rules of the game."""

    # These three follow from the fields above. They are stored as every decision reads them.
    needed: int = attrs.field(init=False, eq=False)
    """The points still to throw before a hold both reaches the target and leads alone.

    It is 0 once a hold would, even where holding is illegal, and at the end.
    """
    is_final_round: bool = attrs.field(init=False, eq=False)
    """Whether an active player has banked the target, and the game is not over."""
    is_over: bool = attrs.field(init=False, eq=False)
    """Whether the game has ended."""

    def __init__(
        self,
        scores: Iterable[int],
        *,
        current: int = 0,
        turn_total: int = 0,
        first: int = 0,
        forced: bool = False,
        resigned: Iterable[int] = frozenset(),
        rules: Rules = PIG,
    ) -> None:
        scores = checks.several("scores", scores, checks.MAX_PLAYERS)
        check_table_size(len(scores), checks.instance("rules", rules, Rules))
        last = len(scores) - 1
        resigned = [*resigned] if isinstance(resigned, (set, frozenset)) else resigned
        resigned = checks.several("resigned seats", resigned, checks.MAX_PLAYERS)
        self.__attrs_init__(
            tuple([checks.whole("a score", score) for score in scores]),
            checks.whole("current", current, 0, last),
            checks.whole("turn_total", turn_total),
            checks.whole("first", first, 0, last),
            checks.instance("forced", forced, bool),
            frozenset([checks.whole("a resigned seat", seat, 0, last) for seat in resigned]),
            rules,
        )
        if self.current in self.resigned:
            raise SetupError(f"seat {current} has resigned: make an active seat the current one")
        if forced and not turn_total:
            raise SetupError("forced=True follows a scoring throw: give a turn_total of at least 1")
        needed, is_final_round, is_over = self._standing()
        object.__setattr__(self, "needed", needed)
        object.__setattr__(self, "is_final_round", is_final_round)
        object.__setattr__(self, "is_over", is_over)

    @staticmethod
    def _opening(players: int, first: int, rules: Rules) -> State:
        """Return the position of a new game, from arguments that are known to be good."""
        state = _draft()
        state.scores = (0,) * players
        state.current = state.first = first
        state.turn_total = 0
        state.resigned = _NOBODY
        state.rules = rules
        state.needed = rules.target
        state.forced = state.is_final_round = state.is_over = False
        state.__class__ = State
        return state  # type: ignore[no-any-return]

    # What can be read off a position.

    @property
    def score(self) -> int:
        """The mover's banked score."""
        return self.scores[self.current]

    @property
    def opponent_scores(self) -> tuple[int, ...]:
        """The other active players' scores, in the order in which they play next."""
        if self.resigned:
            return tuple([self.scores[seat] for seat in self._active_from(self.current)[1:]])
        return self.scores[self.current + 1 :] + self.scores[: self.current]

    @property
    def can_hold(self) -> bool:
        """Whether the mover may hold."""
        return self.turn_total > 0 and not self.forced and not self.is_over

    @property
    def legal_actions(self) -> tuple[Action, ...]:
        """What the mover may do: nothing, once the game is over."""
        if self.is_over:
            return ()
        return (ROLL, HOLD) if self.can_hold else (ROLL,)

    @property
    def seats_to_follow(self) -> tuple[int, ...]:
        """Who would still get a turn if the mover banked the target now, tie-breaks aside."""
        if self.is_over or self.rules.ending is FIRST_TO_TARGET:
            return ()
        order = self._active_from(self._first_once_target_is_banked())
        return tuple(order[order.index(self.current) + 1 :])

    @property
    def winners(self) -> tuple[int, ...]:
        """The seats that won: none, until the game is over."""
        return self._leaders() if self.is_over else ()

    @property
    def shares(self) -> tuple[float, ...]:
        """Each seat's share of the win, 1/k for k winners: empty, until the game is over."""
        if not (winners := self.winners):
            return ()
        return tuple([(seat in winners) / len(winners) for seat in range(len(self.scores))])

    def to_dict(self) -> dict[str, Any]:
        """Return the position, without its rules, as JSON data for a frontend."""
        return {
            "scores": list(self.scores),
            "current": self.current,
            "turn_total": self.turn_total,
            "first": self.first,
            "forced": self.forced,
            "resigned": sorted(self.resigned),
            "score": self.score,
            "opponent_scores": list(self.opponent_scores),
            "can_hold": self.can_hold,
            "legal_actions": [action.value for action in self.legal_actions],
            "is_final_round": self.is_final_round,
            "needed": self.needed,
            "seats_to_follow": list(self.seats_to_follow),
            "is_over": self.is_over,
            "winners": list(self.winners),
            "shares": list(self.shares),
        }

    def __repr__(self) -> str:
        defaults = {"current": 0, "turn_total": 0, "first": 0, "forced": False}
        given = unusual(self, {**defaults, "resigned": frozenset(), "rules": PIG})
        return f"State({', '.join([repr(self.scores), *given])})"

    # The moves.

    def roll(self, throw: Throw) -> State:
        """Return the position after the mover has thrown ``throw``, one of the rules' dice."""
        self._refuse_if_over()
        if not isinstance(throw, Throw):
            message = f"{checks.show(throw)} is no Throw: get one from rules.dice.find(...)"
            raise UnknownThrowError(message, (throw,))
        listed = self.rules.dice._by_faces.get(throw.faces) or self.rules.dice.find(*throw.faces)
        if listed.points != throw.points or listed.effect is not throw.effect:
            message = f"{throw!r} belongs to other dice: these rules have {listed!r}"
            raise UnknownThrowError(message, throw.faces)
        return self._after(throw)

    def hold(self) -> State:
        """Return the position after the mover has banked the turn total."""
        if not self.turn_total or self.forced or self.is_over:
            self._refuse_if_over()
            why = "the last throw forces another" if self.forced else "the turn total is 0"
            raise MustRollError(f"cannot hold, as {why}: roll first")
        score = self.scores[self.current] + self.turn_total
        if score >= self.rules.target:
            return self._end_turn(score, self._first_once_target_is_banked())
        return self._end_turn(score, self.first)

    def skip_turn(self) -> State:
        """Return the position after the turn has timed out. It ends like a bust, even at zero."""
        self._refuse_if_over()
        return self._end_turn(self.score, self.first)

    def resign(self, seat: int) -> State:
        """Return the position after ``seat`` has left the game, in turn or not."""
        self._refuse_if_over()
        seat = checks.whole("seat", seat, 0, len(self.scores) - 1)
        if seat in self.resigned:
            raise IllegalMoveError(f"seat {seat} has already resigned: name an active seat")
        resigned = self.resigned | {seat}
        staying = [other for other in self._active_from(self.current) if other != seat]
        if seat == self.current or len(staying) == 1:
            return attrs.evolve(
                self, resigned=resigned, current=staying[0], turn_total=0, forced=False
            )
        return attrs.evolve(self, resigned=resigned)

    def _after(self, throw: Throw) -> State:
        """Roll, for a game in progress and a throw that is known to be of its dice."""
        if throw.points:
            return self._plus(throw.points, throw.effect is FORCE)
        return self._end_turn(0 if throw.effect is WIPE else self.scores[self.current], self.first)

    def _plus(self, points: int, forced: bool = False) -> State:
        """Add to the turn total of a game in progress."""
        after = _draft()
        after.scores = self.scores
        after.current = self.current
        after.turn_total = self.turn_total + points
        after.first = self.first
        after.forced = forced
        after.resigned = self.resigned
        after.rules = self.rules
        after.needed = self.needed - points if self.needed > points else 0
        after.is_final_round = self.is_final_round
        after.is_over = False
        after.__class__ = State
        return after  # type: ignore[no-any-return]

    def _end_turn(self, score: int, first: int) -> State:
        """Leave the mover on `score`, and pass the dice to the next active seat."""
        scores, seat = self.scores, self.current
        if score != scores[seat]:
            changed = [*scores]
            changed[seat] = score
            scores = tuple(changed)
        seat = self._active_from(seat)[1] if self.resigned else (seat + 1) % len(scores)
        after = _draft()
        after.scores = scores
        after.current = seat
        after.turn_total = 0
        after.first = first
        after.forced = False
        after.resigned = self.resigned
        after.rules = rules = self.rules
        if score < rules.target and not self.is_final_round:  # Most turns: the end is not near.
            after.needed = rules.target - scores[seat]
            after.is_final_round = after.is_over = False
        else:
            after.needed, after.is_final_round, after.is_over = after._standing()
        after.__class__ = State
        return after  # type: ignore[no-any-return]

    # How the game ends.

    def _standing(self) -> tuple[int, bool, bool]:
        """Work out `needed`, `is_final_round` and `is_over` from the other fields."""
        rules, score, opponents = self.rules, self.score, self.opponent_scores
        if not opponents:
            return 0, False, True
        rival = max(opponents)
        reached = score >= rules.target or rival >= rules.target
        if reached and (rules.ending is FIRST_TO_TARGET or self._is_settled()):
            return 0, False, True
        return max(0, max(rules.target, rival + 1) - score - self.turn_total), reached, False

    def _is_settled(self) -> bool:
        """Whether a round has just been completed, and leaves no tie to be played on."""
        if self.turn_total or self.current != self._active_from(self.first)[0]:
            return False
        return self.rules.ties is SHARED or len(self._leaders()) == 1

    def _first_once_target_is_banked(self) -> int:
        if self.rules.ending is ONE_MORE_TURN and not self.is_final_round:
            return self.current
        return self.first

    def _leaders(self) -> tuple[int, ...]:
        active, scores = self._active_from(0), self.scores
        top = max([scores[seat] for seat in active])
        return tuple([seat for seat in active if scores[seat] == top])

    def _active_from(self, start: int) -> list[int]:
        """The active seats in the order of play, from `start` on."""
        seats = [*range(start, len(self.scores)), *range(start)]
        return [seat for seat in seats if seat not in self.resigned] if self.resigned else seats

    def _refuse_if_over(self) -> None:
        if self.is_over:
            raise GameOverError(f"the game ended at {self.scores}: start a new one")


_draft = draft_of(State)
