"""Analysis under house rules: the right number, or a clear error."""

import itertools
import pickle
from random import Random

import attrs
import naive
import pytest
from helpers import FORCING, examples, quirky, unlucky_13
from hypothesis import given
from hypothesis import strategies as st

from pigcore import (
    PIG,
    Bot,
    Consolation,
    Dice,
    Ending,
    ExactTarget,
    HoldAt,
    MinimumHold,
    PigGame,
    RandomPolicy,
    Rules,
    SetupError,
    State,
    Throw,
    TurnLimitError,
    TurnSoFar,
    TwiceInARow,
)
from pigcore.analysis import (
    Optimal,
    best_response,
    evaluate,
    exploitability,
    review,
    solve,
    turn_distribution,
)
from pigcore.arena import tournament
from pigcore.testing import check_policy

slow = pytest.mark.slow
SUDDEN, ROUND = Ending.FIRST_TO_TARGET, Ending.FINISH_ROUND
TWO_SIXES, OPENING_30 = TwiceInARow(6), MinimumHold(30, opening_only=True)


def under(*house_rules, target=20, **more):
    return Rules(target=target, house_rules=house_rules, **more)


def opening_chance(rules):
    return solve(rules).win_chances(State((0, 0), rules=rules))[0]


@slow
@pytest.mark.parametrize(
    ("rule", "ending", "share"),
    [
        (TWO_SIXES, SUDDEN, 0.528784078934),
        (TWO_SIXES, ROUND, 0.449098622858),
        (Consolation(1), SUDDEN, 0.533861387696),
        (Consolation(1), ROUND, 0.455922317886),
        (MinimumHold(25), SUDDEN, 0.528476679531),
        (MinimumHold(25), ROUND, 0.462199880252),
        (OPENING_30, SUDDEN, 0.528450602767),
        (OPENING_30, ROUND, 0.460361972107),
        (ExactTarget(), SUDDEN, 0.524352928136),
    ],
    ids=str,
)
def test_perfect_play_matches_plain_value_iteration(rule, ending, share):
    assert opening_chance(under(rule, target=100, ending=ending)) == pytest.approx(
        share, abs=1e-9
    )


@pytest.mark.parametrize(
    ("rule", "ending", "share"),
    [
        pytest.param(TWO_SIXES, ROUND, 0.470838222588, marks=slow),
        pytest.param(Consolation(1), ROUND, 0.414864634825, marks=slow),
        (MinimumHold(25), ROUND, 0.453211153191),
        pytest.param(OPENING_30, ROUND, 0.424041858581, marks=slow),
        pytest.param(ExactTarget(), SUDDEN, 0.520826669653, marks=slow),
    ],
    ids=str,
)
def test_hold_at_20_matches_plain_value_iteration(rule, ending, share):
    shares = evaluate(HoldAt(20), HoldAt(20), under(rule, target=100, ending=ending))
    assert shares == pytest.approx((share, 1 - share), abs=1e-9)


@attrs.frozen
class AnyRule:
    """Turns some throws into anything at all. No turn total passes `most`."""

    seed: int
    rate: float
    most: int
    may_wipe: bool
    reads_last_throw: bool

    def __call__(self, turn, throw):
        last = (
            turn.last_throw.faces if self.reads_last_throw and turn.last_throw else ()
        )
        rng = Random(hash((self.seed, turn.score, turn.turn_total, last, throw.faces)))
        if rng.random() < self.rate:
            effect = rng.choice(
                ["score", "force", "bust", "wipe" if self.may_wipe else "bust"]
            )
            points = {"wipe": 0, "bust": rng.randrange(3)}.get(
                effect, rng.randint(1, 4)
            )
            throw = throw.replace(effect=effect, points=points)
        if (
            throw.effect in ("score", "force")
            and turn.turn_total + throw.points > self.most
        ):
            return throw.replace(effect="bust")
        return throw


def generated_game(seed):
    rng = Random(seed)
    throws = [
        Throw([0], effect="bust"),
        Throw([1], 1, weight=rng.randint(1, 3)),
        Throw([2], 2),
    ]
    rate, most = rng.choice([0.15, 0.4, 0.8]), rng.randint(2, 6)
    own = AnyRule(seed, rate, most, rng.random() < 0.4, rng.random() < 0.5)
    built_in = rng.choice(
        [[], [], [TwiceInARow(2)], [MinimumHold(2)], [Consolation(1)]]
    )
    ending = rng.choice(list(Ending))
    return under(
        own, *built_in, target=rng.randint(2, 5), dice=Dice(throws), ending=ending
    )


@slow
@pytest.mark.parametrize("seeds", [range(12), range(12, 42), range(42, 72)], ids=str)
def test_generated_games_agree_with_naive_value_iteration_unless_they_may_never_end(
    seeds,
):
    solved = 0
    for rules in map(generated_game, seeds):
        # An endless game keeps the share that it starts with, so these two differ
        # wherever such a game matters.
        low, high = (naive.iterate(rules, start=start) for start in (0.0, 1.0))
        for state in low:
            is_defined = high[state] - low[state] < 1e-7
            if is_defined:
                assert solve(rules).win_chances(state)[0] == pytest.approx(
                    low[state], abs=1e-7
                )
                continue
            with pytest.raises(SetupError, match="may never end"):
                solve(rules).win_chances(state)
            if state.scores == (0, 0):
                break
        else:
            solved += 1
            share = evaluate(Optimal(), Optimal(), rules)[0]
            assert share == pytest.approx(opening_chance(rules), abs=1e-9)
    assert solved > 0.6 * len(seeds)


# The games of these seeds are sure to end.
@pytest.mark.parametrize("seed", [3, 5, 6, 7, 8, 9])
def test_fixed_policies_and_the_best_reply_agree_with_naive_value_iteration(seed):
    rules = generated_game(seed)
    opening, reply = State((0, 0), rules=rules), best_response(quirky, rules)
    shares = []
    for exact, fixed in [
        ((quirky, HoldAt(2)), (quirky, HoldAt(2))),
        ((reply, quirky), (None, quirky)),
        ((quirky, reply), (quirky, None)),
    ]:
        shares.append(evaluate(*exact, rules)[0])
        assert shares[-1] == pytest.approx(
            naive.iterate(rules, fixed)[opening], abs=1e-7
        )
    assert exploitability(quirky, rules) == pytest.approx(
        (shares[1] - shares[2]) / 2, abs=1e-9
    )


def changes_nothing(turn, throw):
    return throw


@pytest.mark.parametrize("ending", Ending)
@pytest.mark.parametrize(
    "dice", [PIG.dice, pytest.param(FORCING.dice, marks=slow)], ids=repr
)
def test_a_rule_that_changes_nothing_gives_the_plain_solution(dice, ending):
    plain = Rules(target=8, dice=dice, ending=ending)
    ruled = plain.replace(house_rules=[changes_nothing])
    for scores, seat, total in itertools.product(
        [(0, 0), (3, 7), (30, 5)], (0, 1), (0, 4, 9, 90)
    ):
        one, other = (
            State(scores, current=seat, turn_total=total, rules=r)
            for r in (plain, ruled)
        )
        expected = solve(plain).action_values(one)
        assert solve(ruled).action_values(other) == pytest.approx(expected, abs=1e-9)


def six_doubles_the_total(turn, throw):
    return throw.replace(points=max(6, turn.turn_total)) if throw.points == 6 else throw


def a_bust_keeps_half(turn, throw):
    return (
        throw.replace(points=turn.turn_total // 2) if throw.effect == "bust" else throw
    )


def busts_past_the_target(turn, throw):
    is_past = turn.score + turn.turn_total + throw.points > turn.rules.target
    return throw.replace(effect="bust") if is_past else throw


OPEN_ENDED = [
    under(TWO_SIXES, Consolation(2), target=10),
    under(MinimumHold(8), unlucky_13, target=15, ending="one-more-turn"),
    under(six_doubles_the_total, target=6),
    under(a_bust_keeps_half, target=12),
]


@examples(120)
@given(st.sampled_from(OPEN_ENDED), st.data())
def test_every_value_satisfies_the_one_step_equation(rules, data):
    points, seat = st.integers(0, rules.target + 6), st.integers(0, 1)
    total = data.draw(st.just(0) | points | st.just(120))
    state = State(
        data.draw(st.tuples(points, points)),
        current=data.draw(seat),
        first=data.draw(seat),
        turn_total=total,
        forced=total % 4 == 1,
        last_throw=rules.dice.find(data.draw(st.sampled_from([2, 6])))
        if total
        else None,
        rules=rules,
    )
    if not state.is_over:
        naive.assert_one_step_equation(solve(rules), state)


@slow
@pytest.mark.parametrize(
    "rules", [*OPEN_ENDED[:2], generated_game(3), generated_game(5)]
)
def test_tournaments_agree_with_evaluate(rules):
    games = 1500
    shares = (
        evaluate(Optimal(), quirky, rules)[0],
        evaluate(quirky, Optimal(), rules)[1],
    )
    standings = tournament(
        {"best": Optimal(), "quirky": quirky}, rules, games=games, seed=1
    )
    assert standings["best"].share == pytest.approx(
        sum(shares) / 2, abs=3.5 * 0.5 / games**0.5
    )


@slow
def test_perfect_play_under_two_sixes_holds_sooner_after_a_six():
    rules = under(TWO_SIXES, target=50, ending=SUDDEN)
    five, six = (
        State((15, 0), turn_total=15, last_throw=rules.dice.find(face), rules=rules)
        for face in (5, 6)
    )
    assert (Optimal()(five), Optimal()(six)) == ("roll", "hold")


@slow
def test_perfect_play_cannot_be_exploited():
    assert exploitability(Optimal(), OPEN_ENDED[0]) == 0


@slow
def test_a_policy_is_asked_about_each_last_throw_though_the_rules_read_none():
    def holds_on_a_six(state):
        return "hold" if state.last_throw.faces == (6,) else "roll"

    changes = turn_distribution(
        holds_on_a_six, State((0, 0), rules=under(changes_nothing))
    )
    assert (changes[0], changes[6], changes[8]) == pytest.approx((1 / 2, 1 / 6, 1 / 36))


def test_a_turn_distribution_counts_throws_as_the_rules_do():
    rules = under(TWO_SIXES, Consolation(3), target=100)
    state = State((40, 0, 0), turn_total=6, last_throw=rules.dice.find(6), rules=rules)
    expected = dict.fromkeys([-40, 3, 8, 9, 10, 11], 1 / 6)
    changes = turn_distribution(HoldAt(7), state)
    assert (changes, [*changes]) == (pytest.approx(expected), [*expected])


def test_a_rule_that_reads_the_last_throw_only_by_comparing_is_followed():
    def compares(turn, throw):
        after_a_two = TurnSoFar(
            turn.score, turn.turn_total, turn.rules.dice.find(2), turn.rules
        )
        return throw.replace(effect="bust") if turn == after_a_two else throw

    def reads(turn, throw):
        return throw.replace(effect="bust") if str(turn.last_throw) == "2" else throw

    chances = [opening_chance(under(rule, ending=SUDDEN)) for rule in (compares, reads)]
    assert chances[0] == chances[1] != opening_chance(under(ending=SUDDEN))


def test_a_review_adds_up_under_house_rules():
    rules = OPEN_ENDED[0]
    for seed in range(10):
        game = PigGame(
            [Bot("Ann", Optimal()), Bot("Bo", RandomPolicy())], rules, seed=seed
        )
        game.play()
        result = review(game.record)
        assert {move.player for move in result.mistakes} <= {"Bo"}
        swings = [
            (move.chance_after - solve(rules).action_values(move.state)[move.action])
            * (-1) ** move.seat
            for move in result.moves
        ]
        assert result.luck["Ann"] == pytest.approx(sum(swings), abs=1e-7)


@slow
def test_solutions_and_replies_conform_and_pickle():
    rules = under(TWO_SIXES, target=10, max_players=2)
    check_policy(Optimal(), rules)
    reply = best_response(HoldAt(5), rules)
    copy = pickle.loads(pickle.dumps(reply))
    assert evaluate(copy, HoldAt(5), rules) == evaluate(reply, HoldAt(5), rules)
    assert pickle.loads(pickle.dumps(solve(rules))) is solve(rules)


def test_a_score_that_cannot_finish_is_avoided_and_two_of_them_are_refused():
    rules = under(busts_past_the_target, target=8, ending=SUDDEN)
    opening = State((0, 0), rules=rules)
    assert opening_chance(rules) == pytest.approx(
        naive.iterate(rules)[opening], abs=1e-8
    )
    assert solve(rules).win_chances(State((7, 3), rules=rules)) == pytest.approx((0, 1))
    with pytest.raises(SetupError, match=r"from the scores \(7, 7\) may never end"):
        solve(rules).win_chances(State((7, 7), rules=rules))


def always_forces(turn, throw):
    return throw.replace(effect="force") if throw.points else throw


def forces_and_never_busts(turn, throw):
    return throw.replace(effect="force", points=1)


def never_busts(turn, throw):
    return throw.replace(effect="score", points=throw.points or 1)


def busts_at_the_target(turn, throw):
    is_there = turn.score + turn.turn_total + throw.points >= turn.rules.target
    return throw.replace(effect="bust") if is_there else throw


def wipes_at_the_target(turn, throw):
    is_there = turn.score + turn.turn_total + throw.points >= turn.rules.target
    return throw.replace(effect="wipe") if is_there else throw


def jackpot(turn, throw):
    return (
        throw.replace(points=1_000_000)
        if (turn.turn_total, throw.points) == (2, 6)
        else throw
    )


@pytest.mark.parametrize(
    "rule",
    [pytest.param(always_forces, marks=slow), busts_at_the_target, wipes_at_the_target],
)
@pytest.mark.parametrize("ending", [SUDDEN, ROUND])
def test_rules_under_which_nobody_gets_to_the_target_are_refused(rule, ending):
    rules = under(rule, target=4, ending=ending)
    for analyse in (solve, lambda rules: exploitability(HoldAt(3), rules)):
        with pytest.raises(SetupError, match=f"{rule.__name__}, a game may never end"):
            analyse(rules)
    with pytest.raises(TurnLimitError, match="never end"):
        evaluate(HoldAt(3), HoldAt(3), rules)


@slow
def test_a_turn_that_never_ends_is_refused():
    rules = under(forces_and_never_busts, dice=Dice.single(2))
    for analyse in (
        solve,
        lambda rules: turn_distribution(HoldAt(3), State((0, 0), rules=rules)),
    ):
        with pytest.raises(
            SetupError, match="forces_and_never_busts, a turn on a score of 0"
        ):
            analyse(rules)


@pytest.mark.parametrize("rule", [pytest.param(never_busts, marks=slow), jackpot])
def test_a_final_round_without_bound_is_refused_but_first_to_target_is_solved(rule):
    with pytest.raises(SetupError, match=f"{rule.__name__}.*FIRST_TO_TARGET"):
        solve(under(rule, target=9))
    rules = under(rule, target=9, ending=SUDDEN)
    assert opening_chance(rules) == pytest.approx(
        evaluate(Optimal(), Optimal(), rules)[0]
    )


def test_one_huge_throw_does_not_keep_a_turn_from_being_traced():
    changes = turn_distribution(
        HoldAt(20), State((10**7, 0), current=1, rules=under(jackpot))
    )
    assert changes == pytest.approx({0: 1})


def faulty_rules():
    calls = itertools.count()

    def raises(turn, throw):
        return throw if turn.turn_total < 9 else 1 / 0

    def answers_none(turn, throw):
        return throw if turn.score < 4 else None

    def changes_faces(turn, throw):
        return turn.rules.dice.find(2)

    def counts_calls(turn, throw):
        return throw.replace(effect="bust") if next(calls) % 5 == 4 else throw

    return [raises, answers_none, changes_faces, counts_calls]


@pytest.mark.parametrize("index", range(4))
@pytest.mark.parametrize(
    "analyse", [solve, lambda rules: evaluate(HoldAt(12), HoldAt(4), rules)]
)
def test_a_faulty_rule_is_named(index, analyse):
    rule = faulty_rules()[index]
    with pytest.raises(SetupError, match=rule.__name__):
        analyse(under(rule))


def test_ties_played_on_are_refused_where_there_can_be_one():
    for analyse in (solve, lambda rules: evaluate(HoldAt(3), HoldAt(3), rules)):
        with pytest.raises(SetupError, match=r"Ties\.SHARED"):
            analyse(under(unlucky_13, ties="play-on"))
    shared = under(unlucky_13, ending=SUDDEN)
    assert opening_chance(shared.replace(ties="play-on")) == opening_chance(shared)


@pytest.mark.parametrize("other", [(), (MinimumHold(4),), (MinimumHold(3), unlucky_13)])
def test_a_solution_refuses_a_state_with_other_house_rules(other):
    with pytest.raises(SetupError, match="same rules"):
        solve(under(MinimumHold(3), target=5))(
            State((0, 0), rules=under(*other, target=5))
        )
