"""The game without events restates a part of the rules, so it is held to `State`."""

from random import Random

from helpers import small_rules
from hypothesis import example, given
from hypothesis import strategies as st

from pigcore import BIG_PIG, Dice, MinimumHold, Rules, State, Throw, TwiceInARow

# No public name shows this loop's position after each step.
from pigcore._game.quiet import QuietGame

SELDOM_BUSTS = Dice([Throw([0], 0, "bust"), Throw([1], 1, weight=200)])


@example(Rules(dice=SELDOM_BUSTS), 1)
@example(BIG_PIG, 2)
@example(Rules(house_rules=[TwiceInARow(6), MinimumHold(9)]), 3)
@given(small_rules() | st.builds(Rules, rounds=st.integers(1, 3)), st.integers())
def test_whole_turns_and_single_moves_lead_where_state_does(rules, seed):
    state, dice, choices = State((0, 0, 0), rules=rules), Random(seed), Random(seed + 1)
    game, moves = QuietGame(state, Random(seed)), 0
    state = state.resign(1)
    game.resign(1)
    while not state.is_over and moves < 300:
        if choices.random() < 0.3:
            holds = state.can_hold and choices.random() < 0.3
            state = state.hold() if holds else state.roll(rules.dice.draw(dice))
            game.hold() if holds else game.roll()
            moves += 1
        else:
            steps = game.look_ahead()
            rolls = choices.randrange(2 * len(steps) + 1)
            game.go_on(((0.0,) * rolls + (1.0,))[: len(steps)])
            met = []
            while moves < game.revision:
                if state.can_hold:
                    met.append((state.turn_total, state.last_throw, False))
                holds = len(met) > rolls
                state = state.hold() if holds else state.roll(rules.dice.draw(dice))
                moves += 1
            assert met == steps[: rolls + 1]
        assert (game.state, game.state.needed) == (state, state.needed)
