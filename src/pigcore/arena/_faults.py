"""What an entrant did wrong, in a form that any worker can send home."""

from __future__ import annotations

import pickle
import traceback

import attrs

from .._rules.errors import PolicyError


@attrs.frozen
class Fault:
    message: str
    cause: BaseException | None = None

    def error(self) -> PolicyError:
        error = PolicyError(self.message)
        error.__cause__ = self.cause
        return error

    def __reduce__(self) -> tuple[object, ...]:
        try:
            return Fault, (self.message, pickle.loads(pickle.dumps(self.cause)))
        except Exception:  # The message says all that the exception would.
            return Fault, (self.message,)


def what_happened(error: BaseException) -> str:
    """Return an exception in one line, with the place in the user's code that raised it."""
    summary = " ".join(traceback.format_exception_only(type(error), error)[-1].split())[:300]
    places = [
        f" ({frame.f_code.co_filename}, line {line})"
        for frame, line in traceback.walk_tb(error.__traceback__)
        if not frame.f_globals.get("__name__", "").startswith("pigcore.")
    ]
    return summary.removeprefix(f"{PolicyError.__module__}.") + "".join(places[-1:])
