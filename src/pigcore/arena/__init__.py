"""Fair tournaments, comparisons and exact grades, on one core or on any executor."""

from ._grading import Grade, Grades, grade
from ._results import Comparison, Standing, Standings
from ._submissions import submissions
from ._tournament import compare, tournament

__all__ = [
    "Comparison",
    "Grade",
    "Grades",
    "Standing",
    "Standings",
    "compare",
    "grade",
    "submissions",
    "tournament",
]
