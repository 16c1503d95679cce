"""SKUNK for a whole room, in which pigcore's policies can sit too.

Run: python examples/skunk.py Ada Bo Cy --bot pace [--real-dice]

There are five rounds, one for each letter. All stand up, and add each throw of two dice. Before the
next throw, anybody may sit down and bank. One 1 ends the round, and those who stand lose its
points. Two 1s wipe their scores too. The highest score wins.
"""

import argparse
import re
import textwrap
from contextlib import suppress
from random import Random
from typing import NamedTuple

from pigcore import TWO_DICE_PIG, Bot, HoldAt, KeepPace, PigError, PigGame, State, Throw
from pigcore.analysis import LEVELS
from pigcore.languages import describe

RULES = TWO_DICE_PIG.replace(rounds=5, max_players=100)
POLICIES = {**LEVELS, "pace": KeepPace(), "steady": HoldAt(20)}


class Room(NamedTuple):
    """A position, which never changes. So an undo only has to go back to an earlier one."""

    scores: tuple[int, ...]
    standing: frozenset[int]
    total: int = 0
    rounds_left: int = 5

    def sit(self, seats: set[int]) -> "Room":
        scores = tuple(
            n + self.total * (seat in seats) for seat, n in enumerate(self.scores)
        )
        room = self._replace(scores=scores, standing=self.standing - seats)
        return room if room.standing else room.next_round()

    def throw(self, throw: Throw) -> "Room":
        if throw.points:
            return self._replace(total=self.total + throw.points)
        wiped = self.standing if throw.effect == "wipe" else ()
        scores = tuple(0 if seat in wiped else n for seat, n in enumerate(self.scores))
        return self._replace(scores=scores).next_round()

    def next_round(self) -> "Room":
        return Room(
            self.scores, frozenset(range(len(self.scores))), 0, self.rounds_left - 1
        )

    def state_for(self, seat: int) -> State:
        """Return the room as a game of Pig against the best rival, who has had this round's turn.

        Those who stand count as if they sat down now. But they may go on, so while they do, a
        player who is not behind must not think that any lead wins, and is shown one more round.
        """
        if_all_sat = list(self.sit(set(self.standing)).scores)
        mine, best = if_all_sat.pop(seat), max(if_all_sat)
        is_chased = mine >= best and len(self.standing) > 1
        left = max(self.rounds_left, 2 if is_chased else 1)
        scores = best, self.scores[seat]
        return State(
            scores, current=1, turn_total=self.total, rules=RULES, rounds_left=left
        )


def show(heading: str, entries: list[str]) -> None:
    text = ", ".join(
        entry.replace(" ", "\xa0") for entry in entries
    )  # No line ends in an entry.
    print(
        textwrap.fill(f"{heading}: {text}", 80, subsequent_indent="  ").replace(
            "\xa0", " "
        )
    )


def sit_down(room: Room, seats: set[int], names: list[str]) -> Room:
    if seats:
        show(f"Banking {room.total}", [names[seat] for seat in sorted(seats)])
    return room.sit(seats)


def after_throw(
    room: Room, throw: Throw, names: list[str], bots: dict[int, Bot]
) -> Room:
    room = room.throw(throw)
    loss = "their whole scores" if throw.effect == "wipe" else "this round's points"
    outcome = (
        f"the total is {room.total}" if room.total else f"all who stand lose {loss}"
    )
    print(f"{throw}: {outcome}.")
    asked = sorted(room.standing & bots.keys()) if room.total else []
    seats = {
        seat for seat in asked if bots[seat].decide(room.state_for(seat)) == "hold"
    }
    return sit_down(room, seats, names)


def who_sits(answer: str, people: dict[int, str]) -> set[int]:
    """Read numbers or names, as in "3 7 12" or "ada, mary ann"."""
    calls = {
        call: seat
        for seat in people
        for call in (str(seat + 1), people[seat].casefold())
    }
    parts = [part.strip() for part in answer.split(",")]
    words = [
        word for part in parts for word in ([part] if part in calls else part.split())
    ]
    if unknown := [word for word in words if word not in (*calls, "all")]:
        raise ValueError(
            f"{unknown[0]!r} is none of those who stand. Type them all again."
        )
    return set(people) if "all" in words else {calls[word] for word in words}


def play(names: list[str], bots: dict[int, Bot], rng: Random | None) -> None:
    """With no `rng`, the dice are real. A step is a room, and whether a throw has just landed."""
    steps = [(Room((0,) * len(names), frozenset(range(len(names)))), False)]
    while True:
        room, has_landed = steps[-1]
        people = {seat: names[seat] for seat in sorted(room.standing - bots.keys())}
        question = "Press Enter to throw." if rng else "What was thrown?"
        if may_sit := has_landed and room.total and people:
            show("Standing", [f"{seat + 1} {name}" for seat, name in people.items()])
            question = "Who sits? Type numbers or names, all, or Enter for nobody."
        elif not room.total:
            ranking = sorted(
                zip(names, room.scores, strict=True), key=lambda row: -row[1]
            )
            show("Scores", [f"{name} {score}" for name, score in ranking])
            if room.rounds_left:
                print(
                    f"\nRound {'SKUNK'[-room.rounds_left]}, {6 - room.rounds_left} of 5. All up!"
                )
            else:
                show(
                    "Won by",
                    [name for name, score in ranking if score == max(room.scores)],
                )
                question = "Press Enter to finish."
        answer = input(f"{question} ").strip().casefold()
        if answer == "u":
            steps = steps[:-1] or steps
        elif answer == "q" or not room.rounds_left:
            return
        else:
            try:
                if may_sit:
                    room = sit_down(room, who_sits(answer, people), names)
                if throws := not may_sit or bool(rng and room.total):
                    throw = RULES.dice.draw(rng) if rng else RULES.dice.parse(answer)
                    room = after_throw(room, throw, names, bots)
                steps.append((room, throws))
            except (PigError, ValueError) as error:
                print(describe(error) if isinstance(error, PigError) else error)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME")
    parser.add_argument("--bot", action="append", default=[], choices=POLICIES)
    parser.add_argument(
        "--real-dice", action="store_true", help="type each throw, as in 3 5"
    )
    parser.add_argument("--seed", type=int)
    options = parser.parse_intermixed_args()
    words = enumerate(options.bot, len(options.names))
    bots = {seat: Bot(f"{word} bot {seat + 1}", POLICIES[word]) for seat, word in words}
    names = [name.strip() for name in options.names] + [
        bot.name for bot in bots.values()
    ]
    try:
        PigGame([name.casefold() for name in names], RULES)  # It checks the names.
    except PigError as error:
        parser.error(describe(error))
    if unfit := [
        name for name in names if re.fullmatch(r"(?i)\d+|u|q|all|.*,.*", name)
    ]:
        parser.error(
            f"{unfit[0]!r} could not be told from an answer. Choose another name."
        )
    print("At any time, type u to take the last step back, or q to quit.")
    with suppress(EOFError, KeyboardInterrupt):
        play(names, bots, None if options.real_dice else Random(options.seed))
