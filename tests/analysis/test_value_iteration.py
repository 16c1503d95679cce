"""The program that makes the tests' constants, on games small enough to be quick."""

import pytest
from helpers import needs

from pigcore import HoldAt, KeepPace
from pigcore.analysis import Optimal, best_response, evaluate

needs("numpy", "numpy")
program = needs("value_iteration", "numpy")

POLICIES = {program.hold_at_20: HoldAt(20), program.keep_pace: KeepPace()}


def case(name, rules, first, second):
    is_quick = rules.ending == "first-to-target" and first is not program.keep_pace
    marks = () if is_quick else pytest.mark.slow
    name = f"{name}-{rules.ending}-{first.__name__}-{second.__name__}"
    return pytest.param(rules, first, second, id=name, marks=marks)


@pytest.mark.parametrize(
    ("rules", "first", "second"), [case(*each) for each in program.cases()]
)
def test_it_agrees_with_analysis_on_each_case_at_a_low_target(rules, first, second):
    rules = rules.replace(target=33 if program.keep_pace in (first, second) else 9)
    policies = [POLICIES.get(player, Optimal()) for player in (first, second)]
    if first is program.best and second is not program.best:
        policies[0] = best_response(policies[1], rules)
    is_one_die = len(rules.dice.throws) == 6
    share = program.Game(rules, beyond=70 if is_one_die else 200).play(first, second)
    assert evaluate(*policies, rules)[0] == pytest.approx(share, abs=1e-9)
