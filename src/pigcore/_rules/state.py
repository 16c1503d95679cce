"""A position, and the moves that lead from it: the one place that knows how Pig is played.

The methods of `State` check what users pass in. The functions below it are the same moves without
the checks, for a game that is known to be in progress. Other layers build on those.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from typing import Any, SupportsIndex, TypeVar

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
from .rules import PIG, HouseRule, Rules, TurnSoFar, check_table_size, name_of_rule

_T = TypeVar("_T")

_OUT_OF_REACH = (
    checks.MAX_TARGET // 2
)  # The least that `needed` is while rounds have no goal yet.


@checks.loadable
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
    last_throw: Throw | None = attrs.field(kw_only=True)
    """This turn's last throw, as it landed. Under rules with no house rules, it is ``None``."""
    rounds_left: int | None = attrs.field(kw_only=True)
    """The rounds still to play, this one included, or ``None`` under rules without rounds.

    It is 0 once all are played. A tie that is played on keeps it at 1.
    """

    # These three follow from the fields above. They are stored as every decision reads them.
    needed: int = attrs.field(init=False, eq=False)
    """The points still to throw before a hold both reaches the target and leads alone.

    It is 0 once a hold would, even where holding is illegal, and at the end. With rounds, it is
    the points to lead alone in the final round, and otherwise out of reach: as under a target of
    100,000, and never under 50,000.
    """
    is_final_round: bool = attrs.field(init=False, eq=False)
    """Whether an active player has banked the target, or this is the last of the rounds.

    It is false once the game is over, and all through a game with one seat.
    """
    is_over: bool = attrs.field(init=False, eq=False)
    """Whether the game has ended."""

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
        last = len(scores) - 1
        resigned = [*resigned] if isinstance(resigned, (set, frozenset)) else resigned
        resigned = checks.several("resigned seats", resigned, checks.MAX_PLAYERS)
        last_throw = (
            None if last_throw is None else _check_last_throw(last_throw, rules)
        )
        self.__attrs_init__(
            tuple([checks.whole("a score", score) for score in scores]),
            checks.whole("current", current, 0, last),
            checks.whole("turn_total", turn_total),
            checks.whole("first", first, 0, last),
            checks.instance("forced", forced, bool),
            frozenset(
                [checks.whole("a resigned seat", seat, 0, last) for seat in resigned]
            ),
            rules,
            last_throw=last_throw if rules.house_rules else None,
            rounds_left=_check_rounds_left(rounds_left, rules),
        )
        if self.rounds_left == 0 and _plays_on(self.scores, self.resigned, rules):
            raise SetupError(
                f"the tie at {self.scores} is played on: give rounds_left=1, not 0"
            )
        if (
            self.current in self.resigned and last
        ):  # Alone, nobody else could be the current one.
            raise SetupError(
                f"seat {current} has resigned: make an active seat the current one"
            )
        if (forced or last_throw) and not turn_total:
            given = "forced=True" if forced else "a last_throw"
            raise SetupError(
                f"{given} follows a scoring throw: give a turn_total of at least 1"
            )
        needed, is_final_round, is_over = _standing(self)
        object.__setattr__(self, "needed", needed)
        object.__setattr__(self, "is_final_round", is_final_round)
        object.__setattr__(self, "is_over", is_over)

    # What can be read off a position.

    @property
    def score(self) -> int:
        """The mover's banked score."""
        return self.scores[self.current]

    @property
    def opponent_scores(self) -> tuple[int, ...]:
        """The other active players' scores, in the order in which they play next."""
        if self.resigned:
            return tuple(
                [self.scores[seat] for seat in active_from(self, self.current)[1:]]
            )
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
        """Who would still get a turn if the mover banked the target now, tie-breaks aside.

        With rounds, it is who plays after the mover in this round.
        """
        rounds = self.rules.rounds
        if self.is_over or (self.rules.ending is FIRST_TO_TARGET and not rounds):
            return ()
        order = active_from(
            self, self.first if rounds else _first_once_target_is_banked(self)
        )
        return tuple(order[order.index(self.current) + 1 :])

    @property
    def winners(self) -> tuple[int, ...]:
        """The seats that won: none until the game is over, or if its only player resigned."""
        return _leaders(self.scores, self.resigned) if self.is_over else ()

    @property
    def shares(self) -> tuple[float, ...]:
        """Each seat's share of the win, 1/k for k winners: empty, until the game is over."""
        if not self.is_over:
            return ()
        winners, seats = self.winners, range(len(self.scores))
        return tuple([1 / len(winners) if seat in winners else 0.0 for seat in seats])

    def replace(self, **changes: Any) -> State:
        """Return this position with some of its arguments changed, checked like a new one.

        >>> State((30, 41), turn_total=8).replace(turn_total=20).needed
        50
        """
        return checks.evolved(self, changes, "argument of a state")

    def to_dict(self) -> dict[str, Any]:
        """Return the position, without its rules, as JSON data for a frontend."""
        last_throw = {"last_throw": self.last_throw and write_throw(self.last_throw)}
        return {
            "scores": list(self.scores),
            "current": self.current,
            "turn_total": self.turn_total,
            "first": self.first,
            "forced": self.forced,
            "resigned": sorted(self.resigned),
            **(last_throw if self.rules.house_rules else {}),
            **({"rounds_left": self.rounds_left} if self.rules.rounds else {}),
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
        """Return the position whose :meth:`to_dict` this is. It holds no rules, so give them.

        Only ``scores`` is required. Keys that follow from the others are checked against them.

        >>> State.from_dict({"scores": [30, 41], "current": 1}, PIG)
        State((30, 41), current=1)
        """
        known = {*opening(2, 0, PIG).to_dict(), "last_throw", "rounds_left"}
        given = checks.fields("a state", data, ["scores"], sorted(known))
        stored = {
            f.name: given.pop(f.name)
            for f in attrs.fields(State)
            if f.init and f.name in given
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
            why = (
                "the last throw forces another"
                if self.forced
                else "the turn total is 0"
            )
            error = MustRollError(f"cannot hold, as {why}: roll first")
            raise coded(error, "must-roll-again") if self.forced else error
        return after_turn(self, self.scores[self.current] + self.turn_total)

    def skip_turn(self) -> State:
        """Return the position after the turn has timed out. It ends like a bust, even at zero."""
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
        new_turn: dict[str, Any] = {
            "turn_total": 0,
            "forced": False,
            "last_throw": None,
        }
        if seat == self.current and staying:
            rounds_left = _rounds_left_for(staying[0], self, self.scores, resigned)
            new_turn |= {"current": staying[0], "rounds_left": rounds_left}
        return attrs.evolve(self, resigned=resigned, **new_turn)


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
    return (
        [seat for seat in seats if seat not in state.resigned]
        if state.resigned
        else seats
    )


# The moves, without checks.


def opening(players: int, first: int, rules: Rules) -> State:
    """Return the position of a new game."""
    return State((0,) * players, current=first, first=first, rules=rules)


def outcome_of(state: State, throw: Throw) -> tuple[Throw, State]:
    """Return what a throw that has landed counts as, and the position after it."""
    counted, last_throw = throw, None
    if state.rules.house_rules:
        turn = _turn_so_far(
            state.score, state.turn_total, state.last_throw, state.rules
        )
        counted, last_throw = counted_as(turn, throw), throw
    if counted.effect is BUST:
        return counted, after_turn(state, state.scores[state.current] + counted.points)
    if counted.effect is WIPE:
        return counted, after_turn(state, 0)
    return counted, with_points(
        state, counted.points, counted.effect is FORCE, last_throw
    )


def after_throw(state: State, throw: Throw) -> State:
    return outcome_of(state, throw)[1]


def with_points(
    state: State, points: int, forced: bool = False, last_throw: Throw | None = None
) -> State:
    """Return the position with more points in the turn total."""
    least = _OUT_OF_REACH if state.rounds_left and not state.is_final_round else 0
    needed = state.needed - points
    return _state(
        state.scores,
        state.current,
        state.turn_total + points,
        state.first,
        forced,
        state.resigned,
        state.rules,
        last_throw,
        state.rounds_left,
        needed if needed > least else least,
        state.is_final_round,
        False,
    )


def after_bust(state: State) -> State:
    return after_turn(state, state.scores[state.current])


def after_turn(state: State, score: int) -> State:
    """Leave the mover on this score, and pass the dice to the next active seat."""
    scores, seat, resigned, rules = (
        state.scores,
        state.current,
        state.resigned,
        state.rules,
    )
    if score != scores[seat]:
        changed = [*scores]
        changed[seat] = score
        scores = tuple(changed)
    seat = active_from(state, seat)[1] if resigned else (seat + 1) % len(scores)
    first, left = state.first, None
    if rules.rounds:
        left = _rounds_left_for(seat, state, scores, resigned)
    elif score >= rules.target:
        first = _first_once_target_is_banked(state)
    needed = rules.target - scores[seat]
    after = _state(
        scores, seat, 0, first, False, resigned, rules, None, left, needed, False, False
    )
    if left is None and score < rules.target and not state.is_final_round:
        return after  # That is right until the target is near.
    return _state(
        scores, seat, 0, first, False, resigned, rules, None, left, *_standing(after)
    )


def draft_of(frozen: type) -> Callable[[], Any]:
    """Return a factory of empty, writable instances with the layout of a frozen, slotted class.

    Filling each slot through `object.__setattr__` would be most of the cost of a move. So fill
    every slot of a draft, and assign the real class to `__class__`: it is then an ordinary value.
    """
    writable = {
        "__slots__": (),
        "__init__": object.__init__,
        "__setattr__": object.__setattr__,
        "__delattr__": object.__delattr__,
    }
    return type(f"{frozen.__name__}Draft", (frozen,), writable)


def unchecked(frozen: type[_T]) -> Callable[..., _T]:
    """Return a constructor that fills a draft. It takes every field in order, and checks none.

    Its source is written out, as attrs does with `__init__`, since a loop is several times slower.
    """
    names = [*attrs.fields_dict(frozen)]  # type: ignore[arg-type]
    fill = "".join(f"value.{name} = {name}; " for name in names)
    body = f"value = draft(); {fill}value.__class__ = frozen; return value"
    scope: dict[str, Any] = {"draft": draft_of(frozen), "frozen": frozen}
    exec(f"def make({', '.join(names)}): {body}", scope)
    return scope["make"]  # type: ignore[no-any-return]


_state, _turn_so_far = unchecked(State), unchecked(TurnSoFar)


# How the game ends.


def _standing(state: State) -> tuple[int, bool, bool]:
    """Work out `needed`, `is_final_round` and `is_over` from the other fields."""
    rules, score, opponents = state.rules, state.score, state.opponent_scores
    if (state.resigned and not opponents) or state.rounds_left == 0:
        return 0, False, True
    if state.rounds_left == 1 and opponents:
        return max(0, max(opponents) + 1 - score - state.turn_total), True, False
    if state.rounds_left:
        return (
            max(_OUT_OF_REACH, checks.MAX_TARGET - score - state.turn_total),
            False,
            False,
        )
    if not opponents:
        return (
            max(0, rules.target - score - state.turn_total),
            False,
            score >= rules.target,
        )
    rival = max(opponents)
    reached = score >= rules.target or rival >= rules.target
    if reached and (rules.ending is FIRST_TO_TARGET or _is_settled(state)):
        return 0, False, True
    return (
        max(0, max(rules.target, rival + 1) - score - state.turn_total),
        reached,
        False,
    )


def _is_settled(state: State) -> bool:
    """Whether a round has just been completed, and leaves no tie to be played on."""
    if state.turn_total or state.current != active_from(state, state.first)[0]:
        return False
    return not _plays_on(state.scores, state.resigned, state.rules)


def _plays_on(scores: tuple[int, ...], resigned: frozenset[int], rules: Rules) -> bool:
    """Whether the end would be put off for a tie."""
    return rules.ties is not SHARED and len(_leaders(scores, resigned)) > 1


def _rounds_left_for(
    seat: int, state: State, scores: tuple[int, ...], resigned: frozenset[int]
) -> int | None:
    """Return the rounds that are left once the mover has passed the dice to this seat."""
    left, first, seats = state.rounds_left, state.first, len(scores)
    if not left or (seat - first) % seats > (state.current - first) % seats:
        return left
    return 1 if left == 1 and _plays_on(scores, resigned, state.rules) else left - 1


def _first_once_target_is_banked(state: State) -> int:
    if state.rules.ending is ONE_MORE_TURN and not state.is_final_round:
        return state.current
    return state.first


def _leaders(scores: tuple[int, ...], resigned: frozenset[int]) -> tuple[int, ...]:
    active = [seat for seat in range(len(scores)) if seat not in resigned]
    top = max([scores[seat] for seat in active], default=0)
    return tuple([seat for seat in active if scores[seat] == top])


# Asking house rules what a throw counts as, and checking what they answer.


def counted_as(turn: TurnSoFar, throw: Throw) -> Throw:
    """Return a throw as it counts, after each house rule in turn.

    Each rule is asked twice, since one with a memory or with chance would make records and exact
    answers silently wrong.
    """
    for rule in turn.rules.house_rules:
        try:
            answer, again = rule(turn, throw), rule(turn, throw)
        except Exception as error:
            fault = f"raised {type(error).__name__}: {error}"
            raise _fault(rule, turn, throw, fault, "mend it") from error
        if answer is not throw or again is not throw:
            throw = _checked(rule, turn, throw, answer, again)
    return throw


def _checked(
    rule: HouseRule, turn: TurnSoFar, throw: Throw, answer: object, again: object
) -> Throw:
    if not isinstance(answer, Throw):
        way_out = "return the throw, or throw.replace(...), on every path"
        raise _fault(rule, turn, throw, f"answered {show(answer)}", way_out)
    if answer.faces != throw.faces:
        way_out = "change only the points, the effect or the name"
        raise _fault(rule, turn, throw, f"changed the faces to {answer.faces}", way_out)
    if answer != again:
        way_out = "make it a pure function of its two arguments"
        raise _fault(
            rule, turn, throw, f"answered {answer!r}, then {show(again)}", way_out
        )
    return answer


def _fault(
    rule: HouseRule, turn: TurnSoFar, throw: Throw, what: str, way_out: str
) -> SetupError:
    name = name_of_rule(rule)
    message = (
        f"the house rule {name}, given {throw} on a score of {turn.score} with a turn total of "
        f"{turn.turn_total}, {what}: {way_out}"
    )
    return coded(SetupError(message), "house-rule-failed", rule=name)
