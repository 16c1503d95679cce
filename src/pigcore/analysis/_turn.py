"""What a way to play a turn is worth, and the best way to play one under plain rules."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from ..._rules.enums import HOLD, ROLL, Action
from .odds import Gains, Odds

TIE = 1 + 1e-13
"""Rolling must be better by more than this factor, which is rounding error, or the player holds."""

_STRIDE = 6


class Plan(NamedTuple):
    """How a turn ends when it is played in a certain way."""

    banks: Gains
    """The points that join the score, by a hold or by a bust that banks some."""
    bust: float
    wipe: float


def best_action(values: dict[Action, float]) -> Action:
    """Choose as a sweep does. A hold that surely loses is never as good as a roll."""
    return HOLD if values.get(HOLD) and values[ROLL] <= values[HOLD] * TIE else ROLL


def worth(plan: Plan, row: list[float], at: int) -> tuple[float, float]:
    """Return a plan's share from the endings that change the score, and their chance."""
    share = moves = 0.0
    for total, chance in plan.banks:
        share += chance * row[at + total]
        moves += chance
    if at:  # At a score of 0, a wipe is just a bust.
        return share + plan.wipe * row[0], moves + plan.wipe
    return share, moves


class Plans(dict[bytes, Plan]):
    """The plan that follows from each pattern of holds. Few patterns recur in many positions."""

    def __init__(self, odds: Odds) -> None:
        self.odds = odds

    def __missing__(self, holds: bytes) -> Plan:
        odds, rolls, banks = self.odds, 0.0, []
        chances = [1.0] + [0.0] * (len(holds) + odds.reach)
        for total, chance in enumerate(chances):
            if chance and (total >= len(holds) or holds[total]):
                banks.append((total, chance))
            elif chance:
                rolls += chance
                for points, step in odds.gains:
                    chances[total + points] += chance * step
        self[holds] = plan = Plan(tuple(banks), rolls * odds.bust, rolls * odds.wipe)
        return plan


class Turn:
    """One player's turn, and the mover's share after each way that it can end.

    `row[at + n]` is the share after banking n more points, and `row[0]` the share after a wipe.
    Scores have no bound, so `extend(length)` makes the row as long as is needed. `unsure` saves
    time: it is an index of the row below which holding is unlikely to be sure to be right.
    """

    __slots__ = ("at", "extend", "holds", "plan", "rolls", "row", "unsure")

    plan: Plan
    """How the turn is played for now."""
    rolls: list[float]
    """From the last sweep: the share of rolling at each turn total, as far as that is exact."""

    def __init__(
        self, row: list[float], at: int, extend: Callable[[int], object], unsure: int = 0
    ) -> None:
        self.row = row
        self.at = at
        self.extend = extend
        self.unsure = unsure
        self.holds = b""

    def worth(self) -> tuple[float, float]:
        plan = self.plan
        if plan.banks and (length := self.at + plan.banks[-1][0] + 1) > len(self.row):
            self.extend(length)
        return worth(plan, self.row, self.at)

    def sweep(self, odds: Odds, bust: float) -> float:
        """Return the share of rolling now and playing on perfectly, and set `holds` to how."""
        row, at, free, forcing = self.row, self.at, odds.free or odds.gains, odds.forcing
        lose = odds.bust * bust + odds.wipe * (row[0] if at else bust)
        margin = odds.reach + (forcing[-1][0] if forcing else 0)
        top, is_sure = self._where_to_start(odds, lose, margin)

        best = row[at : at + top + margin]  # The share at each turn total: at first, of holding.
        best[0] = 0.0  # A turn cannot start with a hold.
        rolls = [0.0] * top
        if forcing:  # A forced throw can pass the top, where the next free one is held.
            for total in range(top, top + forcing[-1][0]):
                rolls.append(lose + sum([p * best[total + n] for n, p in odds.gains]))
            lose *= 1 - sum([chance for _, chance in forcing])  # From here on, of a single throw.
        holds = bytearray(b"\1") * (top + odds.reach)
        for total in range(top - 1, -1, -1):
            roll = lose
            for points, chance in free:
                roll += chance * best[total + points]
            if forcing:
                for points, chance in forcing:
                    roll += chance * rolls[total + points]
            rolls[total] = roll
            hold = best[total]
            if roll > hold * TIE or not hold:
                best[total] = roll
                holds[total] = 0
        self.holds, self.rolls = bytes(holds), rolls if is_sure else rolls[:1]
        return rolls[0]

    def _where_to_start(self, odds: Odds, lose: float, margin: int) -> tuple[int, bool]:
        """Return a turn total from which on to hold, and whether that is sure to be right.

        It is where holding beats even a roll that would win the game whenever it scored, at so
        many totals in a row that no throw can jump them. Failing that, it is the horizon.
        """
        row, at, reach = self.row, self.at, odds.reach
        sure = (lose + 1 - odds.bust - odds.wipe) / TIE
        top = max(at + 1, self.unsure)
        while True:
            if len(row) < top + margin:
                self.extend(top + margin)
            is_sure = row[top] >= sure and min(row[top : top + reach]) >= sure
            if is_sure or top >= at + odds.horizon:
                return top - at, is_sure
            top += _STRIDE
