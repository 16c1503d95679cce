"""Tracing a user's policy through a turn, while checking that it is a function of the state.

This module is the plots' door to analysis.
"""

from collections.abc import Hashable
from functools import partial
from numbers import Real
from typing import NamedTuple

from .._game.bot import check_policy_type, to_action, view_of
from .._game.protocols import Policy
from .._rules.checks import show
from .._rules.dice import Throw
from .._rules.enums import HOLD, ROLL
from .._rules.errors import PolicyError
from .._rules.rules import Rules
from .._rules.state import State, with_points
from ._graph import Throws, TurnTooLongError, endless_turn
from ._turn import Memo, Plan

_MAX_PROBES = 2000
_MOST_TOTALS = (
    15_000  # The search for a first hold gives up after this many turn totals.
)
_NOT_PURE = ", but exact analysis needs a pure function of the state:"


class ImpurePolicyError(PolicyError):
    """A policy cannot be analysed exactly, though it can still be measured by playing."""

    evidence = ""
    """What the policy does, such as "has reset()"."""


class Choice(NamedTuple):
    """A position of a turn at which the policy was asked."""

    total: int
    last_throw: Throw | None
    reach: float
    """The chance to get here."""
    holds: float
    """The chance that the policy holds here."""


class Trace(NamedTuple):
    """A policy's turn."""

    plan: Plan
    choices: tuple[Choice, ...]
    neglected: float
    """The chance that the turn goes on beyond these choices. The plan counts that as a bust."""


_PastTurns = dict[Hashable, tuple[Trace, "_PastTurns"]]
"""Turns, each with those that left it: by the number of the choice, and the other answer there."""


class PolicyTracer:
    """Works out how a policy's turns end under these rules.

    Two turns that start alike, and in which the policy answers alike, end alike. So a new turn is
    only walked if its answers differ from those of all past ones.
    """

    least_chance = 1e-24
    """A turn in which the policy never holds is followed until it has this chance to go on."""

    def __init__(self, policy: Policy, rules: Rules) -> None:
        view = view_of(check_policy_type(policy))
        self.name, self._policy, self._chance_to_hold = (
            view.name,
            view.ask,
            view.chance_to_hold,
        )
        if view.reset is not None and not view.chance_to_hold:
            raise self._impure("has reset()")
        if view.observe is not None:
            raise self._impure("has observe()")
        self.throws = Throws(rules)
        self._past_turns: Memo[Hashable, tuple[Trace, _PastTurns]] = Memo()
        self._probes: list[tuple[State, float]] = []
        self._until_probe = 0

    def plan(self, state: State) -> Plan:
        """Return how the turn ends from here."""
        return self.trace(state).plan

    def trace(self, state: State) -> Trace:
        """Return how the turn ends from here, and each choice on the way."""
        start = self.throws.position_of(state)
        key: Hashable = (state.score, start) if state.rules.house_rules else start
        turns: _PastTurns = self._past_turns
        ask, so_far, done = self._ask, state.turn_total, 0
        while key in turns:
            trace, turns = turns[key]
            for total, last_throw, _, expected in trace.choices[done:]:
                done += 1
                holds = ask(
                    asked := with_points(state, total - so_far, False, last_throw)
                )
                if holds != expected:
                    key = done, holds
                    break
            else:
                if done:
                    self._sample(asked, holds)
                return trace
        trace = self._walk(state, start)
        turns[key] = trace, {}
        self._past_turns.make_room(
            150 * len(trace.choices) + 100 * len(trace.plan.banks) + 500
        )
        return trace

    def confirm(self) -> None:
        """Ask again what was asked before: a policy with a memory may have changed its mind."""
        for state, holds in reversed(self._probes):
            self._probe(state, holds)

    def _walk(self, state: State, start: int) -> Trace:
        throws, choices = self.throws, []

        def chance_to_hold(position: int, reach: float) -> float:
            total, last_throw = position // throws.width, throws.last_throw(position)
            asked = with_points(state, total - state.turn_total, False, last_throw)
            self._sample(asked, holds := self._ask(asked))
            choices.append(Choice(total, last_throw, reach, holds))
            return holds

        outcomes_at = partial(throws.at, state.score)
        try:
            walk = throws.walk(start, outcomes_at, chance_to_hold, self.least_chance)
        except TurnTooLongError as error:
            self._refuse_long_turn(state, error.args[0])
            return Trace(Plan((), 0.0, 0.0), tuple(choices), 1.0)
        return Trace(walk.plan, tuple(choices), sum(walk.unfinished.values()))

    def _refuse_long_turn(self, state: State, position: int) -> None:
        if state.rules.house_rules and position % 2:  # The policy had no choice there.
            raise endless_turn(state.rules, state.score) from None
        evidence = f"can go on for too long in the turn from {state}"
        raise self._impure(
            evidence, " to be followed exactly: let it hold sooner, or"
        ) from None

    def _ask(self, state: State) -> float:
        """Return the chance that the policy holds."""
        if not self._chance_to_hold:
            answer = self._policy(state)
            if answer is ROLL:
                return 0.0
            return (
                1.0 if answer is HOLD or to_action(answer, self.name) is HOLD else 0.0
            )
        chance = self._chance_to_hold(state)
        if not isinstance(chance, (float, Real)) or not 0 <= float(chance) <= 1:
            raise PolicyError(
                f"{self.name} gives {show(chance)} as its chance to hold at {state}: "
                "give a number from 0 to 1"
            )
        return float(chance)

    def _sample(self, state: State, holds: float) -> None:
        """Check some answers by asking again: often at first, so that a refusal comes at once."""
        self._until_probe -= 1
        if self._until_probe < 0 and len(self._probes) < _MAX_PROBES:
            for _ in range(max(1, 16 - len(self._probes))):
                self._probe(state, holds)
            self._probes.append((state, holds))
            self._until_probe = len(self._probes) // 64

    def _probe(self, state: State, holds: float) -> None:
        if self._ask(state) != holds:
            does = (
                "gives two chances to hold"
                if self._chance_to_hold
                else "both rolls and holds"
            )
            raise self._impure(f"{does} at {state}")

    def _impure(self, evidence: str, why: str = _NOT_PURE) -> PolicyError:
        way_out = "measure it by playing, with critique(..., games=N) or pigcore.arena.tournament"
        error = ImpurePolicyError(f"{self.name} {evidence}{why} {way_out}")
        error.evidence = evidence
        return error


class FirstHolds(PolicyTracer):
    """Follows a policy only as far as it is sure to roll."""

    def __init__(self, policy: Policy, rules: Rules) -> None:
        super().__init__(policy, rules)
        self.throws.max_totals = _MOST_TOTALS

    def lowest(self, state: State) -> int | None:
        """Return the lowest turn total that the policy may bank from here, if it ever holds."""
        return next(
            (choice.total for choice in self.trace(state).choices if choice.holds), None
        )

    def _ask(self, state: State) -> float:
        return 1.0 if super()._ask(state) else 0.0

    def _refuse_long_turn(self, state: State, position: int) -> None:
        """Let it pass: a policy that has rolled this far counts as never holding."""
