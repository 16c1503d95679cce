"""Analysis asks a policy about many turns at once."""

from collections import Counter
from itertools import groupby

import pytest

from pigcore import PIG, MixedPolicy, PolicyError
from pigcore.analysis import strength
from pigcore.arena import grade

TINY = PIG.replace(target=6)


def holds_at_4(state):
    return "hold" if state.turn_total >= 4 else "roll"


def surely_holds_at_4(state):
    return min(1, state.turn_total / 4)


def totals_asked_in_a_row(answer, as_policy):
    """Grade a policy, and return the two commonest runs of questions about a turn."""
    asked = []

    def recording(state):
        asked.append(state)
        return answer(state)

    result = grade({"Ada": as_policy(recording)}, TINY, seed=1)["Ada"]
    assert result.share == pytest.approx(strength(as_policy(answer), TINY))
    turns = groupby(asked, lambda state: state.replace(turn_total=0))
    runs = [tuple(state.turn_total for state in turn) for _, turn in turns]
    counts = Counter(run for run in runs if len(run) > 1)
    return {run for run, _ in counts.most_common(2)}


def test_a_policy_is_asked_until_it_does_the_unexpected():
    # It is expected to roll until it has held, and to hold from there on.
    runs = totals_asked_in_a_row(holds_at_4, lambda function: function)
    assert runs == {(2, 3, 4), (5, 6, 7, 8, 9)}


def test_a_chance_to_hold_ends_the_asking_only_where_it_is_sure():
    runs = totals_asked_in_a_row(surely_holds_at_4, MixedPolicy)
    assert runs == {(2, 3, 4), (5, 6, 7, 8, 9)}


@pytest.mark.parametrize("position", [(5, 3), (4, 4), (5, 7)])
def test_a_grade_says_where_among_many_positions_a_policy_failed(position):
    failed_at = []

    def fails(state):
        if (state.score, state.turn_total) == position:
            failed_at.append(state)
            raise ZeroDivisionError
        return holds_at_4(state)

    error = grade({"Ada": fails}, TINY, seed=1)["Ada"].error
    assert f"at {failed_at[-1]!r}: ZeroDivisionError" in error


@pytest.mark.parametrize("method", ["__call__", "chance_to_hold"])
@pytest.mark.parametrize("answer", [None, [], "stop", 2])
def test_a_wrong_answer_is_refused_by_the_policys_name(method, answer):
    def ada(state):
        return answer if method == "__call__" else "hold"

    if method == "chance_to_hold":
        ada.chance_to_hold = lambda state: answer
    with pytest.raises(PolicyError, match=r"^ada (answered|gives)"):
        strength(ada, TINY)
