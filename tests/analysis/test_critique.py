import pickle
import random
from functools import partial
from html import escape

import attrs
import pytest
from helpers import (
    FIRST_TO_100,
    displayed,
    examples,
    never_holds,
    quirky,
    small_rules,
    unlucky_13,
)
from hypothesis import given
from hypothesis import strategies as st

from pigcore import (
    PIG,
    PIGLET,
    Consolation,
    Dice,
    ExactTarget,
    HoldAt,
    KeepPace,
    MinimumHold,
    MixedPolicy,
    PolicyError,
    RandomPolicy,
    Rules,
    SetupError,
    State,
    Throw,
    TurnEnded,
    TwiceInARow,
    adapt,
)
from pigcore._game.bot import view_of
from pigcore._game.questions import action_as_chance, ask_turns
from pigcore._judging.sample import Sample
from pigcore.analysis import LEVELS, Optimal, critique, solve, strength

SHORT = PIG.replace(target=20)


def wavers(state):
    return min(1, (state.turn_total + state.score % 3) / 7)


POLICIES = st.sampled_from(
    [
        quirky,
        never_holds,
        RandomPolicy(0.4),
        MixedPolicy(wavers),
        HoldAt(1),
        HoldAt(3),
        HoldAt(6),
    ]
)


def assert_adds_up(policy, rules):
    result, solution = critique(policy, rules), solve(rules)
    assert result.strength == pytest.approx(strength(policy, rules), abs=1e-12)
    assert sum(habit.cost for habit in result.habits) == pytest.approx(
        0.5 - result.strength, abs=1e-9
    )
    for listed in (result.habits, result.mistakes):
        costs = [each.cost for each in listed]
        assert costs == sorted(costs, reverse=True)
        assert all(cost > 0 for cost in costs)
    assert (
        len({mistake.state for mistake in result.mistakes})
        == len(result.mistakes)
        <= 20
    )
    for mistake in result.mistakes:
        state, values = mistake.state, solution.action_values(mistake.state)
        is_mixed = hasattr(policy, "chance_to_hold")
        holds = policy.chance_to_hold(state) if is_mixed else policy(state) == "hold"
        played = holds * values["hold"] + (1 - holds) * values["roll"]
        assert mistake.best == solution(state)
        assert mistake.cost == pytest.approx(
            mistake.visits * (values[mistake.best] - played)
        )
    assert pickle.loads(pickle.dumps(result)) == result


@pytest.mark.slow
@examples(40)
@given(small_rules(), POLICIES)
def test_the_costs_add_up_to_what_the_policy_falls_short(rules, policy):
    assert_adds_up(policy, rules)


@pytest.mark.parametrize("policy", [quirky, MixedPolicy(wavers)], ids=["pure", "mixed"])
@pytest.mark.parametrize(
    "changes",
    [
        pytest.param({"house_rules": [TwiceInARow(6)]}, marks=pytest.mark.slow),
        pytest.param(
            {
                "house_rules": [MinimumHold(8), Consolation(2)],
                "ending": "one-more-turn",
            },
            marks=pytest.mark.slow,
        ),
        {"house_rules": [ExactTarget()], "ending": "first-to-target"},
        pytest.param({"house_rules": [unlucky_13]}, marks=pytest.mark.slow),
    ],
)
def test_they_add_up_under_house_rules(changes, policy):
    assert_adds_up(policy, PIG.replace(target=12, **changes))


@pytest.mark.slow
@examples(60)
@given(small_rules())
def test_perfect_play_makes_no_mistake(rules):
    result = critique(Optimal(), rules)
    assert (result.strength, result.habits, result.mistakes) == (
        pytest.approx(0.5),
        (),
        (),
    )
    assert str(result) == "It takes 50.00% against perfect play, and makes no mistake."


@pytest.mark.slow
def test_a_bot_for_first_to_100_hears_first_that_it_banks_losing_scores():
    def hold_at_20(state):
        is_enough = state.turn_total >= 20 or state.score + state.turn_total >= 100
        return "hold" if is_enough else "roll"

    first = critique(hold_at_20).habits[0]
    assert (first.kind, "banks a losing score" in first.sentence) == (
        "banks-a-loss",
        True,
    )


def test_visits_are_those_of_played_games():
    rng, games, seen = random.Random(1), 4000, []
    for game in range(games):
        state, seats = (
            State((0, 0), rules=SHORT),
            [HoldAt(5), Optimal()][:: (-1) ** game],
        )
        while not state.is_over:
            if state.current == game % 2:
                seen.append(state)
            holds = seats[state.current](state) == "hold"
            state = state.hold() if holds else state.roll(SHORT.dice.draw(rng))
    for mistake in critique(HoldAt(5), SHORT).mistakes[:3]:
        assert seen.count(mistake.state) / games == pytest.approx(
            mistake.visits, rel=0.15
        )


@pytest.mark.slow
def test_each_kind_of_habit_is_what_its_name_says():
    def lead(state):
        return state.score - state.opponent_scores[0]

    def after_hold(state):
        return state.hold().shares[state.current] if state.hold().is_over else None

    def is_early(state):
        return max(state.scores) < 7 and state.score + state.turn_total < 10

    def is_late(state):
        return 7 <= max(state.scores) < 10 and state.needed

    # For each kind: the best action, and where a policy does the opposite.
    opposites = {
        "banks-a-loss": ("roll", lambda s: after_hold(s) == 0),
        "settles-for-a-tie": ("roll", lambda s: after_hold(s) == 0.5),
        "risks-a-tie": ("hold", lambda s: after_hold(s) == 0.5),
        "risks-a-win": ("hold", lambda s: after_hold(s) == 1),
        "stops-at-target": ("roll", lambda s: s.current == 0 and not s.needed),
        "rolls-past-target": ("hold", lambda s: s.current == 0 and not s.needed),
    }
    for timing, best in (("early", "roll"), ("late", "hold")):
        opposites |= {
            f"{timing}-near-target": (best, lambda s: is_late(s) and lead(s) > 0),
            f"{timing}-when-threatened": (best, lambda s: is_late(s) and lead(s) <= 0),
            f"{timing}-when-behind": (best, lambda s: is_early(s) and lead(s) <= -2),
            f"{timing}-when-ahead": (best, lambda s: is_early(s) and lead(s) >= 2),
            f"{timing}-when-close": (best, lambda s: is_early(s) and abs(lead(s)) < 2),
        }
    for kind, (best, applies) in opposites.items():

        def errs(state, best=best, applies=applies):
            if Optimal()(state) == best and applies(state):
                return 0.25 if best == "roll" else 0.75
            return float(Optimal()(state) == "hold")

        found = set()
        for weight in (
            2,
            15,
        ):  # A tie is worth keeping only with the first of these coins.
            coin = Dice(
                [Throw([0], effect="bust", weight=3), Throw([1], 1, weight=weight)]
            )
            found |= {
                h.kind
                for h in critique(MixedPolicy(errs), Rules(target=10, dice=coin)).habits
            }
        assert found == {kind}


def test_a_critique_reads_like_a_coach_and_gives_rows():
    result = critique(HoldAt(1), PIGLET)
    text, first = " ".join(str(result).split()), result.habits[0]
    assert text.startswith("It takes 42.35% against perfect play, 7.65 percentage")
    assert f"{100 * first.cost:.2f} {first.sentence}" in text
    assert "it holds at 1." in text
    assert str(result).isascii()
    assert all(len(line) < 80 or "if " in line for line in str(result).splitlines())
    assert result.to_rows()[0] == {
        "kind": first.kind,
        "cost": first.cost,
        "sentence": first.sentence,
        "fix": first.fix,
    }


@pytest.mark.parametrize("measure", [strength, critique])
def test_bad_input_is_refused_by_name(measure):
    rng = random.Random(1)
    with pytest.raises(PolicyError, match="arena"):
        measure(lambda state: rng.choice(["roll", "hold"]), SHORT)
    with pytest.raises(SetupError, match="500"):
        measure(HoldAt(20), PIG.replace(target=501))
    with pytest.raises(SetupError, match="rules"):
        measure(HoldAt(20), HoldAt(25))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("rolls", "share"),
    [
        (lambda total, mine, theirs: total < 20 and mine + total < 100, 0.460079753),
        (lambda total, mine, theirs: total < 20, 0.431246118),
        (lambda total, mine, theirs: True, 0),
        (lambda total, mine, theirs: theirs >= 80 or total < 20, 0.422725038),
        (lambda total, mine, theirs: mine < theirs or total < 20, 0.150636199),
    ],
    ids=["to the target", "to 20", "always", "when threatened", "when behind"],
)
def test_a_bot_that_rolls_past_the_target_is_still_exact(rolls, share):
    policy = adapt(
        rolls, "turn_total", "score", "best_opponent_score", true_means="roll"
    )
    result = critique(policy, FIRST_TO_100)
    assert result.strength == pytest.approx(share, abs=1e-9)
    assert sum(habit.cost for habit in result.habits) == pytest.approx(
        0.5 - result.strength, abs=1e-9
    )


@pytest.mark.parametrize(
    "house_rules", [[], [TwiceInARow(6)]], ids=["plain", "two sixes"]
)
def test_rolling_for_ever_adds_up(house_rules):
    assert_adds_up(
        never_holds, Rules(target=4, house_rules=house_rules, ending="first-to-target")
    )


def test_an_exact_share_is_its_own_interval():
    result = critique(HoldAt(1), PIGLET)
    assert (result.is_exact, result.games, result.interval) == (
        True,
        0,
        (result.strength,) * 2,
    )


@pytest.mark.slow
def test_a_notebook_shows_a_critique_whole():
    result = critique(HoldAt(1), PIGLET)
    assert displayed(result) == (str(result), f"<pre>{escape(str(result))}</pre>")


# Samples.


class Timid:
    """Holds at 1 once it has gone bust, and plays perfectly until then."""

    def reset(self, rng, seat):
        self.seat, self.has_bust = seat, False

    def observe(self, event):
        if (
            isinstance(event, TurnEnded)
            and event.seat == self.seat
            and not event.banked
        ):
            self.has_bust = True

    def __call__(self, state):
        assert state.current == self.seat
        return "hold" if self.has_bust else Optimal()(state)


def test_a_sample_takes_a_policy_with_hooks_and_a_memory():
    result = critique(Timid(), PIGLET, games=200, seed=1)
    assert (result.is_exact, result.games) == (False, 200)
    assert strength(HoldAt(1), PIGLET) < result.interval[1] < 0.5
    assert {mistake.best for mistake in result.mistakes} == {"roll"}
    assert sum(habit.cost for habit in result.habits) == pytest.approx(
        0.5 - result.strength
    )
    assert pickle.loads(pickle.dumps(result)) == result


def test_a_sample_says_that_it_is_one():
    result = critique(HoldAt(1), PIGLET, games=50, seed=1)
    (low, high), lines = result.interval, str(result).splitlines()
    assert lines[0].startswith(
        f"It takes about {result.strength:.2%} against perfect play"
    )
    interval = f"the 95% interval is {low:.2%} to {high:.2%}."
    assert lines[1] == f"That is sampled from 50 games: {interval}"
    assert max(map(len, lines[:2])) < 80


def test_a_seed_repeats_the_dice_and_the_policys_draws():
    first, again, other, *unseeded = (
        critique(RandomPolicy(0.3), SHORT, games=20, seed=seed)
        for seed in (1, 1, 2, None, None)
    )
    assert first == again != other
    assert unseeded[0] != unseeded[1]


def test_a_sample_is_played_from_each_seat_in_turn():
    class Seated(Timid):
        def reset(self, rng, seat):
            super().reset(rng, seat)
            seats.append(seat)

    openings = set()
    for seed in range(8):
        seats = []
        critique(Seated(), PIGLET, games=3, seed=seed)
        openings.add(tuple(seats))
    assert openings == {
        (0, 1, 0),
        (1, 0, 1),
    }  # So an odd number of games favours neither.


def test_no_mistake_in_a_sample_leaves_room_for_a_rare_one():
    result = critique(Optimal(), PIGLET, games=100, seed=1)
    assert (result.strength, result.habits, result.interval[1]) == (0.5, (), 0.5)
    assert 0.47 < result.interval[0] < 0.48
    assert str(result).startswith(
        "It takes about 50.00% against perfect play, and made no mistake"
    )


@pytest.mark.parametrize(
    "changes",
    [
        {},
        {"ending": "one-more-turn", "ties": "play-on"},
        pytest.param({"house_rules": [TwiceInARow(6)]}, marks=pytest.mark.slow),
        {"house_rules": [ExactTarget()], "ending": "first-to-target"},
    ],
)
def test_a_sample_finds_what_the_exact_critique_does(changes):
    rules = PIG.replace(target=12, **changes)
    exact, sampled = (
        critique(HoldAt(4), rules),
        critique(HoldAt(4), rules, games=300, seed=1),
    )
    assert sampled.interval[0] < exact.strength < sampled.interval[1]
    assert sampled.habits[0].kind == exact.habits[0].kind
    seen = sampled.mistakes[0]
    values = solve(rules).action_values(seen.state)
    assert seen.best == solve(rules)(seen.state) != HoldAt(4)(seen.state)
    assert seen.cost == pytest.approx(
        seen.visits * abs(values["roll"] - values["hold"]), rel=0.4
    )
    assert seen.cost == pytest.approx(exact.mistakes[0].cost, rel=0.4)


@pytest.mark.slow
@pytest.mark.parametrize("ties", ["shared", "play-on"])
@pytest.mark.parametrize(
    "policy", [HoldAt(2), never_holds, RandomPolicy(0.3)], ids=["2", "never", "random"]
)
def test_over_fixed_rounds_both_critiques_agree_and_speak_of_no_target(policy, ties):
    rules = PIGLET.replace(rounds=3, ties=ties)
    assert_adds_up(policy, rules)
    exact, sampled = critique(policy, rules), critique(policy, rules, games=400, seed=1)
    # One interval in twenty misses, so this allows twice its margin.
    low, high = sampled.interval
    assert sampled.strength == pytest.approx(exact.strength, abs=high - low)
    for habit in exact.habits + sampled.habits:
        assert "target" not in habit.kind + habit.sentence
        assert "(rounds left: " in habit.sentence


def redrawn(games, size, rng):
    # Only the private class takes results again. To play them all would take minutes.
    sample = Sample(PIG)
    for game in rng.choices(games, k=size):
        sample.add_result(*game)
    return sample


@pytest.mark.slow
@pytest.mark.parametrize(
    ("policy", "share", "habit"),
    [
        (
            lambda state: "hold" if state.turn_total >= 20 else "roll",
            0.4346,
            "banks-a-loss",
        ),
        (HoldAt(20), 0.4776, "early-when-threatened"),
        (KeepPace(), 0.4883, "late-when-threatened"),
        (LEVELS["hard"], 0.4962, "late-near-target"),
        (RandomPolicy(0.3), 0.1887, "early-when-close"),
        (HoldAt(2), 0.0402, "early-when-close"),
        (never_holds, 0, "late-when-behind"),
    ],
    ids=[
        "always 20",
        "HoldAt(20)",
        "KeepPace",
        "hard",
        "random",
        "HoldAt(2)",
        "never holds",
    ],
)
def test_a_sample_covers_the_exact_share_and_finds_the_first_habit(
    policy, share, habit, monkeypatch
):
    games, rng, add_result = [], random.Random(1), Sample.add_result

    def recording(sample, *result):
        games.append(result)
        add_result(sample, *result)

    with monkeypatch.context() as patch:
        patch.setattr(Sample, "add_result", recording)
        for seed in range(6):
            assert critique(policy, games=400, seed=seed).habits[0].kind == habit
    for size in (2, 40, 400):
        intervals = [redrawn(games, size, rng).critique().interval for _ in range(200)]
        assert sum(low <= share <= high for low, high in intervals) >= 180
    if (
        share > 0.477
    ):  # For one point either way, it takes a thirtieth of what counting wins does.
        by_wins = round(1.96**2 * share * (1 - share) / 0.01**2)
        margins = [redrawn(games, by_wins // 30, rng).margin for _ in range(100)]
        assert sum(margins) / 100 <= 0.01


@pytest.mark.slow
def test_an_interval_allows_for_a_bot_that_now_and_then_throws_a_game_away():
    # The results are made up, as `critique` would have to play 88,000 games.
    rng = random.Random(1)
    for size in (2, 40, 400):
        for times in (
            1,
            2,
            3,
            5,
        ):  # How often a sample of this size sees it, on average.
            chance, covered = min(1, times / size), 0
            for _ in range(50):
                sample = Sample(PIGLET)
                for _ in range(size):
                    sample.add_result(
                        *(0, 0) if rng.random() < chance else (0.5, rng.random() < 0.5)
                    )
                low, high = sample.critique().interval
                covered += low <= 0.5 * (1 - chance) <= high
            assert covered >= 45


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"games": 1}, "games must be a whole number of at least 2, not 1"),
        ({"games": 2.5}, "games"),
        ({"games": 2, "seed": "x"}, "seed must be"),
        ({"seed": 1}, "give games too"),
        ({"games": 2, "rules": "pig"}, "rules"),
        ({"games": 2, "policy": HoldAt}, "pass an instance"),
    ],
)
def test_a_bad_sample_is_refused_by_name(arguments, message):
    with pytest.raises(SetupError, match=message):
        critique(**{"policy": HoldAt(2), "rules": PIGLET, **arguments})


def test_a_sample_names_a_policy_that_gives_no_action():
    def shrugs(state):
        return None

    with pytest.raises(PolicyError, match="shrugs answered None"):
        critique(shrugs, SHORT, games=20, seed=1)


@pytest.mark.slow
def test_a_policy_in_another_process_is_asked_in_few_calls_about_real_positions():
    rules, calls, asked = PIG.replace(target=40), [], set()

    def pacing(state):
        asked.add(state)
        gap = state.opponent_scores[0] - state.score
        return HoldAt(max(1, 12 + gap // 4))(state)

    # No result says how many round trips it took, so this stands in for the process.
    def in_one_trip(questions):
        calls.append(len(questions))
        return ask_turns(pacing, partial(action_as_chance, ""), questions, [0, 0])

    remote = attrs.evolve(view_of(pacing), ask=None, ask_turns=in_one_trip)
    share = strength(remote, rules)
    assert 10 * len(calls) < sum(calls)
    for state in [*asked]:  # Each follows a roll from the start or from a lower total.
        before = [state.turn_total - points for points in range(2, 7)]
        assert 0 in before or any(
            pacing(state.replace(turn_total=n)) == "roll" for n in before if n > 1
        )
    assert share == strength(pacing, rules)
    assert critique(remote, rules) == critique(pacing, rules)


@pytest.mark.slow
def test_turns_are_followed_further_where_a_game_has_very_many_of_them():
    def highest_total_asked(target):
        totals = set()

        def rolls(state):
            if state.score == 0:
                totals.add(state.turn_total)
            return "roll"

        critique(rolls, PIGLET.replace(target=target, ending="first-to-target"))
        return max(totals)

    assert highest_total_asked(10) < 50 < highest_total_asked(80)
