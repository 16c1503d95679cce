import copy
import pickle
import re

import pytest

from pigcore import PIG, Action, Bot, PolicyError, SetupError, State, adapt

STATE = State(
    (10, 70, 30, 90),
    current=2,
    turn_total=6,
    resigned=[3],
    rules=PIG.replace(target=95),
)


def choice(turn_total, mine, theirs):
    return turn_total < 20


def test_the_function_gets_what_is_named_in_that_order():
    names = (
        "turn_total",
        "score",
        "best_opponent_score",
        "target",
        "needed",
        "opponent_scores",
    )
    got = []
    adapt(lambda *given: got.extend(given), *names, true_means="roll")(STATE)
    assert got == [6, 30, 70, 95, 59, (10, 70)]
    assert (
        adapt(lambda state: state is STATE, true_means=Action.HOLD)(STATE)
        is Action.HOLD
    )


@pytest.mark.parametrize(
    ("answer", "if_true_is_roll", "if_true_is_hold"),
    [
        (True, "roll", "hold"),
        (1, "roll", "hold"),
        (0, "hold", "roll"),
        (False, "hold", "roll"),
        (None, "hold", "roll"),
        ("hold", "hold", "hold"),
        (Action.ROLL, "roll", "roll"),
        ("Roll", "roll", "roll"),
        (" HOLD\n", "hold", "hold"),
    ],
)
def test_an_answer_that_is_no_action_counts_by_its_truth(
    answer, if_true_is_roll, if_true_is_hold
):
    actions = [
        adapt(lambda s: answer, true_means=word)(STATE) for word in ("roll", "hold")
    ]
    assert actions == [if_true_is_roll, if_true_is_hold]


@pytest.mark.parametrize("answer", ["again", "", "False", b"roll", 20, 0.5, [], -1])
def test_any_other_answer_is_an_error_that_shows_it(answer):
    with pytest.raises(PolicyError, match=re.escape(f"answered {answer!r}, which")):
        adapt(lambda state: answer, true_means="hold")(STATE)


def test_what_true_means_is_never_guessed():
    policy = adapt(choice, "turn_total", "score", "best_opponent_score")
    with pytest.raises(PolicyError, match="true_means"):
        Bot("Ada", policy).decide(STATE)


def test_it_pickles_and_shows_its_call():
    policy = adapt(
        choice, "turn_total", "score", "best_opponent_score", true_means="roll"
    )
    assert pickle.loads(pickle.dumps(policy))(STATE) is Action.ROLL
    assert repr(eval(repr(policy))) == repr(policy)
    assert repr(adapt(abs, "score")) == "adapt(abs, 'score')"


def test_in_the_last_of_the_rounds_the_target_is_the_score_to_lead():
    state = State((10, 30), rules=PIG.replace(rounds=1), turn_total=2)
    assert adapt(lambda target: target, "target")(state) == 31


def test_a_copy_has_the_hooks_of_its_own_function():
    class Seated:
        seat = 0

        def reset(self, rng, seat):
            self.seat = seat

        def __call__(self, turn_total):
            return self.seat

    policy = adapt(Seated(), "turn_total", true_means="hold")
    twin = copy.deepcopy(policy)
    twin.reset(None, 1)
    assert (policy(STATE), twin(STATE), hasattr(twin, "observe")) == (
        "roll",
        "hold",
        False,
    )


async def waits(state): ...


@pytest.mark.parametrize(
    ("arguments", "options", "says"),
    [
        ((choice, "total", "score", "target"), {}, "no argument 'total'.*turn_total"),
        ((choice, "hold", "score", "target"), {}, "no argument 'hold'"),
        ((choice, ["turn_total"]), {}, "no argument"),
        (
            (choice, "score"),
            {},
            r"choice\(turn_total, mine, theirs\) cannot be called with score",
        ),
        ((choice,), {"true_means": "roll"}, "cannot be called with the state"),
        ((bool,), {"true_means": True}, "true_means must be one of"),
        ((7, "score"), {}, "takes a function"),
        ((waits,), {"true_means": "roll"}, "without async"),
    ],
)
def test_a_bad_call_is_refused_with_the_way_out(arguments, options, says):
    with pytest.raises(SetupError, match=says):
        adapt(*arguments, **options)


def test_a_function_that_does_not_say_what_it_takes_is_trusted():
    assert adapt(min, "score", "is_final_round", true_means="hold")(STATE) == "roll"


@pytest.mark.parametrize(
    ("answer", "notes"),
    [
        (None, ("It answers None at times, which counts as false: roll.",)),
        (1, ()),
        ("Roll", ()),
    ],
)
def test_an_answer_that_is_neither_a_bool_nor_an_action_gets_a_note(answer, notes):
    policy = adapt(lambda state: answer, true_means="hold")
    policy(STATE)
    assert policy.notes == notes
