"""Fair tournaments, comparisons and exact grades, on one core or on any executor."""

from .._classes.submissions import submissions
from ._comparison import Comparison, compare
from ._grades import Grade, Grades
from ._grading import grade
from ._results import Standing, Standings
from ._tournament import tournament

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
