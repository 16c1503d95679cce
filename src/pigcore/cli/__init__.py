"""The ``pigcore`` command, on the public API alone. Only its commands and flags are public."""

from ._main import main as main
