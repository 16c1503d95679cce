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
from ._loop import KEEP_PACE, Mind, Stumble, can_play_by_threshold, game_loop
from ._schedule import Table


class Host:
    """Plays games. Each has the dice and streams of a `PigGame` with its seed, so it replays."""

    def __init__(
        self,
        rules: Rules,
        size: int,
        names: Mapping[int, str],
        policies: Mapping[int, Policy],
        on_fault: Callable[[int, Fault], None],
    ) -> None:
        self._rules, self._names, self._on_fault = rules, names, on_fault
        self._policies: dict[int, Any] = {key: unwrap(policy) for key, policy in policies.items()}
        self._dice = Random(0)
        self._reseed = super(Random, self._dice).seed  # The same, less a wrapper's cost per game.
        self._loop = game_loop(rules, size, self._dice.random)
        self._by_threshold = can_play_by_threshold(rules)
        self._minds = {key: self._mind(key, 0, 0) for key in policies}
        # These take part in a game by more than answering, so each game must seat them afresh.
        self._attended = {
            key
            for key, policy in self._policies.items()
            if type(policy) is RandomPolicy
            or hasattr(policy, "reset")
            or hasattr(policy, "observe")
        }

    def table(self, lineup: Table) -> Callable[[int], tuple[int, ...]]:
        """Return a function from a seed to the winners' seats, for entrants in this order."""
        if not self._attended.isdisjoint(lineup):
            return partial(self._play_attended, lineup)
        minds, reseed, loop = [self._minds[key] for key in lineup], self._reseed, self._loop

        def play(seed: int) -> tuple[int, ...]:
            reseed(seed)
            try:
                return loop(minds)
            except Stumble as stumble:
                return _SlowGame(self, lineup, seed).go_on(stumble, minds)

        return play

    def _play_attended(self, lineup: Table, seed: int) -> tuple[int, ...]:
        self._reseed(seed)
        game, opening = _SlowGame(self, lineup, seed), State._opening(len(lineup), 0, self._rules)
        policies = [self._policies[key] for key in lineup]
        minds = [self._mind(key, seed, seat) for seat, key in enumerate(lineup)]
        for seat, policy in enumerate(policies):
            if hasattr(policy, "reset"):
                try:
                    policy.reset(player_stream(seed, 0, seat), seat)
                except BaseException as error:
                    game.blame(seat, error, "running reset()", opening)
        if game.out or any(hasattr(policy, "observe") for policy in policies):
            return game.play(opening, minds)
        try:
            return self._loop(minds)
        except Stumble as stumble:
            return game.go_on(stumble, minds)

    def _mind(self, key: int, seed: int, seat: int) -> Mind:
        policy = self._policies[key]
        if self._by_threshold and type(policy) in (HoldAt, KeepPace):
            return policy.threshold if type(policy) is HoldAt else KEEP_PACE
        return policy_for_seat(policy, seed, 0, seat)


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

    def go_on(self, stumble: Stumble, minds: list[Mind]) -> tuple[int, ...]:
        self._blame_mover(stumble)
        return self.play(stumble.state, minds)

    def play(self, state: State, minds: list[Mind]) -> tuple[int, ...]:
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
            except Stumble as stumble:
                self._blame_mover(stumble)
            except _Distracted:
                pass
            except TurnLimitError:
                return ()
        # A fault can come too late for a resignation, as in observing the end. It still loses.
        scores = {s: score for s, score in enumerate(game.state.scores) if s not in self.out}
        return tuple(seat for seat, score in scores.items() if score == max(scores.values()))

    def _blame_mover(self, stumble: Stumble) -> None:
        self.blame(stumble.state.current, stumble.__cause__ or stumble, "deciding", stumble.state)

    def _show(self, seat: int, observe: Callable[[Event], object], event: Event) -> None:
        if seat not in self.out:
            try:
                observe(event)
            except BaseException as error:
                self.blame(seat, error, "running observe()", event.state)
                raise _Distracted from None


class _Distracted(Exception):
    """An observer has forfeited, so play must pause for its resignation."""


def _ask(policy: Callable[[State], object], state: State) -> Action:
    try:
        return to_action(policy(state))
    except BaseException as error:
        raise Stumble(state) from error
