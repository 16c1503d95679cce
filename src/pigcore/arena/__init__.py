"""Fair tournaments, on one core or on any executor."""

from ._standings import Standing, Standings
from ._tournament import tournament

__all__ = ["Standing", "Standings", "tournament"]
