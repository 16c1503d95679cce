import html
import json

import pytest
from helpers import displayed, examples, small_rules
from hypothesis import given
from hypothesis import strategies as st

from pigcore import (
    PIG,
    Bot,
    Dice,
    ExactTarget,
    PigGame,
    RandomPolicy,
    Rules,
    SetupError,
    State,
    Throw,
)
from pigcore.analysis import Optimal, review, solve
from pigcore.cli import main


def test_a_mistake_is_found_and_priced_whatever_the_dice_then_did():
    game = PigGame.from_state(State((90, 90), turn_total=20), ["Ann", "Bo"])
    game.roll(6)
    result = review(game.record)
    (move,) = result.moves
    assert (move.player, move.action, move.best, result.mistakes) == (
        "Ann",
        "roll",
        "hold",
        (move,),
    )
    cost = 0.641159665309 - 0.607023502584
    assert (move.chance, move.cost) == pytest.approx((0.641159665309, cost), abs=1e-9)
    assert move.chance_after == solve().win_chances(game.state)[0] > move.chance
    assert result.skill == pytest.approx({"Ann": -cost, "Bo": cost})
    assert result.luck["Ann"] == pytest.approx(move.chance_after - 0.607023502584)


@examples(40)
@given(small_rules(8), st.integers(0, 1000))
def test_luck_and_skill_add_up_to_the_result_less_the_opening_chance(rules, seed):
    game = PigGame([Bot("Ann", Optimal()), Bot("Bo", RandomPolicy())], rules, seed=seed)
    opening = solve(rules).win_chances(game.state)
    game.play()
    result = review(game.record)
    assert len(result.moves) == game.revision
    assert {move.player for move in result.mistakes} <= {"Bo"}
    for seat, name in enumerate(game.names):
        swings = [
            (move.chance_after - solve(rules).action_values(move.state)[move.action])
            * (1 if move.seat == seat else -1)
            for move in result.moves
        ]
        assert result.luck[name] == pytest.approx(sum(swings), abs=1e-7)
        total = result.luck[name] + result.skill[name]
        assert total == pytest.approx(game.state.shares[seat] - opening[seat])


def test_skipping_and_resigning_are_no_luck():
    game = PigGame(["Ann", "Bo"], first="Bo")
    assert review(game.record).moves == ()
    game.skip_turn()
    game.resign("Bo")
    result = review(game.record)
    assert result.luck == pytest.approx({"Ann": 0, "Bo": 0})
    assert result.skill["Bo"] == pytest.approx(-0.456420429651)


def test_a_review_takes_no_game_for_one():
    with pytest.raises(SetupError, match="two or more players, not 1"):
        review(PigGame(["Ann"], Rules(max_players=1)).record)


def test_a_review_has_a_row_of_plain_data_for_each_move():
    rules = PIG.replace(target=20)
    game = PigGame.from_state(State((3, 8), current=1, rules=rules), ["Ann", "Bo"])
    game.roll(2)
    game.hold()
    result = review(game.record)
    rows, hold = result.to_rows(), result.moves[1]
    assert json.loads(json.dumps(rows)) == rows
    assert [row["move"] for row in rows] == [1, 2]
    assert rows[1] == {
        **{
            "move": 2,
            "seat": 1,
            "player": "Bo",
            "score": 8,
            "opponent_score": 3,
            "turn_total": 2,
        },
        **{"action": "hold", "best": "roll", "chance": hold.chance, "cost": hold.cost},
        "chance_after": hold.chance_after,
        "verdict": "blunder",
    }
    assert hold.cost > 0


def test_a_game_that_nobody_can_finish_any_more_is_reviewed_until_then(
    tmp_path, capsys
):
    dice = Dice([Throw([1], effect="bust"), Throw([2], 2), Throw([5], 5)])
    rules = Rules(
        dice=dice, target=10, ending="first-to-target", house_rules=[ExactTarget()]
    )
    game = PigGame(["Ann", "Bo"], rules, first="Ann")
    for face in (2, 5, None, 2, 5):  # No throws add up to the 3 that Ann then lacks.
        game.roll(face) if face else game.hold()
    until_then = review(game.record)
    game.hold()
    game.roll(1)
    result = review(game.record)
    assert (len(result.moves), result.moves) == (5, until_then.moves)
    assert (result.result, result.luck, until_then.notes) == (
        until_then.result,
        until_then.luck,
        (),
    )
    (note,) = result.notes
    assert note.startswith("The review stops before move 6:")
    assert "(7, 7) may never end" in note
    assert "stopped early" in repr(result)
    game.record.save(tmp_path / "game.json")
    assert main(["review", str(tmp_path / "game.json")]) == 0
    assert "The review stops early" in capsys.readouterr().out


@pytest.mark.slow
def test_a_notebook_shows_a_review_whole_with_names_as_text():
    rules = Rules(target=10, ending="first-to-target")
    game = PigGame.from_state(
        State((0, 0), turn_total=10, rules=rules), ["<b>Ann</b>", "Bo & Co"]
    )
    game.roll(1)
    text, page = displayed(review(game.record))
    assert "Blunder: <b>Ann</b> rolled at 10, on 0 against 0." in text
    assert text.splitlines()[-1].startswith("Bo & Co: start")
    assert "<b>" not in page
    assert html.unescape(page) == f"<pre>{text}</pre>"
