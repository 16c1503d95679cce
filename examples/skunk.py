"""SKUNK for a whole room, in which pigcore's policies can sit too.

Run: python examples/skunk.py Ada Bo Cy --bot pace [--real-dice]

There are five rounds, one for each letter. All stand up, and add each throw of two
dice. Before the next throw, anybody may sit down and bank. One 1 ends the round, and
those who stand lose its points. Two 1s wipe their scores too. The highest score wins.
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
    """A position, which never changes. So an undo only goes back to an earlier one."""

    scores: tuple[int, ...]
    standing: frozenset[int]
    total: int = 0
    rounds_left: int = 5

    def sit(self, seats: set[int]) -> "Room":
        scores = list(self.scores)
        for seat in seats:
            scores[seat] += self.total
        room = self._replace(scores=tuple(scores), standing=self.standing - seats)
        return room if room.standing else room.next_round()

    def throw(self, throw: Throw) -> "Room":
        if throw.points:
            return self._replace(total=self.total + throw.points)
        scores = list(self.scores)
        if throw.effect == "wipe":
            for seat in self.standing:
                scores[seat] = 0
        return self._replace(scores=tuple(scores)).next_round()

    def next_round(self) -> "Room":
        everybody = frozenset(range(len(self.scores)))
        return Room(self.scores, everybody, 0, self.rounds_left - 1)

    def state_for(self, seat: int) -> State:
        """Return the room as a game of Pig against the best rival, who has just moved.

        Those who stand count as if they sat down now. But they may go on. So while
        they do, a player who is not behind is shown one more round, and does not think
        that any lead wins.
        """
        if_all_sat = list(self.sit(set(self.standing)).scores)
        mine = if_all_sat.pop(seat)
        best = max(if_all_sat)
        is_chased = mine >= best and len(self.standing) > 1
        return State(
            (best, self.scores[seat]),
            current=1,
            turn_total=self.total,
            rules=RULES,
            rounds_left=max(self.rounds_left, 2 if is_chased else 1),
        )


def show(heading: str, entries: list[str]) -> None:
    # Spaces that do not break keep each entry on one line.
    text = ", ".join(entry.replace(" ", "\xa0") for entry in entries)
    lines = textwrap.fill(f"{heading}: {text}", 80, subsequent_indent="  ")
    print(lines.replace("\xa0", " "))


def show_scores(room: Room, names: list[str]) -> None:
    """Show the scores between two rounds, and then the next round or the winners."""
    ranking = sorted(zip(names, room.scores, strict=True), key=lambda row: -row[1])
    show("Scores", [f"{name} {score}" for name, score in ranking])
    if room.rounds_left:
        letter = "SKUNK"[-room.rounds_left]
        print(f"\nRound {letter}, {6 - room.rounds_left} of 5. All up!")
    else:
        show("Won by", [name for name, score in ranking if score == max(room.scores)])


def sit_down(room: Room, seats: set[int], names: list[str]) -> Room:
    if seats:
        show(f"Banking {room.total}", [names[seat] for seat in sorted(seats)])
    return room.sit(seats)


def after_throw(
    room: Room, throw: Throw, names: list[str], bots: dict[int, Bot]
) -> Room:
    room = room.throw(throw)
    if not room.total:
        loss = "their whole scores" if throw.effect == "wipe" else "this round's points"
        print(f"{throw}: all who stand lose {loss}.")
        return room
    print(f"{throw}: the total is {room.total}.")
    sitting = {
        seat
        for seat in sorted(room.standing & bots.keys())
        if bots[seat].decide(room.state_for(seat)) == "hold"
    }
    return sit_down(room, sitting, names)


def who_sits(answer: str, people: dict[int, str]) -> set[int]:
    """Read numbers or names, as in "3 7 12" or "ada, mary ann"."""
    seats_by_word = {"all": set(people)}
    for seat, name in people.items():
        seats_by_word[str(seat + 1)] = {seat}
        seats_by_word[name.casefold()] = {seat}
    seats = set()
    for part in map(str.strip, answer.split(",")):
        words = [part] if part in seats_by_word else part.split()
        for word in words:
            if word not in seats_by_word:
                message = f"{word!r} is none of those who stand. Type them all again."
                raise ValueError(message)
            seats |= seats_by_word[word]
    return seats


def ask(room: Room, may_sit: dict[int, str], has_real_dice: bool) -> str:
    if may_sit:
        show("Standing", [f"{seat + 1} {name}" for seat, name in may_sit.items()])
        question = "Who sits? Type numbers or names, all, or Enter for nobody."
    elif not room.rounds_left:
        question = "Press Enter to finish."
    elif has_real_dice:
        question = "What was thrown?"
    else:
        question = "Press Enter to throw."
    return input(f"{question} ").strip().casefold()


def play(names: list[str], bots: dict[int, Bot], rng: Random | None) -> None:
    """Play a game. With no `rng`, the dice are real."""
    # A step is a room, and whether a throw has just landed in it.
    steps = [(Room((0,) * len(names), frozenset(range(len(names)))), False)]
    while True:
        room, has_landed = steps[-1]
        may_sit = {}
        if not room.total:
            show_scores(room, names)
        elif has_landed:
            people = sorted(room.standing - bots.keys())
            may_sit = {seat: names[seat] for seat in people}
        answer = ask(room, may_sit, has_real_dice=rng is None)
        if answer == "u":
            steps = steps[:-1] or steps
            continue
        if answer == "q" or not room.rounds_left:
            return
        try:
            is_throw_next = True
            if may_sit:
                room = sit_down(room, who_sits(answer, may_sit), names)
                # The computer's dice need no prompt while the round goes on.
                is_throw_next = rng is not None and room.total > 0
            if is_throw_next:
                throw = RULES.dice.draw(rng) if rng else RULES.dice.parse(answer)
                room = after_throw(room, throw, names, bots)
            steps.append((room, is_throw_next))
        except PigError as error:
            print(describe(error))
        except ValueError as error:
            print(error)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME")
    parser.add_argument("--bot", action="append", default=[], choices=POLICIES)
    parser.add_argument("--real-dice", action="store_true", help="type throws, as 3 5")
    parser.add_argument("--seed", type=int)
    options = parser.parse_intermixed_args()
    names = [name.strip() for name in options.names]
    bots = {}
    for seat, word in enumerate(options.bot, len(names)):
        bots[seat] = Bot(f"{word} bot {seat + 1}", POLICIES[word])
        names.append(bots[seat].name)
    try:
        PigGame([name.casefold() for name in names], RULES)  # It checks the names.
    except PigError as error:
        parser.error(describe(error))
    for name in names:
        if re.fullmatch(r"\d+|u|q|all|.*,.*", name, re.IGNORECASE):
            parser.error(f"{name!r} could not be told from an answer. Choose another.")
    print("At any time, type u to take the last step back, or q to quit.")
    with suppress(EOFError, KeyboardInterrupt):
        play(names, bots, None if options.real_dice else Random(options.seed))
