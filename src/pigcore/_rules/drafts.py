"""A quick way to build frozen values whose fields need no checking.

A frozen class fills each slot through a call of `object.__setattr__`, and that would be most of
the cost of a move. A draft is an instance of a subclass that allows plain assignment. Fill every
slot, assign the real class to `__class__`, and it is an ordinary frozen value.
"""

from collections.abc import Callable
from typing import Any


def draft_of(frozen: type) -> Callable[[], Any]:
    """Return a factory of empty, writable instances with the layout of a slotted class."""
    writable = {
        "__slots__": (),
        "__init__": object.__init__,
        "__setattr__": object.__setattr__,
        "__delattr__": object.__delattr__,
    }
    return type(f"{frozen.__name__}Draft", (frozen,), writable)
