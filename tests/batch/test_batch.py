import copy
import math
from itertools import product

import pytest
from helpers import EVERY_EFFECT, FORCING, examples, needs, small_rules
from hypothesis import given
from hypothesis import strategies as st

from pigcore import (
    PIG,
    PIGLET,
    VARIANTS,
    Dice,
    Ending,
    HoldAt,
    KeepPace,
    PolicyError,
    RandomPolicy,
    Rules,
    SetupError,
    State,
    Throw,
    Ties,
    TurnLimitError,
    TwiceInARow,
    load_policy,
)
from pigcore.analysis import Optimal, evaluate, solve
from pigcore.testing import strategies

np = needs("numpy", "numpy")
Batch = needs("pigcore.batch", "numpy").Batch
# The turn-wise loop is held to `State`, which takes the very dice that it throws.
BulkDice = needs("pigcore._arrays.games", "numpy").BulkDice
CodedDice = needs("pigcore.batch._batch", "numpy")._CodedDice


def shortened(rules):
    """Lower the target until one turn in 30 reaches it, so that games end soon."""
    scoring = [
        (throw.points, chance) for throw, chance in rules.dice.chances if throw.points
    ]
    least, chance = min(scoring)[0], sum(chance for _, chance in scoring)
    return rules.replace(
        target=min(rules.target, least * int(math.log(1 / 30, chance)))
    )


TWO_SIXES = Rules(house_rules=[TwiceInARow(6)])
SHORT_RULES = small_rules(12).map(shortened)
SEEDS = st.integers(0, 2**32)
SIMPLE = st.sampled_from([HoldAt(1), HoldAt(7), HoldAt(20), KeepPace()])
ENDING_SOON = SHORT_RULES | st.builds(
    lambda rules, target, ties: rules.replace(target=target, ties=ties),
    st.sampled_from(
        [rules for rules in (*VARIANTS.values(), FORCING) if rules is not PIGLET]
    ),
    st.integers(1, 80),
    st.sampled_from(["shared", "play-on"]),
)


def advance(states, holds, rng):
    """Make one step through State, with the draws that a batch makes."""
    after = []
    for state, hold in zip(states, holds, strict=True):
        throw = state.rules.dice.draw(rng)
        if state.is_over:
            after.append(state)
        elif hold and state.can_hold:
            after.append(state.hold())
        else:
            after.append(state.roll(throw))
    return after


def play_through_state(states, policies, rng):
    """Play to the end through State, with the draws that Batch.play makes."""
    while not all(state.is_over for state in states):
        states = [s.hold() if policies[s.current](s) == "hold" else s for s in states]
        states = [s if s.is_over else s.roll(s.rules.dice.draw(rng)) for s in states]
    return states


def assert_shows(batch, states):
    assert [batch.state(i) for i in range(len(batch))] == states
    for name in ("current", "turn_total", "score", "needed"):
        assert getattr(batch, name).dtype == np.int64
        assert getattr(batch, name).tolist() == [
            getattr(state, name) for state in states
        ]
    for name in ("is_final_round", "can_hold", "is_over"):
        assert getattr(batch, name).tolist() == [
            getattr(state, name) for state in states
        ]
    for name in ("scores", "opponent_scores"):
        assert getattr(batch, name).tolist() == [
            list(getattr(state, name)) for state in states
        ]
    assert batch.best_opponent_score.tolist() == [
        max(s.opponent_scores) for s in states
    ]
    assert batch.shares.tolist() == [
        list(s.shares or [0] * len(s.scores)) for s in states
    ]


def positions(rules, players):
    """Lists of positions around the target, finished and unreachable ones too."""
    points, seats = st.integers(0, rules.target + 3), st.integers(0, players - 1)
    position = st.builds(
        lambda forced, turn_total, **rest: State(
            **rest, turn_total=turn_total, forced=forced and turn_total > 0, rules=rules
        ),
        scores=st.tuples(*[points] * players),
        current=seats,
        first=seats,
        turn_total=points,
        forced=st.booleans(),
    )
    return st.lists(position, min_size=4, max_size=12)


def never(batch):
    return False


@examples(60)
@given(small_rules() | strategies.rules(), st.integers(2, 6), SEEDS)
def test_steps_give_the_same_games_as_state(rules, players, seed):
    batch, states = (
        Batch(8, players, rules, seed=seed),
        [State([0] * players, rules=rules)] * 8,
    )
    dice, choices = np.random.default_rng(seed), np.random.default_rng(seed + 1)
    for _ in range(60):
        holds = choices.random(8) < 0.5
        batch.step(holds)
        states = advance(states, holds, dice)
        assert_shows(batch, states)


@examples(60)
@given(SHORT_RULES | st.just(PIG.replace(target=40)), SIMPLE, st.booleans(), SEEDS)
def test_solutions_and_simple_policies_choose_as_arrays_as_they_do_on_state(
    rules, simple, swap, seed
):
    policies = [solve(rules), simple][:: -1 if swap else 1]
    batch, states = Batch(12, 2, rules, seed=seed), [State((0, 0), rules=rules)] * 12
    shares, dice = batch.play(*policies), np.random.default_rng(seed)
    states = play_through_state(states, policies, dice)
    assert [batch.state(i) for i in range(12)] == states
    assert shares.tolist() == [list(state.shares) for state in states]


@pytest.mark.parametrize("ties", Ties)
@pytest.mark.parametrize("ending", Ending)
def test_a_solution_chooses_as_on_state_in_positions_that_play_never_reaches(
    ending, ties
):
    rules = Rules(target=3, dice=EVERY_EFFECT, ending=ending, ties=ties)
    states = [
        State((mine, theirs), first=first, turn_total=total, rules=rules)
        for mine, theirs, first, total in product(
            range(6), range(6), (0, 1), range(1, 6)
        )
    ]
    batch, policies = Batch.from_states(states, seed=1), [solve(rules)] * 2
    batch.play(*policies)
    assert_shows(batch, play_through_state(states, policies, np.random.default_rng(1)))


@examples(60)
@given(st.data(), SHORT_RULES, st.lists(SIMPLE, min_size=2, max_size=5), SEEDS)
def test_a_batch_goes_on_from_any_positions_as_state_does(data, rules, policies, seed):
    states = [
        *data.draw(positions(rules, len(policies))),
        State([1] * len(policies), rules=rules),
    ]
    batch, dice = (
        Batch.from_states(iter(states), seed=seed),
        np.random.default_rng(seed),
    )
    assert_shows(batch, states)
    batch.step(True)
    stepped = advance(states, [True] * len(states), dice)
    assert_shows(batch, stepped)
    where = np.arange(len(states)) % 2 == (len(states) - 1) % 2
    batch.reset(where)
    states = [
        start if w else now
        for w, start, now in zip(where, states, stepped, strict=True)
    ]
    assert_shows(batch, states)
    batch.play(*policies)
    assert_shows(batch, play_through_state(states, policies, dice))


def test_reset_starts_new_games_in_just_the_chosen_rows_and_the_dice_go_on():
    batch = Batch(6, 3, PIG.replace(ending="one-more-turn"), seed=1)
    batch.play(*[HoldAt()] * 3)
    ends = [batch.state(i) for i in range(6)]
    batch.reset([True, False] * 3)
    new = State((0, 0, 0), rules=ends[0].rules)
    assert_shows(batch, [new, ends[1], new, ends[3], new, ends[5]])
    batch.reset(True)
    batch.play(*[HoldAt()] * 3)
    assert batch.is_over.all()
    assert [batch.state(i) for i in range(6)] != ends


@pytest.mark.slow
def test_games_that_were_reset_start_their_count_of_turns_again():
    batch = Batch(2, rules=PIGLET, seed=1)
    with pytest.raises(TurnLimitError):
        batch.play(never, never)
    batch.reset(True)
    assert batch.play(HoldAt(5), lambda batch: batch.turn_total >= 10).sum() == 2


@examples(150)
@given(ENDING_SOON, st.lists(SIMPLE, min_size=2, max_size=6), SEEDS)
def test_the_turnwise_loop_gives_the_same_games_as_state(rules, policies, seed):
    batch = Batch(10, len(policies), rules, seed=seed)
    batch.play(*policies)

    bulk_dice = CodedDice(BulkDice(rules.dice), np.random.default_rng(seed))
    throws = dict(zip(bulk_dice.by_place.tolist(), rules.dice.throws, strict=True))
    states = [State([0] * len(policies), rules=rules)] * 10
    while not all(state.is_over for state in states):
        throwing = [i for i, state in enumerate(states) if not state.is_over]
        seat = states[throwing[0]].current
        policy = policies[seat]
        while throwing:
            for i, code in zip(
                throwing, bulk_dice.codes(len(throwing)).tolist(), strict=True
            ):
                state = states[i].roll(throws[code]) if code else states[i]
                states[i] = (
                    state.hold()
                    if state.current == seat and policy(state) == "hold"
                    else state
                )
            throwing = [i for i in throwing if states[i].current == seat]
    assert_shows(batch, states)


@pytest.mark.parametrize(
    "rules",
    [
        pytest.param(PIG, marks=pytest.mark.slow),
        *(
            pytest.param(
                rules.replace(target=20), marks=[pytest.mark.slow] * (rules is PIGLET)
            )
            for rules in VARIANTS.values()
        ),
        Rules(target=9, dice=EVERY_EFFECT),
    ],
)
def test_shares_agree_with_evaluate(rules):
    games = 150_000
    shares = Batch(games, rules=rules, seed=1).play(HoldAt(12), HoldAt(4))
    exact = evaluate(HoldAt(12), HoldAt(4), rules)
    assert tuple(shares.mean(axis=0)) == pytest.approx(
        exact, abs=3.5 * 0.5 / games**0.5
    )


def test_a_built_in_policy_from_a_file_plays_as_it_does_bare(tmp_path):
    (tmp_path / "bot.py").write_text(
        "from pigcore import *\nbot = Bot('Ada', HoldAt(8))"
    )
    loaded, bare = (
        Batch(200, seed=1).play(policy, KeepPace())
        for policy in (load_policy(str(tmp_path / "bot.py")), HoldAt(8))
    )
    assert loaded.tolist() == bare.tolist()


def test_a_function_of_the_batch_is_a_policy_and_play_goes_on_from_steps():
    def hold_at_9(batch):
        return (batch.needed == 0) | ((batch.turn_total >= 9) & ~batch.is_final_round)

    batches = [Batch(200, 3, seed=2), Batch(200, 3, seed=2)]
    for batch in batches:
        batch.step(False)
    own = batches[0].play(hold_at_9, KeepPace(), hold_at_9)
    assert (own == batches[1].play(HoldAt(9), KeepPace(), HoldAt(9))).all()


def test_arrays_are_read_only_snapshots():
    batch = Batch(50, seed=1)
    before = batch.turn_total
    batch.step(np.zeros(50, bool))
    assert (before.any(), batch.turn_total.any()) == (False, True)
    with pytest.raises(ValueError, match="read-only"):
        batch.scores[0, 0] = 99


@pytest.mark.slow
def test_policies_that_never_hold_reach_the_turn_limit():
    with pytest.raises(TurnLimitError):
        Batch(2, rules=PIGLET).play(*[lambda batch: batch.turn_total < 0] * 2)
    with pytest.raises(TurnLimitError):
        Batch(2, rules=PIGLET.replace(target=200)).play(HoldAt(200), HoldAt(200))


def rigged(force, score, bust):
    throws = [Throw([0], 1, "force", force), Throw([1], 1, weight=score)]
    return Rules(dice=Dice([*throws, Throw([2], effect="bust", weight=bust)]))


@pytest.mark.parametrize("policy", [HoldAt(), never])
@pytest.mark.parametrize(
    "rules", [rigged(10**9, 1, 1), rigged(10**6, 1, 100), rigged(1, 1, 10**9)]
)
def test_dice_that_hardly_ever_allow_a_hold_are_given_up_at_once(rules, policy):
    with pytest.raises(TurnLimitError, match="lets a player hold"):
        Batch(100_000, rules=rules).play(policy, policy)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("start", "policy"),
    [
        (State((1, 0), rules=rigged(10**12, 1, 1)), HoldAt()),
        (State((0, 0), rules=Rules(dice=Dice.single(10_000))), never),
        (
            State((0, 0), rules=rigged(1, 1000, 1).replace(target=100_000)),
            HoldAt(100_000),
        ),
    ],
    ids=["one endless turn", "long turns", "long turns, turnwise"],
)
def test_games_in_which_nobody_banks_are_given_up(start, policy):
    with pytest.raises(TurnLimitError, match="nobody has banked for 200,000 moves"):
        Batch.from_states([start], seed=1).play(policy, policy)


def test_a_policy_may_keep_data_of_its_own_for_each_game():
    rules, limits = PIG.replace(target=25), np.arange(4000) % 2 * 19 + 1

    def hold_at_1_or_20(batch):
        return (batch.needed == 0) | (
            (batch.turn_total >= limits) & ~batch.is_final_round
        )

    shares = Batch(4000, rules=rules, seed=1).play(hold_at_1_or_20, HoldAt(10))[:, 0]
    exact = [evaluate(HoldAt(limit), HoldAt(10), rules)[0] for limit in (1, 20)]
    assert [shares[::2].mean(), shares[1::2].mean()] == pytest.approx(exact, abs=0.035)


@pytest.mark.parametrize("games", [1, 5])
@pytest.mark.parametrize(
    "policy",
    [
        lambda state: "hold" if state.turn_total >= 20 else "roll",
        lambda state: state.legal_actions[-1],
        lambda state: (
            "hold" if state.rules.target < max(state.opponent_scores) else "roll"
        ),
        lambda state: HoldAt(20)(state),
        lambda state: "hold",
    ],
)
def test_a_policy_of_one_state_is_told_what_a_batch_takes(policy, games):
    with pytest.raises(PolicyError, match=r"seat 1 takes one State.* to a bool array"):
        Batch(games, seed=1).play(HoldAt(), policy)


def test_a_policys_own_error_is_left_as_it_is():
    with pytest.raises(AttributeError, match="turn_totl"):
        Batch(5, seed=1).play(HoldAt(), lambda batch: batch.turn_totl >= 20)


def test_a_copy_is_independent_and_has_the_same_dice():
    batch = Batch(20, seed=1)
    twin = copy.copy(batch)
    twin.step(False)
    assert not batch.turn_total.any()
    batch.step(False)
    assert_shows(batch, [twin.state(i) for i in range(20)])


@pytest.mark.parametrize(
    ("use", "error", "says"),
    [
        (lambda: Batch(0), SetupError, "games"),
        (lambda: Batch(10**12), SetupError, "games"),
        (lambda: Batch(5, rules=TWO_SIXES), SetupError, "house rules.*tournament"),
        (
            lambda: Batch.from_states([State((0, 0), rules=TWO_SIXES)]),
            SetupError,
            "house rules",
        ),
        (lambda: Batch(5, 7), SetupError, "players"),
        (lambda: Batch(5).state(5), SetupError, "row"),
        (lambda: Batch(5).step([True]), SetupError, r"shape \(5,\)"),
        (lambda: Batch(5).step(np.ones(5)), SetupError, "bool"),
        (lambda: Batch(5).reset([0, 2]), SetupError, "where must be a bool array"),
        (lambda: Batch.from_states([]), SetupError, "at least one"),
        (lambda: Batch.from_states(State((0, 0))), SetupError, "list"),
        (lambda: Batch.from_states([(0, 0)]), SetupError, "must be a State"),
        (
            lambda: Batch.from_states([State((0, 0, 0), resigned={1})]),
            SetupError,
            "resigns",
        ),
        (
            lambda: Batch.from_states([State((0, 0)), State((0, 0, 0))]),
            SetupError,
            "state 1",
        ),
        (
            lambda: Batch.from_states([State((0, 0)), State((0, 0), rules=PIGLET)]),
            SetupError,
            "other rules",
        ),
        (
            lambda: Batch(5).play(HoldAt(), RandomPolicy()),
            SetupError,
            "cannot run as arrays",
        ),
        (
            lambda: Batch(5).play(HoldAt(), lambda batch: batch.score),
            PolicyError,
            "not int64",
        ),
        (lambda: Batch(5).play(HoldAt()), SetupError, "2 policies"),
        (lambda: Batch(5).play(HoldAt(), Optimal()), SetupError, r"solve\(rules\)"),
        (lambda: Batch(5).play(HoldAt(), solve(PIGLET)), SetupError, "same rules"),
        (
            lambda: Batch(5, 3, PIGLET).play(*[solve(PIGLET)] * 3),
            SetupError,
            "two active",
        ),
        (lambda: Batch(5).play(HoldAt(), lambda batch: "hold"), PolicyError, "seat 1"),
    ],
)
def test_bad_use_is_refused_with_the_reason(use, error, says):
    with pytest.raises(error, match=says):
        use()
