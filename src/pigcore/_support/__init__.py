"""What any program needs, and nothing of Pig: every layer may use it."""

import inspect
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any


@contextmanager
def needs_extra(extra: str, module: str) -> Iterator[None]:
    """Around optional imports: if one is missing, say which extra brings it."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise ModuleNotFoundError(
            f"{module} needs {error.name}: install pigcore[{extra}], "
            f'as with pip install ".[{extra}]" in its checkout',
            name=error.name,
        ) from error


def signature_of(function: Any, *, follow_wrapped: bool = False) -> inspect.Signature:
    """Return what a user's function takes, without evaluating its annotations."""
    options: dict[str, Any] = {}
    if sys.version_info >= (3, 14):
        from annotationlib import Format

        options["annotation_format"] = Format.STRING
    return inspect.signature(function, follow_wrapped=follow_wrapped, **options)


def takes(function: Any, arguments: int) -> bool:
    """Whether it says that it can be called with this many arguments."""
    try:
        signature_of(function, follow_wrapped=True).bind(*range(arguments))
    except (TypeError, ValueError):
        return False
    return True
