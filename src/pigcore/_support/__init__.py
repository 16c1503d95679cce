"""The error for an optional package that is not installed."""

from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def needs_extra(extra: str, module: str) -> Iterator[None]:
    """Around the imports of optional packages: if one is missing, say which extra brings it."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise ModuleNotFoundError(
            f"{module} needs {error.name}: install pigcore[{extra}], "
            f'as with pip install ".[{extra}]" in its checkout',
            name=error.name,
        ) from error
