"""Hog against its perfect player: a cousin of Pig, built from pigcore's die.

Run: python examples/hog.py [--dice 10] [--target 100]

In each turn, choose how many dice to throw at once. Any 1 scores nothing, and otherwise
you bank their sum. The first to reach the target wins.
"""

import argparse
from collections import defaultdict
from contextlib import suppress
from operator import mul
from random import Random

from pigcore import PIG, Throw

DIE = PIG.dice


def chances_of_sums(most_dice: int) -> list[list[float]]:
    """Return, for 1 die, 2 dice and so on, the chances of 1, 2, 3... points."""
    rows = []
    sums = {0: 1.0}
    for _ in range(most_dice):
        with_one_more: dict[int, float] = defaultdict(float)
        for total, so_far in sums.items():
            for throw, chance in DIE.chances:
                if throw.points:
                    with_one_more[total + throw.points] += so_far * chance
        sums = with_one_more
        rows.append([sums.get(total, 0.0) for total in range(1, max(sums) + 1)])
    return rows


class PerfectPlayer:
    """It solves the game from the highest scores down, since no score ever falls."""

    def __init__(self, most_dice: int = 10, target: int = 100) -> None:
        self.most_dice = most_dice
        self.target = target
        self.sums = chances_of_sums(most_dice)
        self.busts = [1 - sum(row) for row in self.sums]
        # wins[mine][theirs] is the mover's chance, and 0 once theirs is at the target.
        self.wins = [[0.0] * (target + len(self.sums[-1])) for _ in range(target)]
        for high in reversed(range(target)):
            for low in reversed(range(high + 1)):
                self._solve_pair(high, low)

    def _solve_pair(self, a: int, b: int) -> None:
        """Settle two positions together, as a bust leads from each to the other."""
        scoring_a, scoring_b = self._by_scoring(a, b), self._by_scoring(b, a)
        change = 1.0
        while change > 1e-13:
            before = self.wins[a][b]
            self.wins[b][a] = max(self._with_busts(scoring_b, self.wins[a][b]))
            self.wins[a][b] = max(self._with_busts(scoring_a, self.wins[b][a]))
            change = abs(self.wins[a][b] - before)

    def _by_scoring(self, mine: int, theirs: int) -> list[float]:
        """Return, for each number of dice, the chance to score now and then win."""
        replies = self.wins[theirs][mine + 1 :]
        return [sum(row) - sum(map(mul, row, replies)) for row in self.sums]

    def _with_busts(self, scoring: list[float], reply: float) -> list[float]:
        return [
            wins + bust * (1 - reply)
            for wins, bust in zip(scoring, self.busts, strict=True)
        ]

    def chances(self, mine: int, theirs: int) -> dict[int, float]:
        """Return the mover's chance by the number of dice, with best play after it."""
        scoring = self._by_scoring(mine, theirs)
        chances = self._with_busts(scoring, self.wins[theirs][mine])
        return dict(enumerate(chances, 1))

    def choose(self, mine: int, theirs: int) -> int:
        chances = self.chances(mine, theirs)
        return max(chances, key=lambda dice: chances[dice])


def points_of(throws: list[Throw]) -> int:
    points = [throw.points for throw in throws]
    return sum(points) if all(points) else 0


def ask(perfect: PerfectPlayer, mine: int, theirs: int) -> int:
    chances = perfect.chances(mine, theirs)
    prompt = f"You have {mine} against {theirs}. How many dice? "
    while True:
        answer = input(prompt).strip().lower()
        if answer in map(str, chances):
            return int(answer)
        if answer == "q":
            raise EOFError
        if answer == "?":
            best = perfect.choose(mine, theirs)
            print(f"Hint: throw {best}, for a {chances[best]:.1%} chance to win.")
        else:
            most = perfect.most_dice
            print(f"Type a number from 1 to {most}, ? for a hint, or q to quit.")


def play(perfect: PerfectPlayer, rng: Random) -> None:
    """The person starts, and hears at the end how much their choices gave away."""
    yours = its = 0
    given_away = 0.0
    while max(yours, its) < perfect.target:
        dice = ask(perfect, yours, its)
        chances = perfect.chances(yours, its)
        given_away += max(chances.values()) - chances[dice]
        yours += throw_dice("You throw", dice, rng)
        if yours < perfect.target:
            its += throw_dice("The hog throws", perfect.choose(its, yours), rng)
    result = "win" if yours > its else "lose"
    print(f"You {result}, {yours} to {its}.")
    print(f"Your choices gave away {given_away:.1%} of a win.")


def throw_dice(who: str, dice: int, rng: Random) -> int:
    throws = [DIE.draw(rng) for _ in range(dice)]
    faces = " ".join(map(str, throws))
    points = points_of(throws)
    print(f"{who} {faces}, for {points or 'nothing'}.")
    return points


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--dice", type=int, default=10, help="up to 25 at once")
    parser.add_argument("--target", type=int, default=100, help="up to 200")
    parser.add_argument("--seed", type=int)
    options = parser.parse_args()
    if not (1 <= options.dice <= 25 and 1 <= options.target <= 200):
        parser.error("choose 1 to 25 dice, and a target from 1 to 200")
    print(f"Throw 1 to {options.dice} dice, and bank their sum, unless any shows a 1.")
    print(f"The first to {options.target} wins.")
    print("Type ? for a hint, or q to quit.", flush=True)
    with suppress(EOFError, KeyboardInterrupt):
        play(PerfectPlayer(options.dice, options.target), Random(options.seed))
