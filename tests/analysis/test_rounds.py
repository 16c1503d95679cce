"""Fixed rounds for two and more: perfect play, exact answers, reports and levels."""

import pickle
from functools import cache

import pytest
from helpers import (
    EVERY_EFFECT,
    FORCING,
    examples,
    quirky,
    slow_but,
    small_rules,
    unlucky_13,
)
from hypothesis import given
from hypothesis import strategies as st

from pigcore import (
    BIG_PIG,
    PIGLET,
    TWO_DICE_PIG,
    Bot,
    Dice,
    Effect,
    HoldAt,
    PigGame,
    Rules,
    SetupError,
    State,
    Throw,
    TurnLimitError,
    TwiceInARow,
)
from pigcore.analysis import (
    LEVELS,
    Expert,
    Optimal,
    best_response,
    critique,
    evaluate,
    exploitability,
    review,
    solve,
    strength,
    turn_distribution,
)

FIVE = Rules(rounds=5)
COINS = PIGLET.replace(rounds=3)
D20 = Dice([Throw([1], effect="bust"), *[Throw([n], n) for n in range(2, 21)]])
LOPSIDED = Dice(
    [Throw([0], effect="bust", weight=3), Throw([1], 1, weight=2), Throw([2], 4)]
)


def through_state(policy=None, tie=None, most=45):
    """Return seat 0's share by naive recursion. A tie to play on is worth `tie`."""

    @cache
    def share(state):
        if state.is_over:
            return (
                tie if tie is not None and len(state.winners) > 1 else state.shares[0]
            )
        if state.turn_total > most:
            return share(state.hold() if state.can_hold else state.skip_turn())
        if policy and state.can_hold and policy(state) == "hold":
            return share(state.hold())
        roll = sum(
            p * share(state.roll(throw)) for throw, p in state.rules.dice.chances
        )
        if policy or not state.can_hold:
            return roll
        return (min if state.current else max)(roll, share(state.hold()))

    return share


@pytest.mark.parametrize(
    ("rounds", "share"), [(1, 0.319891774390), (5, 0.408459526678)]
)
def test_the_first_seats_share_under_perfect_play(rounds, share):
    rules = Rules(rounds=rounds)
    assert Optimal().win_chances(State((0, 0), rules=rules))[0] == pytest.approx(
        share, abs=1e-9
    )


@pytest.mark.slow
@pytest.mark.parametrize(
    ("policy", "rules", "share"),
    [
        (Optimal(), FIVE, 0.408459526678),
        (HoldAt(20), FIVE, 0.368663381607),
        (HoldAt(20), TWO_DICE_PIG.replace(rounds=5), 0.423633123573),
    ],
)
def test_the_first_seats_share_between_equal_policies(policy, rules, share):
    assert evaluate(policy, policy, rules)[0] == pytest.approx(share, abs=1e-9)


@pytest.mark.slow
@examples(5)
@given(small_rules(), st.integers(0, 4), st.integers(0, 4), st.integers(0, 3))
def test_the_solver_agrees_with_naive_recursion(rules, mine, theirs, total):
    throws = [
        t.replace(effect="bust") if t.effect is Effect.WIPE else t
        for t in rules.dice.throws
    ]
    dice = Dice([*throws, Throw(["often"], effect="bust", weight=60)])
    rules, naive = (
        rules.replace(dice=dice, rounds=2, ties="shared"),
        through_state(most=18),
    )
    for current in (0, 1):
        state = State((mine, theirs), current=current, turn_total=total, rules=rules)
        assert solve(rules).win_chances(state)[0] == pytest.approx(
            naive(state), abs=1e-9
        )


def test_a_tie_that_is_played_on_is_worth_one_more_last_round():
    shared, played_on = (
        PIGLET.replace(rounds=1, ties=ties) for ties in ("shared", "play-on")
    )
    tie = solve(played_on).win_chances(State((0, 0), rules=played_on))[0]
    assert through_state(tie=tie)(State((0, 0), rules=shared)) == pytest.approx(
        tie, abs=1e-9
    )
    assert evaluate(Optimal(), Optimal(), played_on)[0] == pytest.approx(tie, abs=1e-9)


@pytest.mark.parametrize("ties", ["shared", "play-on"])
@pytest.mark.parametrize(
    "dice", slow_but(LOPSIDED, [LOPSIDED, BIG_PIG.dice, FIVE.dice, D20])
)
def test_each_value_follows_from_those_one_move_on(dice, ties):
    rules = Rules(dice=dice, ties=ties, rounds=3)
    solution = solve(rules)
    for left, seat, score, total in [
        (3, 0, 60, 0),
        (2, 1, 3, 9),
        (1, 0, 50, 10),
        (1, 1, 56, 4),
    ]:
        state = State(
            (score, 60), current=seat, turn_total=total, rounds_left=left, rules=rules
        )
        after = [p * solution.win_chances(state.roll(t))[seat] for t, p in dice.chances]
        assert solution.action_values(state)["roll"] == pytest.approx(
            sum(after), abs=1e-9
        )


@pytest.mark.parametrize("house_rules", slow_but((), [(), (TwiceInARow("one"),)]))
def test_policies_may_read_both_scores_under_wipes_and_house_rules(house_rules):
    def policy(state):
        return "hold" if state.turn_total > 3 else quirky(state)

    rules = Rules(dice=EVERY_EFFECT, rounds=1, house_rules=house_rules)
    start = State((2, 3), first=1, current=1, rules=rules)
    share = evaluate(policy, policy, start=start)[0]
    assert share == pytest.approx(through_state(policy, most=30)(start), abs=1e-9)


def test_ties_that_never_end_are_refused():
    with pytest.raises(TurnLimitError, match="never end"):
        evaluate(*[lambda state: "roll"] * 2, COINS.replace(ties="play-on"))


def test_a_turns_distribution_heeds_the_last_round():
    last = State((30, 0), current=1, rounds_left=1, rules=FIVE)
    assert [*turn_distribution(Optimal(), last)] == [0, 31, 32, 33, 34, 35, 36]


def test_the_target_and_the_ending_play_no_part():
    odd = COINS.replace(target=100_000, ending="one-more-turn")
    assert strength(LEVELS["easy"], odd) == strength(LEVELS["easy"], COINS)


def test_a_solution_keeps_to_its_own_rounds():
    solution = pickle.loads(pickle.dumps(solve(COINS)))
    for other in (PIGLET, PIGLET.replace(rounds=2)):
        with pytest.raises(SetupError, match="same rules"):
            solution(State((0, 0), rules=other))
    two = State((1, 4), current=1, first=1, turn_total=1, rounds_left=2, rules=COINS)
    three = two.replace(scores=(1, 4, 9), resigned={2})
    assert solution.action_values(three) == solution.action_values(two)


@pytest.mark.parametrize(
    ("analyse", "words"),
    [
        (lambda: solve(Rules(rounds=101)), "at most 100 rounds, not 101"),
        (lambda: solve(FORCING.replace(rounds=2)), "dice that wipe"),
        (lambda: solve(Rules(rounds=2, house_rules=[unlucky_13])), "under house rules"),
        (
            lambda: evaluate(HoldAt(), HoldAt(), Rules(rounds=11)),
            "at most 10 rounds, not 11",
        ),
        (lambda: best_response(HoldAt(), COINS), "fixed rounds"),
        (lambda: exploitability(HoldAt(), COINS), "fixed rounds"),
        (lambda: solve(COINS).to_dict(), "fixed rounds"),
        (lambda: solve(Rules(max_players=1)), "one seat"),
        (lambda: evaluate(HoldAt(), HoldAt(), Rules(max_players=1)), "one seat"),
        (lambda: Optimal()(State((0,), rules=Rules(max_players=1))), "one seat"),
    ],
)
def test_what_cannot_be_worked_out_is_refused(analyse, words):
    with pytest.raises(SetupError, match=words):
        analyse()


def test_a_critique_adds_up_and_speaks_of_rounds_alone():
    found = critique(lambda state: "hold" if state.turn_total > 1 else "roll", COINS)
    assert found.strength + sum(habit.cost for habit in found.habits) == pytest.approx(
        0.5
    )
    assert "banks-a-loss" in {habit.kind for habit in found.habits}
    assert all(
        "left" in h.sentence and "target" not in h.sentence for h in found.habits
    )


def test_a_review_finds_no_mistake_in_perfect_play():
    game = PigGame(
        [Bot("Best", Optimal()), Bot("Timid", lambda state: "hold")], FIVE, seed=1
    )
    game.play()
    assert {move.player for move in review(game.record).mistakes} == {"Timid"}


@pytest.mark.slow
def test_over_five_rounds_the_levels_keep_their_order():
    easy, medium, hard = (strength(LEVELS[name], FIVE) for name in [*LEVELS][1:])
    assert easy < medium < 0.49 <= hard <= 0.5


@pytest.mark.parametrize("expert", [Expert(), Expert(instant=True)])
@pytest.mark.parametrize("house_rules", [(), (unlucky_13,)])
def test_expert_plays_for_the_lead_and_not_for_the_target(expert, house_rules):
    rules = Rules(target=10, rounds=5, house_rules=house_rules)
    assert expert(State((0, 0, 0), turn_total=10, rules=rules)) == "roll"
    last = State((200, 240, 190), current=2, turn_total=45, rounds_left=1, rules=rules)
    assert (expert(last), expert(last.replace(turn_total=51))) == ("roll", "hold")


@pytest.mark.parametrize("scores", [(0, 0), (40, 10), (10, 40)])
@pytest.mark.parametrize("left", slow_but(1, [1, 3, 5]))
def test_estimated_chances_are_near_the_exact_ones(scores, left):
    state = State(scores, rounds_left=left, rules=FIVE)
    exact = Optimal().win_chances(state)
    assert Expert().win_chances(state) == exact
    assert Expert(instant=True).win_chances(state) == pytest.approx(exact, abs=0.04)
