import html
import json

import pytest
from helpers import displayed, examples, small_rules
from hypothesis import given
from hypothesis import strategies as st

from pigcore import (
    PIG,
    TWO_DICE_PIG,
    Bot,
    Consolation,
    Dice,
    ExactTarget,
    HoldAt,
    PigGame,
    RandomPolicy,
    Rules,
    SetupError,
    State,
    Throw,
    TwiceInARow,
)
from pigcore.analysis import LEVELS, Expert, Optimal, review, solve
from pigcore.cli import main

SHORT = PIG.replace(target=20)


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


def played(rules, players, seed=1, **more):
    bots = [Bot(f"P{seat}", HoldAt(4 + 5 * seat)) for seat in range(players)]
    game = PigGame(bots, rules, seed=seed, **more)
    game.play()
    return game


def assert_adds_up(result, game):
    """Hold a review to all that is true of any game."""
    assert result.names == game.names
    for shares in (result.opening, result.result):
        assert sum(shares.values()) == pytest.approx(1)
    for changes in (result.luck, result.skill):
        assert sum(changes.values()) == pytest.approx(0, abs=1e-9)
    for seat, name in enumerate(game.names):
        change = result.result[name] - result.opening[name]
        assert result.luck[name] + result.skill[name] == pytest.approx(change)
        own = [move for move in result.moves if move.seat == seat]
        assert result.choices[name] == sum(move.state.can_hold for move in own)
        assert result.lost[name] >= sum(move.cost for move in own) - 1e-12
    for move in result.moves:
        assert move.chances[move.seat] == move.chance_after
        assert sum(move.chances) == pytest.approx(1)
        assert 0 <= move.cost <= move.chance + 1e-12
        assert move.action is not move.best or not move.cost
    if game.is_over:
        assert tuple(result.result.values()) == game.state.shares


@pytest.mark.parametrize(
    ("rules", "players"),
    [
        (SHORT, 3),
        (SHORT.replace(ending="one-more-turn", ties="play-on"), 6),
        (SHORT.replace(house_rules=[TwiceInARow(6)], ties="play-on"), 2),
        (SHORT.replace(house_rules=[ExactTarget()], ending="first-to-target"), 4),
        (Rules(rounds=2, house_rules=[Consolation(1)]), 4),
        (TWO_DICE_PIG.replace(rounds=2), 2),
    ],
    ids=repr,
)
def test_any_table_is_reviewed_under_any_rules(rules, players):
    game = played(rules, players)
    result = review(game.record)
    assert_adds_up(result, game)
    assert (len(result.moves), result.is_exact) == (game.revision, False)
    assert str(result).endswith("These chances are estimates.")


@examples(20)
@given(small_rules(8), st.integers(3, 4), st.data())
def test_a_review_adds_up_whatever_happens_at_the_table(rules, players, data):
    names = [f"P{seat}" for seat in range(players)]
    game = PigGame(names, rules.replace(max_players=4), seed=1)
    kinds = ["roll"] * 4 + ["hold"] * 2 + ["skip", "resign", "undo"]
    for kind in data.draw(st.lists(st.sampled_from(kinds), min_size=5, max_size=15)):
        if game.is_over:
            break
        if kind == "resign":
            active = [n for n in names if names.index(n) not in game.state.resigned]
            game.resign(data.draw(st.sampled_from(active)))
        elif kind == "skip":
            game.skip_turn()
        elif kind == "undo" and game.can_undo:
            game.undo()
        elif kind == "hold" and game.state.can_hold:
            game.hold()
        else:
            game.roll()
    assert_adds_up(review(game.record), game)


def test_a_head_start_is_part_of_the_opening_and_not_of_luck():
    game = PigGame(["Ann", "Bo", "Cy"], SHORT, first="Bo", head_start={"Ann": 15})
    result = review(game.record)
    assert tuple(result.opening.values()) == Expert().win_chances(game.state)
    assert result.luck == result.lost == {"Ann": 0, "Bo": 0, "Cy": 0}


def test_what_one_player_gives_away_goes_to_the_others_by_their_chances():
    start = State((10, 16, 0), turn_total=2, rules=SHORT)
    game = PigGame.from_state(start, ["Ann", "Bo", "Cy"])
    game.hold()
    result = review(game.record)
    assert result.luck == pytest.approx({"Ann": 0, "Bo": 0, "Cy": 0})
    assert result.lost == {"Ann": -result.skill["Ann"], "Bo": 0, "Cy": 0}
    assert result.skill["Bo"] > result.skill["Cy"] > 0


def test_who_resigns_out_of_turn_loses_their_chance_and_the_text_says_how():
    game = PigGame(["Ann", "Bo", "Cy"], SHORT, first="Ann")
    game.resign("Cy")
    result = review(game.record)
    assert result.lost == {"Ann": 0, "Bo": 0, "Cy": result.opening["Cy"]}
    assert f"Of that, {result.lost['Cy']:.1%} went by skipped turns or" in str(result)


def test_a_seat_that_had_resigned_before_the_game_keeps_its_place():
    start = State((0, 5, 0), resigned=[1], rules=SHORT)
    game = PigGame.from_state(start, ["Ann", "Bo", "Cy"])
    game.roll(2)
    game.hold()
    result = review(game.record)
    assert_adds_up(result, game)
    assert result.is_exact
    assert result.skill == {
        "Ann": -result.lost["Ann"],
        "Bo": 0,
        "Cy": result.lost["Ann"],
    }


def verdict_on_a_hold(state):
    game = PigGame.from_state(state, ["Ann", "Bo", "Cy"][: len(state.scores)])
    game.hold()
    (move,) = review(game.record).moves
    return move.cost, move.verdict


def test_verdicts_change_at_one_and_five_percent():
    verdicts = [verdict_on_a_hold(State((0, 0), turn_total=n)) for n in range(2, 22)]
    verdicts.append(verdict_on_a_hold(State((80, 95), turn_total=15)))
    limits = {
        "best": (0, 0),
        "slip": (1e-10, 0.01),
        "mistake": (0.01, 0.05),
        "blunder": (0.05, 1),
    }
    assert {verdict for _, verdict in verdicts} == set(limits)
    for cost, verdict in verdicts:
        assert limits[verdict][0] <= cost <= limits[verdict][1]


def test_an_estimated_cost_of_up_to_half_a_point_is_no_mistake():
    verdicts = [
        verdict_on_a_hold(State((0, 0, 0), turn_total=n)) for n in range(14, 25)
    ]
    assert {word for cost, word in verdicts if 0 < cost <= 0.005} == {"best"}
    assert {word for cost, word in verdicts if 0.005 < cost < 0.01} == {"slip"}


def test_an_instant_review_solves_nothing():
    rules = Rules(target=21, dice=Dice.single(7, bust=2))
    for players in (2, 3):
        game = played(rules, players)
        result = review(game.record, instant=True)
        assert_adds_up(result, game)
        assert not result.is_exact
    steps = []
    solve(rules, progress=lambda done, total: steps.append(done))
    assert steps
    with pytest.raises(SetupError, match="instant"):
        review(game.record, instant="no")


def test_the_text_leads_with_each_players_own_loss_and_counts_only_choices():
    game = PigGame([Bot("Ada", HoldAt(5)), Bot("easy", LEVELS["easy"])], seed=2)
    game.play()
    result = review(game.record)
    losses, worst_moves, luck = map(str.splitlines, str(result).split("\n\n"))
    assert losses == [
        "Ada gave away 51.5% of a win. Good choices: 6 of 17.",
        "easy gave away 23.1% of a win. Good choices: 17 of 27.",
    ]
    assert len(result.moves) > 17 + 27
    assert worst_moves[0] == (
        "Blunder: Ada held at 5, on 65 against 92. "
        "Rolling was better, by 8.6% of a win."
    )
    assert [line.split()[1] for line in worst_moves] == ["Ada"] * 3 + ["easy"] * 3
    assert luck[-1] == (
        "easy: start 54.4%, luck +17.3%, everybody's choices +28.4%, end 100.0%."
    )


def test_the_text_has_only_the_worst_move_of_a_turn():
    game = PigGame.from_state(State((0, 0), turn_total=30), ["Ann", "Bo"])
    for face in (2, 3, 4):
        game.roll(face)
    result = review(game.record)
    assert len(result.mistakes) == 3
    assert str(result).split("\n\n")[1] == str(result.mistakes[-1])


def test_a_loss_that_is_too_small_to_show_is_never_put_as_zero():
    game = PigGame.from_state(State((0, 12), turn_total=23), ["Ann", "Bo"])
    game.hold()
    result = review(game.record)
    assert 0 < result.lost["Ann"] < 0.0005
    assert str(result).startswith("Ann gave away less than 0.1% of a win.")
    assert "Slip" not in str(result)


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
