"""Following a user's policy through turns, and checking that it is pure.

The policy may be in another process, so it is asked about many turns at once. Which
positions of a turn can arise depends on its answers. So the tracer guesses that it
will go on answering as it last did, and asks about the positions that would follow.
A policy that holds from some total on takes two such questions for a turn. A policy
in this process is cheap to ask, so its answers in one turn are the guess for the next.
"""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from contextlib import suppress
from functools import cached_property, partial
from math import inf
from typing import NamedTuple

import attrs

from .._game.bot import PolicyView, check_policy_type, view_of
from .._game.protocols import Policy
from .._game.questions import (
    AskTurns,
    Reply,
    Step,
    action_as_chance,
    ask_turns,
    stated_chance,
)
from .._rules.dice import Throw
from .._rules.enums import HOLD, ROLL, Action
from .._rules.errors import PolicyError
from .._rules.rules import Rules
from .._rules.state import State, with_points
from .throws import Throws, TurnTooLongError, endless_turn
from .turn import Memo, Plan

_LEAST_STEPS = 48  # How far a guess looks ahead. In a long turn it looks further.
_TURNS_AT_ONCE = 1000
_MOST_TOTALS = 15_000  # The search for a first hold gives up after this many totals.
_FIRST_CHECKS = 16
_NOT_PURE = ", but exact analysis needs a pure function of the state:"


class ImpurePolicyError(PolicyError):
    """A policy cannot be analysed exactly, though it can be measured by playing."""

    policy = ""
    """Its name."""
    evidence = ""
    """What the policy does, such as "has reset()"."""


class Choice(NamedTuple):
    """A position of a turn at which the policy may hold."""

    total: int
    last_throw: Throw | None
    reach: float
    """The chance to get here."""
    holds: float
    """The chance that the policy holds here."""


@attrs.frozen(eq=False, slots=False)
class Trace:
    """A policy's turn. Turns that go alike share one."""

    plan: Plan
    choices: tuple[Choice, ...]
    neglected: float
    """The chance that the turn goes on beyond these choices. It counts as a bust."""

    @cached_property
    def first_hold(self) -> float:
        """The lowest turn total at which the policy may hold, or infinity."""
        return min((each.total for each in self.choices if each.holds), default=inf)

    @cached_property
    def last_roll(self) -> int:
        """The highest turn total at which the policy may roll."""
        return max((each.total for each in self.choices if each.holds < 1), default=0)


_UNFINISHED = Trace(Plan((), 0.0, 0.0), (), 1.0)

Override = tuple[Action, int]
"""What to do without asking the policy: roll below a turn total, or hold from it on."""

NO_OVERRIDE = ROLL, 0


@attrs.define(eq=False)
class _Guess:
    """What is known of a turn, and what to ask next. Turns that go alike share it."""

    override: Override
    answers: dict[int, float]
    """The chances to hold that the policy has given, by position."""
    steps: dict[int, Step] = attrs.Factory(dict)
    """What to ask next, by position. Once nothing is left, the trace is right."""
    question: tuple[Step, ...] = ()
    trace: Trace = _UNFINISHED
    after: dict[Reply, _Guess] = attrs.Factory(dict)


class _FarEnoughError(Exception):
    """A guess has as many steps as are worth asking about."""


class PolicyTracer:
    """Works out how a policy's turns end under these rules."""

    least_chance = 1e-24
    """A turn with no hold is followed until it has this chance to go on."""

    def __init__(self, policy: Policy, rules: Rules) -> None:
        self.view = view = view_of(check_policy_type(policy))
        self.name = view.name
        if view.reset is not None and not view.chance_to_hold:
            raise self._impure("has reset()")
        if view.observe is not None:
            raise self._impure("has observe()")
        self.throws = Throws(rules)
        self._ask: AskTurns = view.ask_turns or _asker(view)
        self._first_guesses: Memo[Hashable, _Guess] = Memo()
        self._samples: list[tuple[State, Sequence[Step], Reply]] = []
        self._until_sample = 0

    def plan(self, state: State) -> Plan:
        """Return how the turn ends from here."""
        return self.traces([state])[0].plan

    def plans(self, states: Sequence[State]) -> list[Plan]:
        """Return how each of these turns ends."""
        return [trace.plan for trace in self.traces(states)]

    def traces(
        self, states: Sequence[State], overrides: Sequence[Override] = ()
    ) -> list[Trace]:
        """Return how each of these turns ends, and each choice on the way."""
        overrides = overrides or [NO_OVERRIDE] * len(states)
        guesses = [*map(self._first_guess, states, overrides)]
        waiting = [n for n, guess in enumerate(guesses) if guess.steps]
        while waiting:
            asked, waiting = waiting[:_TURNS_AT_ONCE], waiting[_TURNS_AT_ONCE:]
            replies = self._ask([(states[n], guesses[n].question) for n in asked])
            for n, reply in zip(asked, replies, strict=True):
                state, guess = states[n], guesses[n]
                self._until_sample -= 1
                if self._until_sample < 0:
                    self._take_sample(state, guess.question, reply)
                guesses[n] = guess.after.get(reply) or self._learn(state, guess, reply)
            waiting += [n for n in asked if guesses[n].steps]
        return [guess.trace for guess in guesses]

    def confirm(self) -> None:
        """Ask some questions again: a policy with a memory may answer differently."""
        self._check(self._samples[::-1])

    def _first_guess(self, state: State, override: Override) -> _Guess:
        score = state.score if state.rules.house_rules else None
        key = score, self.throws.position_of(state), override
        if key not in self._first_guesses:
            self._first_guesses[key] = self._guess(state, override, {})
        return self._first_guesses[key]

    def _learn(self, state: State, guess: _Guess, reply: Reply) -> _Guess:
        answers = guess.answers | dict(zip(guess.steps, reply, strict=False))
        guess.after[reply] = self._guess(state, guess.override, answers)
        return guess.after[reply]

    def _guess(
        self, state: State, override: Override, answers: dict[int, float]
    ) -> _Guess:
        """Walk through a turn, with a guess for each answer that is not known."""
        throws, guess = self.throws, _Guess(override, answers)
        action, limit = override
        last_answer = next(reversed(answers.values()), 0.0)
        choices = []

        def guessed(total: int, last_throw: Throw | None) -> float:
            if self.view.ask_turns:
                return last_answer
            return self._ask([(state, [(total, last_throw, False)])])[0][0]

        def chance_to_hold(position: int, reach: float) -> float:
            total, last_throw = position // throws.width, throws.last_throw(position)
            if (total >= limit) == (action is HOLD):
                holds = float(action is HOLD)
            elif position in answers:
                holds = self._followed(answers[position])
            elif len(guess.steps) < _LEAST_STEPS + len(answers):
                holds = self._followed(guessed(total, last_throw))
                guess.steps[position] = total, last_throw, holds == 1
            else:
                raise _FarEnoughError
            choices.append(Choice(total, last_throw, reach, holds))
            return holds

        start, outcomes_at = throws.position_of(state), partial(throws.at, state.score)
        try:
            with suppress(_FarEnoughError):
                walk = throws.walk(
                    start, outcomes_at, chance_to_hold, self.least_chance
                )
                neglected = sum(walk.unfinished.values())
                guess.trace = Trace(walk.plan, tuple(choices), neglected)
        except TurnTooLongError as error:
            if not guess.steps:
                self._refuse_long_turn(state, error.args[0])
                guess.trace = attrs.evolve(_UNFINISHED, choices=tuple(choices))
        guess.question = tuple(guess.steps.values())
        self._first_guesses.make_room(300 * len(choices) + 1000)
        return guess

    def _followed(self, chance: float) -> float:
        return chance

    def _refuse_long_turn(self, state: State, position: int) -> None:
        if state.rules.house_rules and position % 2:  # The policy had no choice there.
            raise endless_turn(state.rules, state.score) from None
        evidence = f"can go on for too long in the turn from {state}"
        why = " to be followed exactly: let it hold sooner, or"
        raise self._impure(evidence, why) from None

    def _take_sample(self, state: State, steps: Sequence[Step], reply: Reply) -> None:
        """Check a reply, and keep it. Many are checked at first, to refuse at once."""
        sample = state, steps, reply
        self._check([sample] * max(1, _FIRST_CHECKS - len(self._samples)))
        self._samples.append(sample)
        self._until_sample = len(self._samples) ** 2 // 64

    def _check(self, samples: list[tuple[State, Sequence[Step], Reply]]) -> None:
        replies = self._ask([(state, steps) for state, steps, _ in samples])
        for (start, steps, before), now in zip(samples, replies, strict=True):
            for (total, throw, _), one, other in zip(steps, before, now, strict=False):
                if one != other:
                    state = with_points(start, total - start.turn_total, False, throw)
                    if self.view.chance_to_hold:
                        raise self._impure(f"gives two chances to hold at {state}")
                    raise self._impure(f"both rolls and holds at {state}")

    def _impure(self, evidence: str, why: str = _NOT_PURE) -> PolicyError:
        error = ImpurePolicyError(
            f"{self.name} {evidence}{why} measure it by playing, "
            "with critique(..., games=N) or pigcore.arena.tournament"
        )
        error.policy, error.evidence = self.name, evidence
        return error


def _asker(view: PolicyView) -> AskTurns:
    """Return what asks a policy that is in this process."""
    check = stated_chance if view.chance_to_hold else action_as_chance
    ask = view.chance_to_hold or view.ask
    return partial(ask_turns, ask, partial(check, view.name), place=[0, 0])


class FirstHolds(PolicyTracer):
    """Follows a policy only as far as it is sure to roll."""

    def __init__(self, policy: Policy, rules: Rules) -> None:
        super().__init__(policy, rules)
        self.throws.max_totals = _MOST_TOTALS

    def lowest(self, state: State) -> int | None:
        """Return the lowest turn total that the policy may bank, if it ever holds."""
        total = self.traces([state])[0].first_hold
        return None if total == inf else int(total)

    def _followed(self, chance: float) -> float:
        return 1.0 if chance else 0.0

    def _refuse_long_turn(self, state: State, position: int) -> None:
        """Let it pass: a policy that has rolled this far counts as never holding."""
