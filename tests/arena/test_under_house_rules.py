import sys

import entrants
import pytest

from pigcore import (
    PIG,
    Consolation,
    ExactTarget,
    HoldAt,
    KeepPace,
    MinimumHold,
    SetupError,
    TwiceInARow,
)
from pigcore.analysis import evaluate
from pigcore.arena import grade, tournament

SHORT = PIG.replace(target=20, ending="first-to-target")
RULES = [
    TwiceInARow(6),
    MinimumHold(12),
    ExactTarget(),
    Consolation(3),
    entrants.unlucky_7,
]


@pytest.mark.parametrize(
    "house_rules",
    [
        *(pytest.param([rule], marks=pytest.mark.slow) for rule in RULES),
        RULES[:2] + RULES[3:],
    ],
)
def test_games_under_house_rules_agree_with_evaluate(house_rules):
    rules, a, b = SHORT.replace(house_rules=house_rules), HoldAt(3), KeepPace()
    exact = evaluate(a, b, rules)[0], evaluate(b, a, rules)[1]
    assert tournament({"a": a, "b": b}, rules, exact=True)[
        "a"
    ].by_seat == pytest.approx(exact)
    played = tournament({"a": a, "b": b}, rules, games=2000, seed=1)["a"].share
    assert played == pytest.approx(sum(exact) / 2, abs=0.035)  # Three standard errors.


@pytest.mark.parametrize("policy", [HoldAt(), entrants.Learner(), entrants.looks_ahead])
@pytest.mark.parametrize(
    "options",
    [{}, {"on_error": "forfeit"}, {"on_error": "disqualify", "exact": True}],
    ids=str,
)
def test_a_house_rules_own_error_is_never_blamed_on_a_bot(policy, options):
    rules = SHORT.replace(house_rules=[entrants.broken_rule])
    with pytest.raises(SetupError, match=r"^the house rule broken_rule"):
        tournament(dict.fromkeys("ab", policy), rules, seed=1, **options)


def test_a_house_rules_error_comes_back_from_a_child_process():
    rules = SHORT.replace(house_rules=[entrants.broken_rule])
    with pytest.raises(SetupError, match=r"^the house rule broken_rule"):
        grade({"a": entrants.looks_ahead}, rules, time_limit=60)


def test_a_house_rule_that_a_child_process_cannot_get_is_refused(monkeypatch):
    monkeypatch.setitem(sys.modules, "cloudpickle", None)
    rules = SHORT.replace(house_rules=[lambda turn, throw: throw])
    with pytest.raises(SetupError, match=r"house rule '<lambda>'.*load_house_rule"):
        tournament(dict.fromkeys("ab", entrants.looks_ahead), rules, time_limit=60)
