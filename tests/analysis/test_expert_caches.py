"""When Expert solves, and that what it keeps is safe to share."""

import random
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from pigcore import PIG, Dice, HoldAt, Rules, SetupError, State, Throw, TwiceInARow
from pigcore.analysis import LEVELS, Expert, critique, solve


def is_solved(rules):
    """Whether `solve` has nothing to do. Afterwards it is so."""
    calls = []
    solve(rules, progress=lambda *call: calls.append(call))
    return not calls


def own_dice(name):
    """Dice that nothing is worked out for yet. All such dice play alike."""
    scoring = [Throw([points], points) for points in (2, 3, 5)]
    return Dice([Throw([name], effect="bust"), *scoring, Throw([1], 1, "force")])


def ask_everything(policy, state):
    return policy(state), policy.action_values(state), policy.win_chances(state)


def test_rules_in_rotation_are_solved_once_each():
    dice = own_dice("rotation")
    rotation = [
        Rules(target=target, dice=dice, max_players=most)
        for target in range(5, 15)
        for most in range(3, 12)
    ]
    solutions = []
    for rules in rotation * 2:
        for scores in ((0, 3), (0, 3, 4)):
            Expert()(State(scores, turn_total=2, rules=rules))
        assert is_solved(rules.replace(max_players=2))
        solutions.append(solve(rules))
    # Solutions are equal only if they are the same object.
    assert solutions[: len(rotation)] == solutions[len(rotation) :]


@pytest.mark.slow
def test_it_solves_nothing_when_instant_or_past_100_or_under_house_rules():
    rules = Rules(target=20, dice=own_dice("instant"))
    others = rules.replace(target=101), rules.replace(house_rules=[TwiceInARow(5)])
    for scores in ((0, 3), (0, 3, 4)):
        ask_everything(Expert(instant=True), State(scores, turn_total=2, rules=rules))
        for level in LEVELS.values():
            level(State(scores, turn_total=2, rules=rules))
        for other in others:
            ask_everything(
                Expert(), State(scores, rules=other).roll(rules.dice.find(2))
            )

    def stop(done, total):
        raise InterruptedError

    for unsolved in (rules, *others):
        with pytest.raises(InterruptedError):
            solve(unsolved, progress=stop)


def test_instant_is_part_of_its_value():
    assert Expert() == Expert(instant=False) != Expert(instant=True)
    assert [repr(Expert()), repr(Expert(instant=True))] == [
        "Expert()",
        "Expert(instant=True)",
    ]
    with pytest.raises(SetupError, match="instant"):
        Expert(instant=PIG)


def questions(dice):
    rng, asked = random.Random(1), []
    for changes in (
        {},
        {"ties": "play-on"},
        {"target": 101},
        {"house_rules": [TwiceInARow(5)]},
    ):
        rules = Rules(target=10, dice=dice).replace(**changes)
        for players in (2, 3, 2, 4):
            scores = [rules.target + rng.randint(-8, 1) for _ in range(players)]
            state = State(
                scores, current=1, turn_total=rng.choice([0, 3, 150]), rules=rules
            )
            asked += [
                (Expert(instant=i), state.roll(dice.find(2))) for i in (False, True)
            ]
    return asked


@pytest.mark.slow
def test_threads_that_hammer_it_get_the_single_threaded_answers():
    def answers(dice):
        habits = critique(HoldAt(3), Rules(target=10, dice=dice)).habits
        return habits, [ask_everything(*question) for question in questions(dice)]

    expected, interval = answers(own_dice("alone")), sys.getswitchinterval()
    sys.setswitchinterval(1e-6)
    try:
        with ThreadPoolExecutor(4) as pool:
            jobs = [pool.submit(answers, own_dice("threads")) for _ in range(4)]
    finally:
        sys.setswitchinterval(interval)
    assert [job.result() for job in jobs] == [expected] * 4
