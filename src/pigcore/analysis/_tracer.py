"""Tracing a user's policy through a turn, while checking that it is a function of the state."""

from __future__ import annotations

from collections.abc import Hashable
from functools import partial
from numbers import Real
from typing import NamedTuple

from ..._play.bot import check_policy_type, to_action
from ..._play.protocols import Policy
from ..._rules.checks import show
from ..._rules.dice import Throw
from ..._rules.enums import HOLD, ROLL
from ..._rules.errors import PolicyError
from ..._rules.rules import Rules
from ..._rules.state import State, with_points
from .._memo import Memo
from .odds import endless_turn
from .plans import Plan
from .throws import Throws, TurnTooLongError

_MAX_PROBES = 2000


class ImpurePolicyError(PolicyError):
    """A policy cannot be analysed exactly, though it can still be measured by playing."""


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


class _Question(NamedTuple):
    """The next position to ask about, and what follows each answer that has been given there."""

    points: int
    last_throw: Throw | None
    then: dict[Hashable, _Question | Trace]


def describe(policy: object) -> str:
    return getattr(policy, "__name__", None) or show(policy)


class PolicyTracer:
    """Works out how a policy's turns end under these rules.

    Two turns that start alike, and in which the policy answers alike, end alike. So past turns are
    kept as a tree of questions, and a new one is only walked if its answers leave that tree.
    """

    def __init__(self, policy: Policy, rules: Rules) -> None:
        self._policy, self._name = check_policy_type(policy), describe(policy)
        mixed = getattr(policy, "chance_to_hold", None)
        self._chance_to_hold = mixed if callable(mixed) else None
        for hook in ("observe",) if self._chance_to_hold else ("reset", "observe"):
            if hasattr(policy, hook):
                raise self._impure(f"has {hook}()")
        self.throws = Throws(rules)
        self._past_turns: Memo[Hashable, _Question | Trace] = Memo()
        self._probes: list[tuple[State, float]] = []
        self._until_probe = 0

    def plan(self, state: State) -> Plan:
        """Return how the turn ends from here."""
        return self.trace(state).plan

    def trace(self, state: State) -> Trace:
        """Return how the turn ends from here, and each choice on the way."""
        start = self.throws.position_of(state)
        key = (state.score, start) if state.rules.house_rules else start
        step, ask, asked, holds = self._past_turns.get(key), self._ask, None, 0.0
        while isinstance(step, _Question):
            points, last_throw, then = step
            step = then.get(holds := ask(asked := with_points(state, points, False, last_throw)))
        if step is None:
            step = self._walk(state, start)
            self._remember(key, state.turn_total, step)
        elif asked:
            self._sample(asked, holds)
        return step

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

        try:
            walk = throws.walk(start, partial(throws.at, state.score), chance_to_hold)
        except TurnTooLongError as error:
            if state.rules.house_rules and error.position % 2:  # The policy had no choice there.
                raise endless_turn(state.rules, state.score) from None
            raise ImpurePolicyError(
                f"{self._name} can go on for too long in the turn from {state} to be followed "
                "exactly: let it hold sooner, or measure it with pigcore.arena"
            ) from None
        return Trace(walk.plan, tuple(choices))

    def _remember(self, key: Hashable, turn_total: int, trace: Trace) -> None:
        self._past_turns.make_room(300 * len(trace.choices) + 100 * len(trace.plan.banks) + 300)
        branches: dict[Hashable, _Question | Trace] = self._past_turns
        for total, last_throw, _, holds in trace.choices:
            question = branches.setdefault(key, _Question(total - turn_total, last_throw, {}))
            assert isinstance(question, _Question)  # Equal answers lead to equal questions.
            branches, key = question.then, holds
        branches[key] = trace

    def _ask(self, state: State) -> float:
        """Return the chance that the policy holds."""
        if not self._chance_to_hold:
            answer = self._policy(state)
            if answer is ROLL:
                return 0.0
            return 1.0 if answer is HOLD or to_action(answer, self._name) is HOLD else 0.0
        chance = self._chance_to_hold(state)
        if not isinstance(chance, (float, Real)) or not 0 <= float(chance) <= 1:
            raise PolicyError(
                f"{self._name} gives {show(chance)} as its chance to hold at {state}: "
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
            does = "gives two chances to hold" if self._chance_to_hold else "both rolls and holds"
            raise self._impure(f"{does} at {state}")

    def _impure(self, evidence: str) -> PolicyError:
        return ImpurePolicyError(
            f"{self._name} {evidence}, but exact analysis needs a pure function of the state: "
            "measure it by playing, with pigcore.arena.tournament"
        )
