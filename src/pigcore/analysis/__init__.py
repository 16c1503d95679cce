"""Perfect play and exact answers for two players, under any rules, in pure Python."""

from ._evaluate import evaluate, turn_distribution
from ._expert import Expert
from ._response import best_response, exploitability
from ._review import Decision, Review, review
from ._solution import Optimal, Solution, solve

__all__ = [
    "Decision",
    "Expert",
    "Optimal",
    "Review",
    "Solution",
    "best_response",
    "evaluate",
    "exploitability",
    "review",
    "solve",
    "turn_distribution",
]
