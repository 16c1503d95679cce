"""What a referee may ask of a bot, and how that travels to another process.

A request is the name of a method of `Copy`, and its arguments. The reply is what the
method returns, or the error that it raises. For a bot in the referee's own process,
that is a plain call. For any other, both are pickled and go through a pair of pipes.

While a bot works, `place` says which part of the request it has come to. A process
keeps that in a file which it shares with the referee. So however the process ends, the
referee knows at which position.
"""

import copy
from collections.abc import MutableSequence, Sequence
from functools import partial
from typing import Any, NamedTuple

from .._game.bot import PolicyView, check_policy_type, player_stream, view_of
from .._game.events import Event
from .._game.listeners import check_listener
from .._game.protocols import Policy
from .._game.questions import (
    Question,
    Reply,
    action_as_chance,
    ask_turns,
    stated_chance,
)
from .._loading.adapters import AdapterError, notes_of
from .._loading.load import LoadedPolicy
from .._rules.errors import SetupError
from .._rules.rules import Rules, name_of_rule
from .._support.tracebacks import what_happened
from .pickling import CannotPickleError, Pickled


class Traits(NamedTuple):
    """What a policy has besides its answers."""

    has_reset: bool
    has_observe: bool
    states_chances: bool
    """Whether it has `chance_to_hold`."""
    is_random: bool
    """Whether it draws from its seat's stream, as `MixedPolicy` does."""


class BotFailed(Exception):
    """A bot raised an error, gave an answer that is no action, or lost its process."""

    def __init__(self, reason: str, adapter_error: AdapterError | None = None) -> None:
        super().__init__(reason, adapter_error)
        self.reason = reason
        self.adapter_error = adapter_error
        """The error, if it arose in an adapter, which may be the one to blame."""


class Copy:
    """One copy of a policy. Its first request is `load`."""

    view: PolicyView
    """How to ask it, in its seat in the current game."""

    def __init__(
        self,
        original: Policy | Pickled[Policy],
        rules: Rules,
        place: MutableSequence[int],
        scratch_folder: str | None = None,
    ) -> None:
        self._original = original
        self._rules = rules
        self._place = place
        self._scratch_folder = scratch_folder

    def do(self, request: str, *arguments: Any) -> Any:
        """Carry out a request. All that goes wrong in the bot raises `BotFailed`."""
        self._place[0] = self._place[1] = 0
        try:
            reply = getattr(self, request)(*arguments)
        except BaseException as error:
            if not is_the_bots_fault(error, self._rules):
                raise
            raise failure_of(error, is_loading=request == "load") from error
        self._place[0] = self._place[1] = 0  # A process can also end between requests.
        return reply

    def load(self) -> Traits:
        """Make the copy. A student's bot runs from its files in the scratch folder."""
        if isinstance(self._original, Pickled):
            policy = self._original.load()
        else:
            policy = copy.deepcopy(self._original)
        if isinstance(policy, LoadedPolicy):  # Such a one always has its own process.
            policy = policy.alone()
            if self._scratch_folder:
                policy = policy.moved_to(self._scratch_folder)
        else:
            check_policy_type(policy)
        self._policy = policy
        self.view = self._unseated = view = view_of(policy)
        if view.observe is not None:
            check_listener(view.observe)
        return Traits(
            has_reset=view.reset is not None,
            has_observe=view.observe is not None,
            states_chances=view.chance_to_hold is not None,
            is_random=view.is_random,
        )

    def reset(self, seed: int, seat: int) -> None:
        """Take a seat in a new game, as in a `PigGame` with this seed."""
        self.view = self._unseated.seated(seed, 0, seat)
        if self.view.reset is not None:
            self.view.reset(player_stream(seed, 0, seat), seat)

    def observe(self, events: Sequence[Event]) -> None:
        assert self.view.observe is not None
        for number, event in enumerate(events):
            self._place[0] = number
            self.view.observe(event)

    def decide(self, questions: Sequence[Question]) -> list[Reply]:
        """Answer with 1.0 for a hold, and 0.0 for a roll."""
        to_chance = partial(action_as_chance, "it")
        return ask_turns(self.view.ask, to_chance, questions, self._place)

    def state_chances(self, questions: Sequence[Question]) -> list[Reply]:
        """Answer with the chances to hold that the policy states."""
        assert self.view.chance_to_hold is not None
        to_chance = partial(stated_chance, "it")
        return ask_turns(self.view.chance_to_hold, to_chance, questions, self._place)

    def notes(self) -> tuple[str, ...]:
        """Return what pigcore has assumed in loading this copy, and of its answers."""
        if isinstance(self._policy, LoadedPolicy):
            return self._policy.notes
        return notes_of(self._policy)

    def draws(self) -> object:
        """Return a value that differs between copies that drew unseeded numbers.

        Only a process of the bot's own can tell.
        """
        return None


def is_the_bots_fault(error: BaseException, rules: Rules) -> bool:
    """Whether an error that came out of a bot counts against it, or ends the run."""
    if isinstance(error, AdapterError):
        return error.may_be_the_bots
    if not isinstance(error, SetupError):
        return not isinstance(error, KeyboardInterrupt)
    if error.code != "house-rule-failed":
        return not isinstance(error, CannotPickleError)
    # The bot looked ahead with `State.roll`. A deep search can make any rule fail.
    is_this_games = error.details["rule"] in map(name_of_rule, rules.house_rules)
    has_no_room = isinstance(error.__cause__, RecursionError | MemoryError)
    return has_no_room or not is_this_games


def failure_of(error: BaseException, *, is_loading: bool = False) -> BotFailed:
    """Return an error as its bot's author is told of it."""
    if isinstance(error, AdapterError):
        return BotFailed(str(error), error)
    if is_loading and isinstance(error, SetupError):
        cause = error.__cause__
        return BotFailed(what_happened(cause) if cause else str(error))
    return BotFailed(what_happened(error))
