"""A new rule must not be silently ignored by what restates or stores the rules."""

import json

import attrs
from helpers import any_rules
from hypothesis import given
from hypothesis import strategies as st
from referee import Referee

from pigcore import PIG, VARIANTS, Consolation, PigGame, Rules, State

# The gate is private, and no public name can make a rule that it does not know.
from pigcore._rules import rules as gate

# A new field goes here only once the arena's loop, Batch, the solver and records know
# of it.
STATE_FIELDS = {
    "scores",
    "current",
    "turn_total",
    "first",
    "forced",
    "resigned",
    "last_throw",
}


def fields_of(kind):
    return {field.name for field in attrs.fields(kind) if field.init}


def test_the_gate_has_been_told_about_every_field():
    assert fields_of(Rules) == gate.RESTATED_RULES | {"house_rules", "rounds"}
    assert fields_of(State) == STATE_FIELDS | {"rules", "rounds_left"}


def test_a_record_stores_every_field():
    state = State((0, 0), rules=Rules(house_rules=[Consolation()], rounds=2))
    data = json.loads(PigGame.from_state(state, ["Ann", "Bo"]).record.to_json())
    assert set(data["rules"]) == fields_of(Rules)
    assert set(data["opening"]["state"]) == fields_of(State) - {"rules"}


def test_a_rule_that_the_loops_do_not_restate_closes_the_gate(monkeypatch):
    assert all(map(gate.is_plain, VARIANTS.values()))
    assert not gate.is_plain(Rules(house_rules=[Consolation()]))
    assert not gate.is_plain(Rules(rounds=5))
    assert not gate.is_plain(Rules(max_players=1))
    monkeypatch.setattr(gate, "RESTATED_RULES", gate.RESTATED_RULES - {"ties"})
    assert (gate.is_plain(PIG), gate.is_plain(PIG.replace(ties="play-on"))) == (
        True,
        False,
    )


@given(any_rules(), st.data())
def test_a_throw_under_any_rules_leads_where_the_referee_says(rules, data):
    state = State((0, 0), rules=rules)
    referee = Referee(2, 0, rules.target, rules.ending, rules.ties)
    moves = st.lists(
        st.tuples(st.sampled_from(rules.dice.throws), st.booleans()), min_size=1
    )
    for throw, holds in data.draw(moves):
        state = state.roll(throw)
        referee.judge(throw, rules)
        assert (list(state.scores), state.turn_total) == (
            referee.scores,
            referee.pending,
        )
        assert (state.is_over, state.needed) == (referee.is_over, referee.needed)
        assert (state.current, state.can_hold) == (referee.up, not referee.must_roll)
        if holds and state.can_hold:
            state = state.hold()
            referee.hold()
        if state.is_over:
            break
