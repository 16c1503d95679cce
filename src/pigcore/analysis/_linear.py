"""The fixed point of an affine map, in few calls of it."""

from collections.abc import Callable
from math import sqrt
from operator import mul

Vector = list[float]

_MAX_CALLS = 200


def gap(one: Vector, other: Vector) -> float:
    return max((abs(a - b) for a, b in zip(one, other, strict=True)), default=0.0)


def fixed_point(step: Callable[[Vector], Vector], start: Vector, tolerance: float) -> Vector:
    """Return x with step(x) near x, by the method of generalised conjugate residuals.

    Merely repeating `step` takes one call for each wipe that a game might still see.
    """
    image = step(start)
    best, residual = start, _add(image, -1.0, start)
    tried: list[tuple[Vector, Vector]] = []
    while max(map(abs, residual), default=0.0) > tolerance and len(tried) < _MAX_CALLS:
        move = _scale(residual, 1 / _norm(residual))
        effect = _add(move, -1.0, _add(step(_add(start, 1.0, move)), -1.0, image))
        for old_move, old_effect in tried:
            overlap = _dot(effect, old_effect)
            move, effect = _add(move, -overlap, old_move), _add(effect, -overlap, old_effect)
        if (size := _norm(effect)) < 1e-12:
            break
        tried.append((move := _scale(move, 1 / size), effect := _scale(effect, 1 / size)))
        length = _dot(residual, effect)
        best, residual = _add(best, length, move), _add(residual, -length, effect)
    return best


def _add(one: Vector, times: float, other: Vector) -> Vector:
    return [a + times * b for a, b in zip(one, other, strict=True)]


def _scale(vector: Vector, times: float) -> Vector:
    return [times * value for value in vector]


def _dot(one: Vector, other: Vector) -> float:
    return float(sum(map(mul, one, other)))


def _norm(vector: Vector) -> float:
    return sqrt(_dot(vector, vector))
