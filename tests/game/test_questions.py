"""Asking a policy about many turns at once."""

from functools import partial

import pytest

from pigcore import HoldAt, PolicyError, State
from pigcore._game.questions import action_as_chance, ask_turns, stated_chance

ACTIONS, CHANCES = partial(action_as_chance, "Ada"), partial(stated_chance, "Ada")
START = State((0, 0))
ROLLS = [(total, None, False) for total in range(2, 8)]


def test_a_policy_is_asked_until_it_does_the_unexpected():
    holds = [(total, None, True) for total in (4, 5)]
    questions = [(START, ROLLS), (START, holds), (START, [])]
    replies = ask_turns(HoldAt(4), ACTIONS, questions, [0, 0])
    assert replies == [(0, 0, 1), (1, 1), ()]


def test_a_chance_to_hold_ends_the_asking_only_where_it_is_sure():
    def chance(state):
        return state.turn_total / 4

    assert ask_turns(chance, CHANCES, [(START, ROLLS)], [0, 0]) == [(0.5, 0.75, 1)]


def test_the_place_says_where_a_policy_failed():
    def fails(state):
        return "roll" if state.score + state.turn_total != 15 else 1 / 0

    place = [0, 0]
    with pytest.raises(ZeroDivisionError):
        ask_turns(fails, ACTIONS, [(START, ROLLS), (State((10, 0)), ROLLS)], place)
    assert place == [1, 3]


@pytest.mark.parametrize("check", [ACTIONS, CHANCES])
@pytest.mark.parametrize("answer", [None, [], "stop", 2])
def test_a_wrong_answer_is_refused_by_the_policys_name(check, answer):
    with pytest.raises(PolicyError, match="Ada"):
        ask_turns(lambda state: answer, check, [(START, ROLLS)], [0, 0])
