"""Perfect play and exact answers for two players or one, in pure Python."""

from .._judging.habits import Critique, Habit, Mistake
from .._solving.chain import evaluate, strength, turn_distribution
from .._solving.solution import Optimal, Solution, best_response, exploitability, solve
from ._advice import Advice
from ._critique import critique
from ._expert import Expert
from ._levels import LEVELS
from ._review import Decision, Review, review
from ._solitaire import Solitaire, solitaire

__all__ = [
    "LEVELS",
    "Advice",
    "Critique",
    "Decision",
    "Expert",
    "Habit",
    "Mistake",
    "Optimal",
    "Review",
    "Solitaire",
    "Solution",
    "best_response",
    "critique",
    "evaluate",
    "exploitability",
    "review",
    "solitaire",
    "solve",
    "strength",
    "turn_distribution",
]
