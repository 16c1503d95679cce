"""Tools for testing your own bot or frontend. Only :mod:`.strategies` needs Hypothesis."""

from ._check import check_policy
from ._scripted import ScriptedRng

__all__ = ["ScriptedRng", "check_policy"]
