import pickle

import pytest
from helpers import DATA, python

from pigcore import (
    ExactTarget,
    PigGame,
    Record,
    Rules,
    SetupError,
    State,
    TwiceInARow,
    load_house_rule,
)

FAMILY = """\
import pigcore

def unlucky_13(turn, throw):
    is_unlucky = turn.turn_total + throw.points == 13
    return throw.replace(effect="bust") if is_unlucky else throw

terse = lambda turn, throw: unlucky_13(turn, throw)

class Unlucky:
    __hash__ = None
    def __call__(self, turn, throw):
        return unlucky_13(turn, throw)

fives = pigcore.TwiceInARow(5)
LIMIT = 13
"""


@pytest.fixture
def family(tmp_path):
    (tmp_path / "family.py").write_text(FAMILY)
    return tmp_path / "family.py"


@pytest.mark.parametrize("name", ["unlucky_13", "terse", "Unlucky"])
def test_a_loaded_rule_stays_equal_and_is_saved_by_its_name(family, name):
    rule, again = (load_house_rule(f"{family}:{name}") for _ in range(2))
    assert len({rule, again, pickle.loads(pickle.dumps(rule))}) == 1
    game = PigGame(["Ann", "Bo"], Rules(house_rules=[rule]), first="Ann")
    for face in (6, 5, 2):
        game.roll(face)
    assert (game.state.current, rule.__name__) == (1, name)
    assert Record.from_json(game.record.to_json(), house_rules=[again]) == game.record


def test_a_loaded_rule_works_in_another_process_even_without_its_file(family):
    rules = Rules(house_rules=[load_house_rule(f"{family}:terse")])
    family.unlink()
    code = f"import pickle, pigcore; rules = pickle.loads({pickle.dumps(rules)})\n"
    code += "state = pigcore.State((0, 0), turn_total=11, rules=rules)\n"
    code += "print(state.roll(rules.dice.find(2)).current)"
    assert python("-c", code).stdout == "1\n"


def test_another_name_or_an_edited_file_is_another_rule(family):
    before = load_house_rule(f"{family}:unlucky_13")
    assert before != load_house_rule(f"{family}:terse")
    family.write_text(FAMILY.replace("== 13", "== 14"))
    assert before != load_house_rule(f"{family}:unlucky_13")


def test_a_built_in_rule_loads_as_itself(family):
    assert load_house_rule(f"{family}:fives") == TwiceInARow(5)
    assert load_house_rule("pigcore:ExactTarget") == ExactTarget()


def test_a_file_with_one_rule_needs_no_name(family):
    family.write_text("def bot(state): ...\ndef mine(turn, throw): return throw")
    assert load_house_rule(str(family)) == load_house_rule(f"{family}:mine")


@pytest.mark.parametrize(
    ("spec", "says"),
    [
        ("unlucky_13", "names no house rule"),
        ("{}", "say which is the house rule"),
        ("{}:unlucky", "it has unlucky_13"),
        ("{}:LIMIT", "not a house rule"),
    ],
)
def test_a_bad_spec_is_refused_with_the_way_out(family, spec, says):
    with pytest.raises(SetupError, match=says):
        load_house_rule(spec.format(family))


@pytest.mark.parametrize("release", ["0.2.0", "0.3.0"])
def test_rules_that_a_release_pickled_still_have_the_rule_from_their_file(release):
    rules = pickle.loads((DATA / f"pickles/house-rule-{release}.pickle").read_bytes())
    state = State((0, 0), turn_total=11, rules=pickle.loads(pickle.dumps(rules)))
    assert [state.roll(rules.dice.find(face)).current for face in (2, 3)] == [1, 0]
