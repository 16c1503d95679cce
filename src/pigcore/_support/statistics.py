"""The 95% interval of a mean over games, which may come in matches.

The games of one match can resemble each other: one copy of a bot plays them all, and
it may learn, or have drawn a parameter as it loaded. Only matches are independent.
"""

from collections.abc import Sequence
from math import inf, sqrt

Z_95 = 1.959963984540054
"""95% of a normal distribution lies within this many standard deviations."""

_T_95 = (inf, 12.707, 4.303, 3.183, 2.777)  # By the degrees of freedom.


def t_95(degrees: int) -> float:
    """Return what takes the place of `Z_95` in Student's t distribution."""
    if degrees < len(_T_95):
        return _T_95[degrees]
    return Z_95 + 2.38 / degrees + 3.4 / degrees**2  # Within 0.005 of the true value.


def margin_between(matches: Sequence[tuple[int, float]]) -> float:
    """Return how far the 95% interval of the mean of all games goes either way.

    Each match is given as its number of games and the sum of their results. One match
    cannot show how matches differ, so its margin is infinite.
    """
    count = len(matches)
    if count < 2:
        return inf
    games = sum(size for size, _ in matches)
    mean = sum(total for _, total in matches) / games
    # Each match is compared with the mean of the others, which also holds up where
    # one match has most of the games.
    shifts = [(total - mean * size) / (games - size) for size, total in matches]
    variance = sum(shift**2 for shift in shifts) * (count - 1) / count
    return t_95(count - 1) * sqrt(variance)
