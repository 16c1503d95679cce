"""Single games between entrants: the hooks, the faults, and the choice of loop."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import partial
from random import Random
from typing import Any

from .._play.allowance import turn_limit
from .._play.bot import Bot, to_action
from .._play.events import Event
from .._play.game import PigGame
from .._play.loading import unwrap
from .._play.policies import HoldAt, KeepPace, RandomPolicy
from .._play.protocols import Policy
from .._play.seats import player_stream, policy_for_seat
from .._rules.enums import Action
from .._rules.errors import TurnLimitError
from .._rules.rules import Rules
from .._rules.state import State
from ._faults import Fault, what_happened
from ._loop import KEEP_PACE, Mind, Winners, game_loop
from ._schedule import Table


class Host:
    """Plays games. Each has the dice and streams of a `PigGame` with its seed, so it replays."""

    def __init__(
        self,
        rules: Rules,
        names: Mapping[int, str],
        policies: Mapping[int, Policy],
        on_fault: Callable[[int, Fault], None],
    ) -> None:
        self._rules, self._names, self._on_fault = rules, names, on_fault
        self._policies: dict[int, Any] = {key: unwrap(policy) for key, policy in policies.items()}
        self._dice = Random(0)

    def table(self, lineup: Table) -> Callable[[int], Winners]:
        """Return a function that plays the game of a seed, for entrants in this order."""
        policies = [self._policies[key] for key in lineup]
        minds = [_mind(policy, 0, seat) for seat, policy in enumerate(policies)]

        def go_on(seed: int, state: State, error: BaseException) -> Winners:
            game = _SlowGame(self, lineup, seed)
            game.blame(state.current, error, "deciding", state)
            return game.play(state, minds)

        loop = game_loop(self._rules, minds, self._dice, go_on)
        observing = any(hasattr(policy, "observe") for policy in policies)
        if not observing and not any(
            type(p) is RandomPolicy or hasattr(p, "reset") for p in policies
        ):
            return loop

        def seat_afresh_and_play(seed: int) -> Winners:
            game, opening = (
                _SlowGame(self, lineup, seed),
                State._opening(len(minds), 0, self._rules),
            )
            for seat, policy in enumerate(policies):
                minds[seat] = _mind(policy, seed, seat)
                try:
                    if hasattr(policy, "reset"):
                        policy.reset(player_stream(seed, 0, seat), seat)
                except BaseException as error:
                    game.blame(seat, error, "running reset()", opening)
            if not game.out and not observing:
                return loop(seed)
            self._dice.seed(seed)
            return game.play(opening, minds)

        return seat_afresh_and_play


def _mind(policy: Policy, seed: int, seat: int) -> Mind:
    if type(policy) is HoldAt:
        return policy.threshold
    return KEEP_PACE if type(policy) is KeepPace else policy_for_seat(policy, seed, 0, seat)


class _SlowGame:
    """A game, or the rest of one, that needs a `PigGame`: for its events, or for a forfeit."""

    def __init__(self, host: Host, lineup: Table, seed: int) -> None:
        self._host, self._lineup, self._seed = host, lineup, seed
        self._names = [host._names[key] for key in lineup]
        self.out: list[int] = []

    def blame(self, seat: int, error: BaseException, doing: str, state: State) -> None:
        """Report a seat's fault, which stops the tournament unless faults are forfeits."""
        name = self._names[seat]
        if isinstance(error, KeyboardInterrupt):
            raise KeyboardInterrupt(f"{name!r} was {doing} at {state}") from error
        self.out.append(seat)
        replay = (
            f"PigGame([Bot(name, entrants[name]) for name in {self._names}], rules, "
            f"seed={self._seed}, first={self._names[0]!r}).play()"
        )
        message = f"{name!r} failed while {doing} at {state}: {what_happened(error)}."
        self._host._on_fault(self._lineup[seat], Fault(f"{message} To replay it: {replay}", error))

    def play(self, state: State, minds: list[Mind]) -> Winners:
        policies = [self._host._policies[key] for key in self._lineup]
        bots = [
            Bot(name, partial(_ask, policy if isinstance(mind, int) else mind))
            for name, policy, mind in zip(self._names, policies, minds, strict=True)
        ]
        game = PigGame.from_state(state, bots, rng=self._host._dice)
        for seat, policy in enumerate(policies):
            if hasattr(policy, "observe"):
                game.subscribe(partial(self._show, seat, policy.observe))
        while not game.is_over:
            try:
                if leaving := [seat for seat in self.out if seat not in game.state.resigned]:
                    game.resign(self._names[leaving[0]])
                else:
                    game.play(max_turns=turn_limit(state.rules, len(bots)))
            except _Stumble as stumble:
                self.blame(game.state.current, stumble.args[0], "deciding", game.state)
            except _Distracted:
                pass
            except TurnLimitError:
                return None
        # A fault can come too late for a resignation, as in observing the end. It still loses.
        scores = {s: score for s, score in enumerate(game.state.scores) if s not in self.out}
        return tuple(seat for seat, score in scores.items() if score == max(scores.values()))

    def _show(self, seat: int, observe: Callable[[Event], object], event: Event) -> None:
        if seat not in self.out:
            try:
                observe(event)
            except BaseException as error:
                self.blame(seat, error, "running observe()", event.state)
                raise _Distracted from None


class _Stumble(Exception):
    """A policy raised the error that this carries, or gave no action."""


class _Distracted(Exception):
    """An observer has forfeited, so play must pause for its resignation."""


def _ask(policy: Callable[[State], object], state: State) -> Action:
    try:
        return to_action(policy(state))
    except BaseException as error:
        raise _Stumble(error) from None
