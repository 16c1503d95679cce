import pickle
import random
from fractions import Fraction
from functools import partial
from math import floor

import pytest
from helpers import FORCING, never_holds
from hypothesis import given

from pigcore import (
    Action,
    Bot,
    HoldAt,
    KeepPace,
    MixedPolicy,
    MustRollError,
    PigGame,
    PolicyError,
    RandomPolicy,
    Rolled,
    SetupError,
    State,
)
from pigcore.testing import ScriptedRng, check_policy, strategies

BUILT_IN = [HoldAt(), KeepPace(), RandomPolicy()]


class Attentive:
    """A policy with both hooks, which checks that it is up to date when asked."""

    def reset(self, rng, seat):
        self.rng, self.seat, self.seen, self.draws = rng, seat, [], []

    def observe(self, event):
        self.seen.append(event)

    def __call__(self, state):
        assert self.seen[-1].state == state
        self.draws.append(self.rng.random())
        return HoldAt()(state)


@pytest.mark.parametrize("policy", BUILT_IN, ids=repr)
def test_built_in_policies_conform_and_are_values(policy):
    check_policy(policy)
    assert pickle.loads(pickle.dumps(Bot("Ann", policy))) in {Bot("Ann", policy)}


@given(strategies.states())
def test_called_directly_a_built_in_policy_rolls_where_it_cannot_hold(state):
    for policy in (HoldAt(1), KeepPace(), RandomPolicy(1)):
        assert policy(state) in (state.legal_actions or (Action.ROLL,))


@given(strategies.states().filter(lambda state: state.can_hold))
def test_the_simple_policies_follow_their_rules_in_words(state):
    mine, theirs, total = state.score, max(state.opponent_scores), state.turn_total
    target = state.rules.target
    if state.is_final_round:
        hold_at = pace = state.needed == 0
    else:
        threshold = floor(21 + Fraction(theirs - mine, 8) + Fraction(1, 2))
        racing = target - mine <= 29 or target - theirs <= 29
        hold_at = mine + total >= target or total >= 7
        pace = mine + total >= target or (not racing and total >= threshold)
    assert (HoldAt(7)(state) == "hold", KeepPace()(state) == "hold") == (hold_at, pace)


@pytest.mark.parametrize(
    ("scores", "threshold"),
    [((0, 0), 21), ((0, 4), 22), ((4, 0), 21), ((5, 0), 20), ((0, 71), 100)],
)
def test_keep_pace_rounds_halves_up_and_races_from_71(scores, threshold):
    answers = [
        KeepPace()(State(scores, turn_total=threshold + step)) for step in (-1, 0)
    ]
    assert answers == ["roll", "hold"]


@pytest.mark.parametrize("policy", BUILT_IN[:2], ids=repr)
def test_on_60_with_25_in_the_last_turn_against_102_a_bot_throws_on(policy):
    assert policy(State((102, 60), current=1, turn_total=25)) is Action.ROLL


@pytest.mark.parametrize(
    "make",
    [
        lambda: HoldAt(0),
        lambda: HoldAt(20.0),
        lambda: RandomPolicy(1.5),
        lambda: RandomPolicy(float("nan")),
        lambda: RandomPolicy("half"),
        lambda: MixedPolicy(0.5),
        lambda: Bot("Ann", HoldAt),
        lambda: Bot("Ann", 20),
        lambda: Bot("", HoldAt()),
    ],
)
def test_bad_arguments_are_refused(make):
    with pytest.raises(SetupError):
        make()


def test_a_bot_is_asked_once_per_decision_and_any_other_player_before_every_throw():
    class Person:
        name = "Ann"

        def decide(self, state):
            return policy(state)

    def policy(state):
        asked.append(state.turn_total)
        return "hold" if state.turn_total > 12 else "roll"

    for player, expected in (
        (Bot("Ann", policy), [11, 16]),
        (Person(), [0, 6, 11, 16]),
    ):
        asked, rng = [], ScriptedRng((3, 3), (2, 3), (2, 3), dice=FORCING.dice)
        PigGame([player, "Bo"], FORCING, first="Ann", rng=rng).play()
        assert asked == expected


def test_a_player_who_holds_at_zero_is_refused():
    class Hasty:
        name = "Ann"

        def decide(self, state):
            return "hold"

    with pytest.raises(MustRollError):
        PigGame([Hasty(), "Bo"], first="Ann").play()


def test_a_policy_with_hooks_observes_all_and_its_draws_never_shift_the_dice():
    policy, plain = (
        Attentive(),
        PigGame([Bot("Ann", HoldAt()), Bot("Bo", HoldAt())], seed=5),
    )
    game = PigGame([Bot("Ann", HoldAt()), Bot("Bo", policy)], seed=5)
    assert game.play() == plain.play()
    assert (policy.seat, tuple(policy.seen)) == (1, game.history)
    dice = random.Random(5)
    assert {dice.random() for _ in range(1000)}.isdisjoint(policy.draws)


def test_a_policy_is_up_to_date_even_when_a_listener_asks_it_to_move():
    game = PigGame([Bot("Ann", Attentive()), Bot("Bo", Attentive())], seed=5)
    game.on(Rolled, lambda event: game.play())
    game.step()
    assert game.is_over


def test_a_bot_passes_the_hooks_on_when_another_player_wraps_it():
    class Wrapper(Bot):
        pass

    policy = Attentive()
    game = PigGame([Wrapper("Ann", policy), Wrapper("Bo", HoldAt())], seed=5)
    game.play()
    assert tuple(policy.seen) == game.history


def test_subclasses_of_bot_and_of_random_policy_repeat_with_the_seed():
    class Polite(Bot):
        def decide(self, state):
            assert (self.policy.hold_chance, self.manners) == (0.3, "good")
            return super().decide(state)

    class Coin(RandomPolicy):
        pass

    polite = Polite("Ann", RandomPolicy(0.3))
    object.__setattr__(polite, "manners", "good")
    plain = PigGame([Bot("Ann", RandomPolicy(0.3)), Bot("Bo", RandomPolicy())], seed=1)
    assert PigGame([polite, Bot("Bo", Coin())], seed=1).play() == plain.play()


def test_a_mixed_policy_draws_as_a_random_one_and_is_asked_only_where_it_may_hold():
    def chance(state):
        assert state.can_hold
        return 0.3

    one, other = (
        [Bot(n, policy) for n in "AB"]
        for policy in (MixedPolicy(chance), RandomPolicy(0.3))
    )
    assert PigGame(one, seed=1).play() == PigGame(other, seed=1).play()
    assert [bot.policy.chance_to_hold(State((0, 0))) for bot in (one[0], other[0])] == [
        0,
        0,
    ]
    assert MixedPolicy(chance) in {one[0].policy}


@pytest.mark.parametrize("chance", [1.5, -0.1, float("nan"), True, None, "hold"])
def test_a_mixed_policys_function_must_give_a_chance(chance):
    with pytest.raises(PolicyError, match="from 0 to 1"):
        MixedPolicy(lambda state: chance)(State((0, 0), turn_total=2))


def test_a_function_of_numbers_or_one_that_answers_a_bool_is_shown_adapt():
    def choice(round_score, my_score, opponent_score, spare=0): ...

    with pytest.raises(
        SetupError, match=r"opponent_score\), but.*adapt\(choice, .*--arguments"
    ):
        Bot("Ann", choice)
    with pytest.raises(PolicyError, match=r"answered True.*true_means=.*--true-means"):
        Bot("Ann", lambda state, limit=20: True).decide(State((0, 0), turn_total=2))
    assert Bot("Ann", max).policy is max  # It does not say what it takes.


def test_streams_differ_by_seat_and_by_revision_but_repeat_with_the_seed():
    def first_draws(record):
        policies = [Attentive(), Attentive()]
        PigGame.resume(
            record, [Bot(n, p) for n, p in zip("AB", policies, strict=True)], seed=1
        )
        return [policy.rng.random() for policy in policies]

    game = PigGame(["A", "B"], seed=1)
    early = first_draws(game.record)
    assert first_draws(game.record) == early
    game.roll()
    assert len({*early, *first_draws(game.record)}) == 4


def test_a_game_pickles_though_the_reset_of_its_function_would_not(monkeypatch):
    monkeypatch.setattr(never_holds, "reset", lambda rng, seat: None, raising=False)
    game = PigGame([Bot("Ann", never_holds), Bot("Bo", HoldAt())], seed=1)
    assert pickle.loads(pickle.dumps(game)).play() == game.play()


def test_an_object_with_reset_serves_one_seat():
    policy = Attentive()
    with pytest.raises(SetupError, match="Ann and Bo share"):
        PigGame([Bot("Ann", policy), Bot("Bo", policy)])


def test_a_random_bot_may_sit_in_many_games_at_once():
    policy = RandomPolicy(0.3)
    bots = [Bot("Ann", policy), Bot("Bo", policy)]
    alone, one, other = (PigGame(bots, seed=9) for _ in range(3))
    alone.play()
    while not one.is_over:
        one.step()
        other.step()
    assert one.history == other.history == alone.history


def test_a_bot_passes_the_hooks_on_from_a_subclass_that_has_its_own():
    class Counting(Bot):
        def reset(self, rng, seat):
            calls.append(seat)
            super().reset(rng, seat)

        def observe(self, event):
            calls.append(event)
            super().observe(event)

    policy, calls = Attentive(), []
    game = PigGame([Counting("Ann", policy), Counting("Bo", HoldAt())], seed=5)
    game.play()
    assert (tuple(policy.seen), len(calls)) == (game.history, 2 + 2 * len(game.history))


def test_a_bot_refuses_to_pass_an_event_to_an_async_observe():
    class Waiting(Attentive):
        async def observe(self, event): ...

    with pytest.raises(SetupError, match="never be awaited"):
        Bot("Ann", Waiting()).observe(None)


def test_an_async_policy_is_told_to_become_an_async_player():
    async def waits(state): ...

    with pytest.raises(PolicyError, match="make it an AsyncPlayer"):
        Bot("Ann", waits).decide(State((0, 0), turn_total=2))


def test_a_partial_function_is_a_policy():
    policy = partial(
        lambda limit, state: "hold" if state.turn_total >= limit else "roll", 5
    )
    assert Bot("Ann", policy).decide(State((0, 0), turn_total=5)) is Action.HOLD
