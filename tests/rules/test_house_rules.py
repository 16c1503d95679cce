import copy
import itertools
import pickle
import random

import pytest
from helpers import FIRST_TO_100, FORCING, throw, unlucky_13

from pigcore import (
    PIG,
    PIGLET,
    TWO_DICE_PIG,
    Bot,
    Consolation,
    Dice,
    Effect,
    ExactTarget,
    HoldAt,
    HouseRule,
    MinimumHold,
    PigGame,
    Record,
    Rules,
    SetupError,
    State,
    Throw,
    TurnEnded,
    TurnSoFar,
    TwiceInARow,
)
from pigcore.testing import ScriptedRng

TWO_SIXES = Rules(house_rules=[TwiceInARow(6)])
EXACT = FIRST_TO_100.replace(house_rules=[ExactTarget()])
SIX = PIG.dice.find(6)


def game_at(scores, rules, **more):
    names = ["Ann", "Bo", "Cy"][: len(scores)]
    return PigGame.from_state(State(scores, rules=rules, **more), names)


def ending(events):
    (event,) = [event for event in events if isinstance(event, TurnEnded)]
    return event.reason, event.banked, event.lost, event.state.scores[event.seat]


def test_two_sixes_in_a_row_wipe_the_score():
    game = game_at((40, 0), TWO_SIXES)
    assert game.roll(6)[0].state.last_throw == SIX
    events = game.roll(6)
    assert (events[0].throw.effect, events[0].throw.faces) == (Effect.WIPE, (6,))
    assert (ending(events), game.state.last_throw) == (("wiped", 0, 46, 0), None)
    assert throw(State((40, 0), rules=TWO_SIXES), 6, 2, 6).turn_total == 14


def test_a_six_is_forgotten_whenever_a_turn_ends():
    start = throw(State((0, 0, 0), rules=TWO_SIXES), 6)
    a_round_later = start.hold().skip_turn().skip_turn()
    for state in (
        start.hold(),
        a_round_later,
        start.skip_turn(),
        start.resign(0),
        throw(start, 1),
    ):
        assert (state.last_throw, throw(state, 6).turn_total) == (None, 6)
    assert start.resign(1).resign(2).last_throw is None


def test_a_six_is_remembered_across_a_resignation_a_save_and_an_undo():
    game = game_at((40, 0, 0), TWO_SIXES)
    game.roll(6)
    game.resign("Cy")
    game = PigGame.resume(Record.from_json(game.record.to_json()))
    assert ending(game.roll(6))[0] == "wiped"
    game.undo()
    assert (game.state.turn_total, ending(game.roll(6))[0]) == (6, "wiped")


def test_twice_in_a_row_takes_faces_in_any_order_and_may_only_bust():
    rules = TWO_DICE_PIG.replace(house_rules=[TwiceInARow(5, 3, effect="bust")])
    game = game_at((40, 0), rules)
    game.roll(3, 5)
    assert ending(game.roll(5, 3)) == ("busted", 0, 8, 40)
    game.roll(3, 5)
    assert game.roll(3, 3)[0].turn_total == 14


def test_a_minimum_keeps_a_bot_throwing_unless_it_reaches_the_target():
    rules = Rules(house_rules=[MinimumHold(25)])
    players = [Bot("Ann", HoldAt(20)), "Bo"]
    game = PigGame(players, rules, first="Ann", rng=ScriptedRng(6, 6, 6, 2, 4, 2))
    events = game.play()
    assert [event.state.legal_actions for event in events[:6]] == [("roll",)] * 5 + [
        ("roll", "hold")
    ]
    assert ending(events) == ("held", 26, 0, 26)
    assert [throw(State((95, 0), rules=rules), face).can_hold for face in (4, 5)] == [
        False,
        True,
    ]


def test_an_opening_minimum_holds_only_at_a_score_of_0():
    rules = Rules(house_rules=[MinimumHold(30, opening_only=True)])
    assert [throw(State((score, 0), rules=rules), 4).can_hold for score in (0, 2)] == [
        False,
        True,
    ]


def test_an_exact_target_busts_a_throw_that_passes_it_or_leaves_too_little():
    for face in (6, 4):
        assert ending(game_at((95, 0), EXACT).roll(face)) == ("busted", 0, 0, 95)
    assert throw(State((95, 0), rules=EXACT), 5).hold().winners == (0,)
    assert throw(State((95, 0), rules=EXACT), 3).turn_total == 3
    # 2 and 2 forces another throw, so the least that allows a hold is 5.
    forcing = EXACT.replace(dice=FORCING.dice)
    assert ending(game_at((90, 0), forcing).roll(2, 4))[0] == "busted"


def test_a_consolation_is_banked_like_any_other_points():
    game = game_at((99, 0), Rules(house_rules=[Consolation()]), turn_total=8)
    assert (ending(game.roll(1)), game.state.is_final_round) == (
        ("busted", 1, 8, 100),
        True,
    )
    rules = game.rules.replace(ending="one-more-turn")
    state = throw(State((0, 99), current=1, rules=rules), 1)
    assert (state.first, state.is_over, state.skip_turn().winners) == (1, False, (1,))
    assert state.skip_turn().scores == (0, 100)  # A skipped turn is no throw.


def test_rules_apply_in_order_and_the_last_throw_is_as_it_landed():
    def doubled(turn, throw):
        seen.append(turn)
        return throw.replace(points=2 * throw.points)

    seen, rules = [], Rules(house_rules=[doubled])
    assert throw(State((7, 0), rules=rules), 6, 2).turn_total == 16
    assert seen[-1] == TurnSoFar(7, 12, SIX, rules)
    for order, score in (
        ((unlucky_13, Consolation(2)), 2),
        ((Consolation(2), unlucky_13), 0),
    ):
        assert throw(State((0, 0), rules=Rules(house_rules=order)), 6, 4, 3).scores == (
            score,
            0,
        )


def test_the_last_throw_counts_in_equality_only_under_house_rules():
    for rules in (PIG, TWO_SIXES):
        one, other = (
            throw(State((0, 0), rules=rules), *faces) for faces in ((2, 6), (6, 2))
        )
        assert (one == other) == (rules is PIG)
        assert (
            eval(repr(one))
            == one
            == State((0, 0), turn_total=8, last_throw=SIX, rules=rules)
        )


def test_rules_compare_by_their_house_rules_and_never_by_name():
    class Harmless:
        def __call__(self, turn, throw):
            return throw

    one, other = (Rules(house_rules=[Harmless()]) for _ in range(2))
    assert copy.deepcopy(one) == one != other
    both = Rules(
        house_rules=[TwiceInARow(6, effect="bust"), MinimumHold(9, opening_only=True)]
    )
    for rules in (both, EXACT, Rules(house_rules=[Consolation(2), MinimumHold(3)])):
        assert pickle.loads(pickle.dumps(rules)) in {rules}
        assert all(
            isinstance(r, HouseRule) and eval(repr(r)) == r for r in rules.house_rules
        )
    assert TwiceInARow(3, 5) == TwiceInARow(5, 3)


def test_a_throw_changed_to_end_the_turn_has_no_points_unless_given():
    assert SIX.replace(effect="WIPE") == Throw([6], effect="wipe")
    assert SIX.replace(effect="bust", points=2).replace(name="so near").points == 2
    assert SIX.replace(effect="force", faces=[7], weight=2) == Throw([7], 6, "force", 2)


def faulty_rules():
    calls, rng = itertools.count(), random.Random(1)

    def raises(turn, throw):
        return throw if throw != SIX else 1 / 0

    def forgets(turn, throw):
        return throw if throw != SIX else None

    def cheats(turn, throw):
        return throw if throw != SIX else PIG.dice.find(5)

    def remembers(turn, throw):
        return (
            throw.replace(effect="bust") if throw == SIX and next(calls) % 2 else throw
        )

    def gambles(turn, throw):
        return throw if throw != SIX else throw.replace(points=rng.randint(1, 1000))

    def scores_nothing(turn, throw):
        return throw if throw != SIX else throw.replace(points=0)

    return [raises, forgets, cheats, remembers, gambles, scores_nothing]


@pytest.mark.parametrize("rule", faulty_rules())
def test_a_faulty_rule_is_named_and_leaves_the_game_as_it_was(rule):
    game = game_at((0, 0), Rules(house_rules=[rule]))
    game.roll(2)
    before = game.record
    with pytest.raises(
        SetupError, match=f"the house rule {rule.__name__}, given 6 .* total of 2"
    ):
        game.roll(6)
    assert (game.record, game.roll(3)[0].turn_total) == (before, 5)


class Unhashable:
    __hash__ = None

    def __call__(self, turn, throw): ...


EVENS = Dice([Throw([0], effect="bust"), Throw([2], 2), Throw([3], 7, "force")])


@pytest.mark.parametrize(
    ("make", "says"),
    [
        (lambda: Rules(house_rules=unlucky_13), "list or a tuple"),
        (lambda: Rules(house_rules=["two-sixes"]), r"function of \(turn, throw\)"),
        (lambda: Rules(house_rules=[ExactTarget]), "pass an instance"),
        (lambda: Rules(house_rules=[Unhashable()]), "not hashable"),
        (lambda: Rules(house_rules=itertools.repeat(unlucky_13)), "limit is 100"),
        (lambda: TWO_SIXES.replace(dice=TWO_DICE_PIG.dice), "no throw of these dice"),
        (lambda: PIGLET.replace(house_rules=[TwiceInARow("tails")]), "ends the turn"),
        (lambda: Rules(house_rules=[ExactTarget()]), "first-to-target"),
        (
            lambda: EXACT.replace(house_rules=[Consolation(), ExactTarget()]),
            "Consolation",
        ),
        (lambda: EXACT.replace(target=1), "cannot hit 1"),
        (lambda: EXACT.replace(target=7, dice=EVENS), "cannot hit 7"),
        (lambda: TwiceInARow(), "at least one face"),
        (lambda: TwiceInARow(6, effect="force"), "wipe or bust"),
        (lambda: MinimumHold(0), "points"),
        (lambda: MinimumHold(5, opening_only="yes"), "opening_only"),
        (lambda: Consolation(-1), "points"),
        (lambda: SIX.replace(pionts=2), "no field of a throw 'pionts'"),
        (
            lambda: State((0, 0), last_throw=SIX, rules=TWO_SIXES),
            "turn_total of at least 1",
        ),
        (
            lambda: State((0, 0), turn_total=6, last_throw=6, rules=TWO_SIXES),
            "as it landed",
        ),
    ],
)
def test_what_cannot_be_played_is_refused_with_the_reason(make, says):
    with pytest.raises(SetupError, match=says):
        make()


def test_a_users_rule_may_make_a_built_in_one_fit():
    def ones_score(turn, throw):
        return throw.replace(effect="score", points=1) if throw.faces == (1,) else throw

    rules = EXACT.replace(
        target=1, house_rules=[ones_score, TwiceInARow(1), ExactTarget()]
    )
    assert throw(State((0, 0), rules=rules), 1).hold().winners == (0,)
    assert EXACT.replace(target=9, dice=EVENS).target == 9
