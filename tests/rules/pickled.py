"""The values in data/pickles.

With a release installed, `python pickled.py 0.2.0` prints its file.
"""

import pickle
import sys

import pigcore
from pigcore import VARIANTS, Action, Dice, Rules, State, Throw


def of_0_1_0():
    own_dice = Dice(
        [Throw(["miss"], effect="wipe", weight=2), Throw(["hit"], 3, name="bull")]
    )
    own_rules = Rules(target=30, dice=own_dice, ending="one-more-turn", ties="play-on")
    return [
        *Action,
        *own_dice.throws,
        own_dice,
        Dice.pair(doubles_force=True),
        VARIANTS["pig"],
        VARIANTS["piglet"],
        own_rules,
        State((0, 0)),
        State((90, 98), turn_total=11).hold(),
        State((101, 98), current=1).skip_turn(),
        State((3, 9, 6), current=2, first=1, turn_total=3, forced=True, resigned=[0]),
        State((27, 6), rules=own_rules).roll(own_dice.find("hit")),
    ]


def of_0_2_0():
    family = [pigcore.TwiceInARow(6), pigcore.MinimumHold(9, opening_only=True)]
    rules = Rules(house_rules=[*family, pigcore.Consolation(2)])
    return [
        *of_0_1_0(),
        rules,
        Rules(ending="first-to-target", house_rules=[pigcore.ExactTarget()]),
        Rules(house_rules=[pigcore.load_house_rule("helpers:unlucky_13")]),
        State((0, 7), rules=rules).roll(rules.dice.find(6)),
    ]


def of_0_3_0():
    rounds, alone = Rules(rounds=5), Rules(max_players=1)
    return [
        *of_0_2_0(),
        rounds,
        alone,
        State((12, 7), current=1, rules=rounds, rounds_left=2),
        State((40,), turn_total=6, rules=alone),
    ]


VALUES = {"0.1.0": of_0_1_0, "0.2.0": of_0_2_0, "0.3.0": of_0_3_0}

if __name__ == "__main__":
    table = {value: place for place, value in enumerate(VALUES[sys.argv[1]]())}
    sys.stdout.buffer.write(pickle.dumps(table, protocol=4))
