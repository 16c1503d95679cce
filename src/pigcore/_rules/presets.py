"""The well-known variants, each as a table of throws."""

from collections.abc import Mapping
from itertools import product
from types import MappingProxyType

from .dice import Dice, Throw
from .enums import BUST, WIPE, Ending
from .rules import PIG, Rules

# Each way for one pig to land: its points, and how often it did among 11,954 in Kern,
# Journal of Statistics Education 14(3), 2006.
_LANDINGS = {
    "dot": (0, 3607),
    "plain": (0, 4180),
    "razorback": (5, 2674),
    "trotter": (5, 1057),
    "snouter": (10, 363),
    "jowler": (15, 73),
}
_OINKER_WEIGHT = 549_884  # 23/6000 of the whole: the pigs touched in 23 of Kern's 6,000 throws.


def _big_pig(a: int, b: int) -> Throw:
    if a == b:
        return Throw((a, b), 25 if a == 1 else 2 * (a + b))
    return Throw((a, b), effect=BUST) if 1 in (a, b) else Throw((a, b), a + b)


def _two_pigs(a: str, b: str) -> Throw:
    points = _LANDINGS[a][0] + _LANDINGS[b][0]
    weight = _LANDINGS[a][1] * _LANDINGS[b][1]
    if points and a == b:
        return Throw((a, b), 2 * points, weight=weight, name=f"double {a}")
    if points:
        return Throw((a, b), points, weight=weight)
    if a == b:
        return Throw((a, b), 1, weight=weight, name="sider")
    return Throw((a, b), effect=BUST, weight=weight, name="pig out")


TWO_DICE_PIG = Rules(dice=Dice.pair())

BIG_PIG = Rules(dice=Dice(_big_pig(a, b) for a, b in product(range(1, 7), repeat=2)))

PASS_THE_PIGS = Rules(
    dice=Dice(
        [
            *(_two_pigs(a, b) for a, b in product(_LANDINGS, repeat=2)),
            Throw(("oinker",), effect=WIPE, weight=_OINKER_WEIGHT, name="oinker"),
        ]
    ),
    ending=Ending.FIRST_TO_TARGET,
)

PIGLET = Rules(
    target=10,
    dice=Dice([Throw(("tails",), effect=BUST), Throw(("heads",), 1)]),
    ending=Ending.FIRST_TO_TARGET,
)

VARIANTS: Mapping[str, Rules] = MappingProxyType(
    {
        "pig": PIG,
        "two-dice": TWO_DICE_PIG,
        "big-pig": BIG_PIG,
        "pass-the-pigs": PASS_THE_PIGS,
        "piglet": PIGLET,
    }
)
