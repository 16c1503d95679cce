"""A position, and the moves that lead from it: the one place that plays Pig.

The methods of `State` check what users pass in. The functions below it are the same
moves without the checks, for a game that is known to be in progress. Other layers build
on those.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from typing import Any, SupportsIndex

import attrs

from . import checks
from .checks import show
from .dice import Throw, as_listed, read_throw, write_throw
from .enums import (
    BUST,
    FIRST_TO_TARGET,
    FORCE,
    HOLD,
    ONE_MORE_TURN,
    ROLL,
    SHARED,
    WIPE,
    Action,
)
from .errors import GameOverError, IllegalMoveError, MustRollError, SetupError, coded
from .rules import PIG, Rules, TurnSoFar, check_table_size, counted_as

# Before the last of fixed rounds there is no score to beat, so `needed` never falls
# below this.
_OUT_OF_REACH = checks.MAX_TARGET // 2


@checks.loadable
@attrs.frozen(init=False, repr=False, weakref_slot=False)
class State:
    """A position: all that decides the future, and nothing else.

    It is immutable and hashable, and a position that recurs is equal to itself, so it
    serves as a key for search and learning. Each move returns a new state.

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

    Under :attr:`Ending.ONE_MORE_TURN`, it moves to the first player who banks the
    target.
    """
    forced: bool
    """Whether the last throw forces another."""
    resigned: frozenset[int]
    """The seats that have left. They are skipped, and their scores do not count."""
    rules: Rules = attrs.field(hash=False)
    """The rules of the game."""
    last_throw: Throw | None = attrs.field(kw_only=True)
    """This turn's last throw, as it landed. Without house rules, it is ``None``."""
    rounds_left: int | None = attrs.field(kw_only=True)
    """The rounds still to play, this one included, or ``None`` if the rules have none.

    It is 0 once all are played. A tie that is played on keeps it at 1.
    """

    # These three follow from the fields above. Every decision reads them, so they are
    # stored.
    is_over: bool = attrs.field(
        default=attrs.Factory(lambda self: _is_over(self), takes_self=True),
        init=False,
        eq=False,
    )
    """Whether the game has ended."""
    is_final_round: bool = attrs.field(
        default=attrs.Factory(lambda self: _is_final_round(self), takes_self=True),
        init=False,
        eq=False,
    )
    """Whether an active player has banked the target, or this is the last round.

    It is false once the game is over, and all through a game with one seat.
    """
    needed: int = attrs.field(
        default=attrs.Factory(lambda self: _needed(self), takes_self=True),
        init=False,
        eq=False,
    )
    """The points still to throw before a hold both reaches the target and leads alone.

    It is 0 once a hold would, even where holding is illegal, and at the end. With
    rounds, it is the points to lead alone in the final round, and otherwise out of
    reach: as under a target of 100,000, and never under 50,000.
    """

    def __init__(
        self,
        scores: Iterable[SupportsIndex],
        *,
        current: SupportsIndex = 0,
        turn_total: SupportsIndex = 0,
        first: SupportsIndex = 0,
        forced: bool = False,
        resigned: Iterable[SupportsIndex] = frozenset(),
        rules: Rules = PIG,
        last_throw: Throw | None = None,
        rounds_left: SupportsIndex | None = None,
    ) -> None:
        scores = checks.several("scores", scores, checks.MAX_PLAYERS)
        check_table_size(len(scores), checks.instance("rules", rules, Rules))
        last_seat = len(scores) - 1
        if isinstance(resigned, (set, frozenset)):
            resigned = list(resigned)
        resigned = checks.several("resigned seats", resigned, checks.MAX_PLAYERS)
        if last_throw is not None:
            last_throw = _check_last_throw(last_throw, rules)
        self.__attrs_init__(
            tuple([checks.whole("a score", score) for score in scores]),
            checks.whole("current", current, 0, last_seat),
            checks.whole("turn_total", turn_total),
            checks.whole("first", first, 0, last_seat),
            checks.instance("forced", forced, bool),
            frozenset(
                [checks.whole("a resigned seat", n, 0, last_seat) for n in resigned]
            ),
            rules,
            last_throw=last_throw if rules.house_rules else None,
            rounds_left=_check_rounds_left(rounds_left, rules),
        )
        if self.rounds_left == 0 and _plays_on(self):
            raise SetupError(
                f"the tie at {self.scores} is played on: give rounds_left=1, not 0"
            )
        # A lone player who has resigned stays the current one, as there is no other.
        if self.current in self.resigned and len(scores) > 1:
            raise SetupError(
                f"seat {current} has resigned: make an active seat the current one"
            )
        if (forced or last_throw) and not turn_total:
            given = "forced=True" if forced else "a last_throw"
            raise SetupError(
                f"{given} follows a scoring throw: give a turn_total of at least 1"
            )

    # What can be read off a position.

    @property
    def score(self) -> int:
        """The mover's banked score."""
        return self.scores[self.current]

    @property
    def opponent_scores(self) -> tuple[int, ...]:
        """The other active players' scores, in the order in which they play next."""
        if self.resigned:
            others = active_from(self, self.current)[1:]
            return tuple([self.scores[seat] for seat in others])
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
        """Who would still get a turn if the mover banked the target now.

        Tie-breaks are left out. With rounds, it is who plays after the mover in this
        round.
        """
        has_last_round = self.rules.rounds or self.rules.ending is not FIRST_TO_TARGET
        if self.is_over or not has_last_round:
            return ()
        order = active_from(self, _first_once_target_is_banked(self))
        return tuple(order[order.index(self.current) + 1 :])

    @property
    def winners(self) -> tuple[int, ...]:
        """The seats that won: none until the end, or if the only player resigned."""
        return _leaders(self) if self.is_over else ()

    @property
    def shares(self) -> tuple[float, ...]:
        """Each seat's share of the win, 1/k for k winners. Empty until the end."""
        if not self.is_over:
            return ()
        winners = self.winners
        seats = range(len(self.scores))
        return tuple([1 / len(winners) if seat in winners else 0.0 for seat in seats])

    def replace(self, **changes: Any) -> State:
        """Return this position with some arguments changed, checked like a new one.

        >>> State((30, 41), turn_total=8).replace(turn_total=20).needed
        50
        """
        return checks.evolved(self, changes, "argument of a state")

    def to_dict(self) -> dict[str, Any]:
        """Return the position, without its rules, as JSON data for a frontend."""
        data: dict[str, Any] = {
            "scores": list(self.scores),
            "current": self.current,
            "turn_total": self.turn_total,
            "first": self.first,
            "forced": self.forced,
            "resigned": sorted(self.resigned),
        }
        if self.rules.house_rules:
            data["last_throw"] = self.last_throw and write_throw(self.last_throw)
        if self.rules.rounds:
            data["rounds_left"] = self.rounds_left
        return data | {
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

    @classmethod
    def from_dict(cls, data: Mapping[str, Any], rules: Rules) -> State:
        """Return the position whose :meth:`to_dict` this is, under the given rules.

        Only ``scores`` is required. Keys that follow from the others are checked
        against them.

        >>> State.from_dict({"scores": [30, 41], "current": 1}, PIG)
        State((30, 41), current=1)
        """
        known = {*opening(2, 0, PIG).to_dict(), "last_throw", "rounds_left"}
        given = checks.fields("a state", data, ["scores"], sorted(known))
        stored = {
            name: given.pop(name)
            for name, field in attrs.fields_dict(State).items()
            if field.init and name in given
        }
        if stored.get("last_throw") is not None:
            stored["last_throw"] = read_throw(stored["last_throw"])
        state = cls(**stored, rules=rules)
        if stored.get("last_throw") and not rules.house_rules:
            raise SetupError(
                '"last_throw" comes from a game with house rules: give its own rules'
            )
        checks.check_follows("a state", given, state.to_dict())
        return state

    def __repr__(self) -> str:
        return checks.short_repr(State, self, self.scores)

    # The moves.

    def roll(self, throw: Throw) -> State:
        """Return the position after the mover has thrown ``throw``.

        Give it as it landed, from the rules' dice. Any house rules are applied here.
        """
        refuse_if_over(self)
        return outcome_of(self, as_listed(self.rules.dice, throw))[1]

    def hold(self) -> State:
        """Return the position after the mover has banked the turn total."""
        if not self.can_hold:
            refuse_if_over(self)
            if self.forced:
                message = "cannot hold, as the last throw forces another: roll first"
                raise coded(MustRollError(message), "must-roll-again")
            raise MustRollError("cannot hold, as the turn total is 0: roll first")
        return after_turn(self, self.scores[self.current] + self.turn_total)

    def skip_turn(self) -> State:
        """Return the position after a time-out, which ends any turn like a bust."""
        refuse_if_over(self)
        return after_bust(self)

    def resign(self, seat: SupportsIndex) -> State:
        """Return the position after ``seat`` has left the game, in turn or not."""
        refuse_if_over(self)
        seat = checks.whole("seat", seat, 0, len(self.scores) - 1)
        if seat in self.resigned:
            raise IllegalMoveError(
                f"seat {seat} has already resigned: name an active seat"
            )
        resigned = self.resigned | {seat}
        staying = [other for other in active_from(self, self.current) if other != seat]
        if seat != self.current and len(staying) > 1:
            return attrs.evolve(self, resigned=resigned)
        # The turn ends here, since the mover has left or the game is over.
        after = attrs.evolve(
            self,
            resigned=resigned,
            current=staying[0] if staying else seat,
            turn_total=0,
            forced=False,
            last_throw=None,
        )
        if seat == self.current and staying:
            return attrs.evolve(after, rounds_left=_rounds_left(self, after))
        return after


def _check_rounds_left(given: object, rules: Rules) -> int | None:
    if given is None:
        return rules.rounds
    if rules.rounds is None:
        raise SetupError(
            f"the rules have no rounds: give rounds_left=None, not {show(given)}"
        )
    return checks.whole("rounds_left", given, 0, rules.rounds)


def _check_last_throw(throw: Throw, rules: Rules) -> Throw:
    try:
        return as_listed(rules.dice, throw)
    except IllegalMoveError as error:
        raise SetupError(
            f"last_throw must be a throw as it landed, but {error}"
        ) from None


def refuse_if_over(state: State) -> None:
    if state.is_over:
        raise GameOverError(f"the game ended at {state.scores}: start a new one")


def active_from(state: State, start: int) -> list[int]:
    """Return the active seats in the order of play, from `start` on."""
    seats = [*range(start, len(state.scores)), *range(start)]
    if state.resigned:
        return [seat for seat in seats if seat not in state.resigned]
    return seats


# The moves, without checks.


def draft_of(frozen: type) -> Callable[[], Any]:
    """Return a writable twin of a frozen class with slots. Its instances start empty.

    The constructor of a frozen class would be most of the cost of a move. So set every
    field of a draft, and assign the frozen class to its `__class__`. It is then an
    ordinary value.
    """
    writable = {
        "__slots__": (),
        "__init__": object.__init__,
        "__setattr__": object.__setattr__,
        "__delattr__": object.__delattr__,
    }
    return type(f"{frozen.__name__}Draft", (frozen,), writable)


_StateDraft = draft_of(State)


def opening(players: int, first: int, rules: Rules) -> State:
    """Return the position of a new game."""
    return State((0,) * players, current=first, first=first, rules=rules)


def outcome_of(state: State, throw: Throw) -> tuple[Throw, State]:
    """Return what a throw that has landed counts as, and the position after it."""
    counted = throw
    last_throw = None
    if state.rules.house_rules:
        score = state.scores[state.current]
        turn = TurnSoFar(score, state.turn_total, state.last_throw, state.rules)
        counted = counted_as(turn, throw)
        last_throw = throw
    if counted.effect is BUST:
        return counted, after_turn(state, state.scores[state.current] + counted.points)
    if counted.effect is WIPE:
        return counted, after_turn(state, 0)
    forced = counted.effect is FORCE
    return counted, with_points(state, counted.points, forced, last_throw)


def after_throw(state: State, throw: Throw) -> State:
    return outcome_of(state, throw)[1]


def with_points(
    state: State, points: int, forced: bool = False, last_throw: Throw | None = None
) -> State:
    """Return the position with more points in the turn total."""
    least = _OUT_OF_REACH if state.rounds_left and not state.is_final_round else 0
    needed = state.needed - points
    after = _StateDraft()
    after.scores = state.scores
    after.current = state.current
    after.turn_total = state.turn_total + points
    after.first = state.first
    after.forced = forced
    after.resigned = state.resigned
    after.rules = state.rules
    after.last_throw = last_throw
    after.rounds_left = state.rounds_left
    after.is_over = False
    after.is_final_round = state.is_final_round
    after.needed = needed if needed > least else least
    after.__class__ = State
    return after  # type: ignore[no-any-return]


def after_bust(state: State) -> State:
    return after_turn(state, state.scores[state.current])


def after_turn(state: State, score: int) -> State:
    """Leave the mover on this score, and pass the dice to the next active seat."""
    rules = state.rules
    scores = list(state.scores)
    scores[state.current] = score
    after = _StateDraft()
    after.scores = tuple(scores)
    if state.resigned:
        after.current = active_from(state, state.current)[1]
    else:
        after.current = (state.current + 1) % len(scores)
    after.turn_total = 0
    after.first = state.first
    after.forced = False
    after.resigned = state.resigned
    after.rules = rules
    after.last_throw = after.rounds_left = None
    if rules.rounds or score >= rules.target or state.is_final_round:
        if score >= rules.target:
            after.first = _first_once_target_is_banked(state)
        after.rounds_left = _rounds_left(state, after)
        after.is_over = _is_over(after)
        after.is_final_round = _is_final_round(after)
        after.needed = _needed(after)
    else:  # Nobody has the target, as after nearly every turn.
        after.is_over = after.is_final_round = False
        after.needed = rules.target - scores[after.current]
    after.__class__ = State
    return after  # type: ignore[no-any-return]


# How the game ends.


def _is_over(state: State) -> bool:
    opponents = state.opponent_scores
    if state.resigned and not opponents:
        return True
    if state.rules.rounds:
        return state.rounds_left == 0
    if not _is_target_banked(state):
        return False
    if state.rules.ending is FIRST_TO_TARGET or not opponents:
        return True
    opener = active_from(state, state.first)[0]
    is_round_complete = state.current == opener and not state.turn_total
    return is_round_complete and not _plays_on(state)


def _is_final_round(state: State) -> bool:
    if state.is_over or len(state.scores) == 1:
        return False
    if state.rules.rounds:
        return state.rounds_left == 1
    return _is_target_banked(state)


def _needed(state: State) -> int:
    if state.is_over:
        return 0
    reached = state.scores[state.current] + state.turn_total
    if state.rules.rounds and not state.is_final_round:
        return max(_OUT_OF_REACH, checks.MAX_TARGET - reached)
    goal = 0 if state.rules.rounds else state.rules.target
    if state.is_final_round:
        goal = max(goal, max(state.opponent_scores) + 1)
    return max(0, goal - reached)


def _is_target_banked(state: State) -> bool:
    scores = (state.score, *state.opponent_scores) if state.resigned else state.scores
    return max(scores) >= state.rules.target


def _plays_on(state: State) -> bool:
    """Whether the end would be put off for a tie."""
    return state.rules.ties is not SHARED and len(_leaders(state)) > 1


def _rounds_left(before: State, after: State) -> int | None:
    """Return the rounds that are left, now that the dice have passed to a new mover."""
    left = before.rounds_left
    if not left:
        return left
    seats = len(before.scores)
    place_before = (before.current - before.first) % seats
    place_after = (after.current - before.first) % seats
    is_same_round = place_after > place_before
    if is_same_round or (left == 1 and _plays_on(after)):
        return left
    return left - 1


def _first_once_target_is_banked(state: State) -> int:
    rules = state.rules
    if rules.ending is ONE_MORE_TURN and not rules.rounds and not state.is_final_round:
        return state.current
    return state.first


def _leaders(state: State) -> tuple[int, ...]:
    active = active_from(state, 0)
    top = max([state.scores[seat] for seat in active], default=0)
    return tuple([seat for seat in active if state.scores[seat] == top])
