"""The cache of solutions, and solutions that threads share."""

import gc
import itertools
import sys
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from random import Random
from threading import Barrier

import attrs
import pytest
from helpers import EVERY_EFFECT, quirky

from pigcore import (
    PIG,
    PIGLET,
    Dice,
    MinimumHold,
    Rules,
    SetupError,
    State,
    TwiceInARow,
)
from pigcore.analysis import Optimal, best_response, evaluate, solve

THREADS = 4
NUMBERS = itertools.count()
slow = pytest.mark.slow


def unsolved(rules):
    """Return rules that play as these do, for which nothing is worked out yet."""
    first, *others = rules.dice.throws
    return rules.replace(
        dice=Dice([first.replace(name=f"number {next(NUMBERS)}"), *others])
    )


@pytest.fixture
def limit_cache(monkeypatch):
    """Give a function that shrinks the cache. Filling the real one takes minutes."""
    # Its size has no public setting. A new cache spares the solutions of other tests.
    monkeypatch.setattr("pigcore._solving.solution._entries", {})
    return lambda size: monkeypatch.setattr(
        "pigcore._solving.solution._MAX_BYTES", size
    )


@pytest.fixture
def hammer():
    """Give a function that runs a job in several threads, which switch very often."""

    def hammer(job):
        barrier = Barrier(THREADS)
        with ThreadPoolExecutor(THREADS) as pool:
            return [*pool.map(lambda n: (barrier.wait(), job(n))[1], range(THREADS))]

    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    yield hammer
    sys.setswitchinterval(interval)


def has_to_solve(rules):
    calls = []
    solve(rules, progress=lambda *call: calls.append(call))
    return bool(calls)


def positions(rules):
    """Positions far beyond what solving needs, so each is worked out when asked."""
    six = rules.dice.throws[-1] if rules.house_rules else None
    every = itertools.product((0, 7), (0, 9, 10, 60, 140), (0, 1), (4, 150))
    states = [
        State(
            (a, b), current=seat, first=1, turn_total=total, last_throw=six, rules=rules
        )
        for a, b, seat, total in every
    ]
    return [state for state in states if not state.is_over]


@pytest.mark.parametrize(
    "rules",
    [
        Rules(target=10),
        pytest.param(Rules(target=10, dice=EVERY_EFFECT, ties="play-on"), marks=slow),
        pytest.param(
            Rules(target=10, house_rules=[TwiceInARow(6, effect="bust")]), marks=slow
        ),
    ],
    ids=["plain", "tie-breaks", "house rules"],
)
@pytest.mark.parametrize("memo_bytes", [None, pytest.param(20_000, marks=slow)])
def test_threads_that_share_a_solution_get_the_single_threaded_values(
    rules, memo_bytes, hammer, monkeypatch
):
    def values(_=None):
        return [
            value
            for state in states
            for value in Optimal().action_values(state).values()
        ]

    states = positions(rules)
    expected = pytest.approx(values(), abs=1e-12)
    for _ in range(1 if rules.house_rules else 6):
        fresh = unsolved(rules)
        states = positions(fresh)
        solve(fresh)
        with monkeypatch.context() as patch:
            # This limit has no public setting. It is made so small that what a
            # solution keeps is dropped all the time.
            if memo_bytes:
                patch.setattr("pigcore._solving.turn._MAX_BYTES", memo_bytes)
            assert hammer(values) == [expected] * THREADS
        assert values() == expected


@slow
def test_threads_that_share_a_best_response_get_the_single_threaded_actions(hammer):
    rules = Rules(target=10)
    alone, shared = best_response(quirky, rules), best_response(quirky, rules)
    expected = [*map(alone, positions(rules))]
    assert hammer(lambda _: [*map(shared, positions(rules))]) == [expected] * THREADS


def test_threads_that_ask_at_once_wait_for_one_solve(hammer):
    rules, solvers = unsolved(PIG.replace(target=25)), set()
    solutions = hammer(
        lambda n: solve(rules.replace(), progress=lambda *_: solvers.add(n))
    )
    assert (len(solvers), len(set(solutions))) == (1, 1)


@slow
def test_threads_get_the_right_solutions_from_a_cache_that_keeps_overflowing(
    limit_cache, hammer
):
    games = [
        PIGLET.replace(target=n, max_players=m) for n in range(2, 8) for m in (2, 3)
    ]
    expected = {rules: evaluate(Optimal(), Optimal(), rules)[0] for rules in games}
    limit_cache(250_000)
    solve(unsolved(PIGLET))

    def job(seed):
        for rules in Random(seed).choices(games, k=150):
            assert solve(rules).rules == rules
            share = Optimal().win_chances(State((0, 0), rules=rules))[0]
            assert share == pytest.approx(expected[rules], abs=1e-12)

    hammer(job)
    limit_cache(10**9)
    assert sum(not has_to_solve(rules) for rules in games[::2]) <= THREADS


def test_many_small_games_in_rotation_are_solved_once_each():
    games = [unsolved(PIGLET.replace(target=target)) for target in range(1, 21)]
    assert [has_to_solve(rules) for rules in games * 2] == [True] * 20 + [False] * 20


def test_the_cache_drops_what_was_used_longest_ago_and_always_keeps_the_newest(
    limit_cache,
):
    limit_cache(250_000)  # Room for two tiny games.
    a, b, c = (unsolved(PIGLET.replace(target=target)) for target in (1, 2, 3))
    assert [has_to_solve(rules) for rules in (a, b, a, c, a, b)] == [1, 1, 0, 1, 0, 1]
    limit_cache(0)
    assert [has_to_solve(rules) for rules in (c, c.replace(max_players=2), b)] == [
        1,
        0,
        1,
    ]


@slow
@pytest.mark.parametrize(
    "rules",
    [Rules(target=30), Rules(target=12, house_rules=[TwiceInARow(6, effect="bust")])],
)
def test_the_cache_knows_about_how_much_memory_a_solution_takes(rules, limit_cache):
    rules, tiny = unsolved(rules), PIGLET.replace(target=1)
    tracemalloc.start()
    try:
        for scores in itertools.product(range(0, rules.target, 3), repeat=2):
            solve(rules).win_chances(State(scores, rules=rules))
        gc.collect()
        taken = tracemalloc.get_traced_memory()[0]
    finally:
        tracemalloc.stop()
    for room, is_dropped in ((taken * 2, False), (taken / 2, True)):
        # Each of the two solutions counts 100 kB for its rules.
        limit_cache(room + 200_000)
        solve(unsolved(tiny))
        assert has_to_solve(rules) == is_dropped


CHANGES = {
    "rounds": 1,
    "target": 5,
    "dice": unsolved(Rules(dice=Dice.single(4))).dice,
    "ending": "one-more-turn",
    "ties": "play-on",
    "max_players": 3,
    "house_rules": [MinimumHold(3)],
}


def test_the_key_of_the_cache_has_been_told_about_every_field():
    """For a new field, first see to the keys of the caches, and to `head_to_head`."""
    assert {field.name for field in attrs.fields(Rules) if field.init} == CHANGES.keys()
    assert {field.name for field in attrs.fields(State) if field.init} == {
        *(
            "scores",
            "current",
            "turn_total",
            "first",
            "forced",
            "resigned",
            "rules",
            "last_throw",
        ),
        "rounds_left",
    }


@pytest.mark.parametrize("field", CHANGES)
def test_rules_share_a_solution_only_if_they_differ_in_nothing_that_matters(field):
    rules = unsolved(Rules(target=4))
    changed = rules.replace(**{field: CHANGES[field]})
    assert (has_to_solve(rules), has_to_solve(changed)) == (
        True,
        field != "max_players",
    )
    assert (solve(rules).rules, solve(changed).rules) == (rules, changed)


def test_ties_do_not_matter_when_the_first_to_the_target_wins():
    rules = unsolved(PIGLET)
    assert [
        has_to_solve(rules.replace(ties=ties)) for ties in ("shared", "play-on")
    ] == [1, 0]


def test_house_rules_are_told_apart_by_equality_and_may_read_any_rule():
    def busts_on(points):
        return lambda turn, throw: (
            throw.replace(effect="bust") if throw.points == points else throw
        )

    def busts_on_table_size(turn, throw):
        return busts_on(turn.rules.max_players)(turn, throw)

    games = [Rules(target=6, house_rules=[busts_on(points)]) for points in (2, 6)]
    games += [
        Rules(target=6, house_rules=[busts_on_table_size], max_players=n)
        for n in (2, 6)
    ]
    shares = [
        solve(rules).win_chances(State((0, 0), rules=rules))[0] for rules in games
    ]
    assert shares[:2] == shares[2:]
    assert shares[0] != shares[1]


def test_rules_that_the_gate_does_not_know_are_refused(monkeypatch):
    # No public name can make a rule that the gate does not know.
    monkeypatch.setattr(
        "pigcore._rules.rules.RESTATED_RULES", {"target", "dice", "ending", "ties"}
    )
    for analyse in (solve, lambda rules: evaluate(quirky, quirky, rules)):
        with pytest.raises(SetupError, match="does not know"):
            analyse(unsolved(Rules(target=4, max_players=3)))
