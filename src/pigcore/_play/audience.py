"""The delivery of events: in order, to everyone, and without the stack growing."""

from __future__ import annotations

import inspect
from collections import deque
from collections.abc import Callable, Iterable

from .._rules.checks import show
from .._rules.errors import SetupError
from .events import Event

Listener = Callable[[Event], object]


def is_async(function: object) -> bool:
    """Whether calling this gives something that must be awaited or iterated asynchronously."""
    return any(
        inspect.iscoroutinefunction(candidate) or inspect.isasyncgenfunction(candidate)
        for candidate in (function, type(function).__call__)
    )


def check_listener(listener: object) -> None:
    if not callable(listener):
        raise SetupError(f"a listener must be a function that takes an event, not {show(listener)}")
    if is_async(listener):
        raise SetupError(
            f"{show(listener)} is async and would never be awaited: subscribe a plain function, "
            "such as a queue's put_nowait, and read the queue in a task"
        )


def check_progress(progress: object) -> None:
    if progress is not None and (not callable(progress) or is_async(progress)):
        raise SetupError(f"progress must be a function of (done, total), not {show(progress)}")


class Audience:
    """Listeners, and the events that are on their way to them."""

    __slots__ = ("_delivering", "_queue", "listeners")

    def __init__(self) -> None:
        self.listeners: dict[object, Listener] = {}
        self._queue: deque[tuple[object, Event]] = deque()
        self._delivering = False

    def subscribe(self, listener: Listener) -> Callable[[], None]:
        ticket = object()
        self.listeners[ticket] = listener

        def unsubscribe() -> None:
            self.listeners.pop(ticket, None)

        return unsubscribe

    def post(self, events: Iterable[Event]) -> None:
        """Queue events for those who are listening now."""
        self._queue.extend([(ticket, event) for event in events for ticket in self.listeners])

    def deliver(self) -> None:
        """Empty the queue, then raise the first error that a listener raised, if any did."""
        if self._delivering:  # A listener has moved. The call further up the stack will get to it.
            return
        self._delivering = True
        errors: list[BaseException] = []
        try:
            while self._queue:
                ticket, event = self._queue.popleft()
                try:
                    if ticket in self.listeners:
                        self.listeners[ticket](event)
                except KeyboardInterrupt:  # It cannot wait. The rest goes out with the next move.
                    raise
                except BaseException as error:
                    errors = errors or [error]
        finally:
            self._delivering = False
        if errors:
            raise errors[0]

    def __getstate__(self) -> tuple[None, dict[str, object]]:
        return None, {"listeners": self.listeners, "_queue": self._queue, "_delivering": False}
