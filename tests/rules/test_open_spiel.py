"""The same throws and moves, in OpenSpiel's own implementation of Pig."""

import re
from random import Random

from helpers import examples, needs
from hypothesis import given
from hypothesis import strategies as st

from pigcore import PIGLET, Dice, PigGame, Rules

pyspiel = needs("pyspiel", "dev")


@examples(300)
@given(
    st.integers(2, 6),
    st.sampled_from([2, 3, 6, 8, 20, "coin"]),
    st.sampled_from([1, 2, 10, 30, 100]),
    st.integers().map(Random),
)
def test_the_mover_the_scores_and_the_winner_agree(players, sides, target, rng):
    is_coin = sides == "coin"
    dice = PIGLET.dice if is_coin else Dice.single(sides)
    names = [f"seat {seat}" for seat in range(players)]
    ours = PigGame(
        names, Rules(target=target, dice=dice, ending="first-to-target"), first=names[0]
    )
    options = {"players": players, "winscore": target, "diceoutcomes": len(dice.throws)}
    theirs = pyspiel.load_game(
        "pig", options | {"piglet": is_coin, "horizon": 10**6}
    ).new_initial_state()

    while not ours.is_over:
        assert theirs.current_player() == ours.state.current
        # OpenSpiel allows a hold at zero, and forbids a roll once a hold would win.
        if ours.state.can_hold and (not ours.state.needed or rng.random() < 0.3):
            theirs.apply_action_with_legality_check(1)
            ours.hold()
        else:
            theirs.apply_action_with_legality_check(0)
            outcome = rng.randrange(len(dice.throws))
            theirs.apply_action_with_legality_check(outcome)
            ours.roll(*dice.throws[outcome].faces)
        scores, total = re.match(
            r"Scores: ([\d ]+), Turn total: (\d+)", str(theirs)
        ).groups()
        assert (tuple(map(int, scores.split())), int(total)) == (
            ours.state.scores,
            ours.state.turn_total,
        )
        assert theirs.is_terminal() == ours.is_over
    assert (
        tuple(seat for seat, gain in enumerate(theirs.returns()) if gain > 0)
        == ours.state.winners
    )
