"""The delivery of events: in order, to everyone, and without the stack growing."""

import inspect
import sys
from collections.abc import Callable
from functools import partial

from .._rules.checks import show
from .._rules.errors import SetupError, TurnLimitError
from .events import Event
from .log import Log, TurnBudget

Listener = Callable[[Event], object]


def is_async(function: object) -> bool:
    """Whether calling this gives a coroutine or an asynchronous generator."""
    return any(
        inspect.iscoroutinefunction(candidate) or inspect.isasyncgenfunction(candidate)
        for candidate in (function, type(function).__call__)
    )


def check_listener(listener: object) -> None:
    if not callable(listener):
        raise SetupError(
            f"a listener must be a function that takes an event, not {show(listener)}"
        )
    if is_async(listener):
        raise SetupError(
            f"{show(listener)} is async and would never be awaited: subscribe a plain "
            "function, such as a queue's put_nowait, and read the queue in a task"
        )


def check_callback(what: str, callback: object, takes: str) -> None:
    if callback is not None and (not callable(callback) or is_async(callback)):
        raise SetupError(f"{what} must be a function of {takes}, not {show(callback)}")


class _Subscription:
    def __init__(self, listener: Listener, next: int) -> None:
        self.listener = listener
        self.next = next  # The place in the journal of the next event for it.


class EventDispatcher:
    """Reads a log to its listeners. What an interrupt holds up goes out next time."""

    def __init__(self, log: Log) -> None:
        self.subscriptions: tuple[_Subscription, ...] = ()
        self.is_delivering = False
        self._journal = log.journal
        self._next = len(log.journal)
        self._budget: TurnBudget | None = None
        self._limit_error: TurnLimitError | None = None

    def subscribe(self, listener: Listener) -> Callable[[], None]:
        subscription = _Subscription(listener, len(self._journal))
        self.subscriptions += (subscription,)
        return partial(self._unsubscribe, subscription)

    def _unsubscribe(self, leaving: _Subscription) -> None:
        leaving.next = sys.maxsize  # A delivery under way must pass it over too.
        self.subscriptions = tuple(
            [kept for kept in self.subscriptions if kept is not leaving]
        )

    def deliver(self, budget: TurnBudget | None) -> None:
        """Deliver all that is new, then raise the first error of any listener."""
        if self.is_delivering:  # A listener has moved. The outer call will go on.
            return
        self._budget, self._limit_error = budget, None
        try:
            self.is_delivering = True
            first_error = self._catch_up()
            # This is not in a `finally`, which an interrupt could cut short.
            self.is_delivering = False
        except BaseException:
            self.is_delivering = False
            raise
        if first_error is not None:
            raise first_error

    def _catch_up(self) -> BaseException | None:
        journal, first_error = self._journal, None
        while self._next < len(journal):
            at = self._next
            for subscription in self.subscriptions:
                if subscription.next <= at:
                    subscription.next = at + 1
                    try:
                        subscription.listener(journal[at])
                    except KeyboardInterrupt:  # It cannot wait for the other listeners.
                        raise
                    except BaseException as error:
                        first_error = error if first_error is None else first_error
                        if isinstance(error, TurnLimitError):
                            self._limit_error = error
            self._next = at + 1
        return first_error

    def check_listener_may_move(self) -> None:
        """During a delivery, keep listeners that move from going on for ever.

        They are held to the budget of the `play` whose events they hear. And once one
        of them has failed at a limit of its own, the events that it caused must not set
        it off again.
        """
        if self._limit_error:
            raise TurnLimitError(str(self._limit_error))
        if self._budget:
            self._budget.moves_left()

    def __getstate__(self) -> dict[str, object]:
        return {
            **vars(self),
            "is_delivering": False,
            "_budget": None,
            "_limit_error": None,
        }
