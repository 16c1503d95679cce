import re
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor

import entrants
import pytest
from executors import spawn_pool
from helpers import displayed, never_holds

from pigcore import (
    BIG_PIG,
    PIG,
    TWO_DICE_PIG,
    Bot,
    HoldAt,
    KeepPace,
    MixedPolicy,
    PolicyError,
    RandomPolicy,
    Rolled,
    SetupError,
    TurnStarted,
    TwiceInARow,
    adapt,
    load_policy,
)
from pigcore.analysis import evaluate, strength
from pigcore.arena import compare, submissions, tournament

SHORT = PIG.replace(target=20)


class Watching:
    """Plays as its policy does, and adds the throws of every turn to `seen`."""

    def __init__(self, policy, seen):
        self.policy, self.add = policy, lambda game: seen.append(game)

    def reset(self, rng, seat):
        self.seat, self.turns = seat, []
        self.add((seat, self.turns))

    def observe(self, event):
        if isinstance(event, TurnStarted):
            self.turns.append([])
        elif isinstance(event, Rolled):
            self.turns[-1].append(event.throw)

    def __call__(self, state):
        return self.policy(state)


def test_both_sit_in_every_seat_and_get_the_same_dice_turn_by_turn():
    mine, theirs, seats, longest = [], [], defaultdict(int), 0
    a, b = Watching(HoldAt(60), mine), Watching(HoldAt(70), theirs)
    compare(a, b, against=HoldAt(30), table_size=3, games=29, seed=1)
    for (seat, turns), (other_seat, other_turns) in zip(mine, theirs, strict=True):
        assert seat == other_seat
        seats[seat] += 1
        for one, other in zip(turns, other_turns, strict=False):
            assert one[: len(other)] == other[: len(one)]
            longest = max(longest, min(len(one), len(other)))
    assert (seats, longest > 14) == ({0: 10, 1: 10, 2: 10}, True)
    assert len({repr(turns) for _, turns in mine}) == 30


@pytest.mark.parametrize(
    "rules",
    [PIG, BIG_PIG, TWO_DICE_PIG, PIG.replace(house_rules=[TwiceInARow(6)])],
    ids=str,
)
def test_the_same_choices_give_the_same_games_however_a_policy_is_asked(rules):
    options = {
        "rules": rules.replace(target=40),
        "games": 40,
        "seed": 2,
        "table_size": 3,
    }
    expected = compare(HoldAt(9), HoldAt(9), **options)
    assert expected.difference == 0 < expected.shares[0]
    found = compare(lambda s: HoldAt(9)(s), Watching(HoldAt(9), []), **options)
    assert found.shares == expected.shares


def test_a_policy_of_chance_gets_the_same_numbers_on_both_sides():
    found = compare(
        RandomPolicy(0.3),
        RandomPolicy(0.3),
        SHORT,
        against=RandomPolicy(),
        games=60,
        table_size=3,
    )
    assert found.interval[0] < found.difference == 0 < found.interval[1]


def test_a_share_does_not_depend_on_what_it_is_compared_with():
    one = compare(HoldAt(2), HoldAt(9), SHORT, games=200, table_size=3)
    other = compare(HoldAt(9), HoldAt(2), SHORT, games=200, seed=one.seed, table_size=3)
    assert one.difference == one.shares[0] - one.shares[1] == -other.difference
    assert str(one) == str(other)
    assert (
        compare(
            HoldAt(2), KeepPace(), SHORT, games=200, seed=one.seed, table_size=3
        ).shares[0]
        == one.shares[0]
    )


def test_it_says_which_is_better_or_that_the_games_cannot_tell():
    options = {"games": 99, "table_size": 3, "seed": 1}
    found = compare(never_holds, Bot("Ada", HoldAt(9)), SHORT, **options)
    assert str(found).splitlines()[:2] == [
        f"Ada is better than never_holds by {found.shares[1]:.2%} (95% interval: "
        f"{-found.interval[1]:.2%} to {-found.interval[0]:.2%}).",
        f"They took {found.shares[1]:.2%} and 0.00% of 99 games each, "
        "at a table of 3 against KeepPace().",
    ]
    close = compare(HoldAt(), HoldAt(), SHORT, **options)
    assert str(close).startswith("These games cannot tell which is better: HoldAt(")
    assert str(close).endswith("they never chose differently.")


def test_two_pure_bots_at_a_table_of_two_are_compared_exactly(tmp_path):
    (tmp_path / "a.py").write_text("import pigcore; bot = pigcore.HoldAt(9)")
    mixed, calls = MixedPolicy(entrants.rising), []
    found = compare(
        load_policy(str(tmp_path / "a.py")),
        mixed,
        SHORT,
        progress=lambda *call: calls.append(call),
    )
    shares = [strength(bot, SHORT, against=KeepPace()) for bot in (HoldAt(9), mixed)]
    assert (found.is_exact, found.shares) == (True, pytest.approx(shares))
    assert found.interval == (found.difference, found.difference)
    assert calls[-1][0] == calls[-1][1]
    same = compare(HoldAt(9), lambda state: HoldAt(9)(state), SHORT)
    assert str(same).endswith("They never choose differently.")


def test_rules_that_no_analysis_takes_are_sampled():
    assert not compare(HoldAt(), HoldAt(9), PIG.replace(rounds=11), games=2).is_exact


def test_it_says_in_which_kinds_of_position_the_two_differ():
    def gives_up(state):
        return "hold" if state.is_final_round else HoldAt(9)(state)

    found = compare(Bot("old", gives_up), Bot("new", HoldAt(9)), SHORT, seed=1)
    (line,) = str(found).partition(" games:\n")[2].splitlines()
    assert "  In the last round, new rolls where old holds, as with " in line


@pytest.mark.parametrize(
    ("size", "tables"), [(2, ["x", "y"]), (3, ["xy"]), (4, ["xxy"])]
)
def test_several_opponents_take_the_other_seats_in_turn(size, tables):
    seated = []

    class Opponent:
        def __init__(self, name):
            self.name = name

        def reset(self, rng, seat):
            seated.append(self.name)

        def __call__(self, state):
            return "hold"

    against = [Bot(name, Opponent(name)) for name in "xy"]
    found = compare(
        HoldAt(), HoldAt(9), SHORT, against=against, table_size=size, games=12
    )
    assert Counter(seated) == Counter("".join(tables) * (24 // len(tables)))
    assert "against x and y." in str(found)


@pytest.mark.parametrize(
    "pool", [ThreadPoolExecutor, pytest.param(spawn_pool, marks=pytest.mark.slow)]
)
def test_any_executor_gives_the_same_result(pool):
    bots = entrants.Learner(), MixedPolicy(entrants.rising), SHORT
    options = {"against": entrants.Learner(), "table_size": 3, "games": 60, "seed": 1}
    with pool(2) as executor:
        assert compare(*bots, executor=executor, **options) == compare(*bots, **options)
    assert vars(bots[0]) == {"losses": 0}


@pytest.mark.parametrize("role", ["a", "b", "against"])
def test_a_fault_names_the_bot_the_position_the_line_and_the_seed(role):
    bots = {"a": HoldAt(), "b": HoldAt(9), role: entrants.flaky}
    says = (
        r"^'flaky' failed while deciding at State\(.*entrants.py, line \d+\). "
        r"The seed was 7.$"
    )
    with pytest.raises(PolicyError, match=says) as caught:
        compare(**bots, seed=7)
    assert isinstance(caught.value.__cause__, entrants.Unpicklable)


def test_ipython_shows_a_comparison_and_standings_whole():
    found = compare(Bot("<b>", HoldAt(2)), HoldAt(), SHORT, games=10)
    text, page = displayed(found)
    assert (text, "&lt;b&gt;" in page, "<b>" in page) == (str(found), True, False)

    field = {"a": HoldAt(), "b": KeepPace(), "<i>": entrants.exits}
    standings = tournament(field, SHORT, games=10, on_error="disqualify")
    text, page = displayed(standings)
    assert (text, standings["<i>"].first_error in text) == (str(standings), True)
    assert ("<table>" in page, "failed while deciding" in page, "<i>" in page) == (
        True,
        True,
        False,
    )


@pytest.mark.slow
def test_under_rounds_the_arena_and_a_comparison_come_to_the_exact_shares():
    rules = PIG.replace(rounds=5)
    row = tournament(dict.fromkeys("ab", HoldAt(20)), rules, games=2000, seed=1)["a"]
    assert row.by_seat[0] == pytest.approx(
        0.368663381607, abs=0.045
    )  # Three standard errors.
    found = compare(
        HoldAt(20),
        HoldAt(2),
        rules,
        against=Watching(HoldAt(20), []),
        games=400,
        match=10,
        seed=1,
    )
    assert found.shares[0] == pytest.approx(0.5, abs=0.075)
    assert found.interval[0] > 0


def test_a_submission_that_does_not_load_is_blamed(tmp_path):
    (tmp_path / "ada.py").write_text("1 / 0")
    with pytest.raises(
        PolicyError, match=r"ada.py.* failed while loading: ZeroDivisionError"
    ):
        compare(submissions(tmp_path)["ada"], HoldAt())


@pytest.mark.parametrize(
    ("options", "says"),
    [
        ({"b": HoldAt}, "HoldAt is a class"),
        ({"against": "pace"}, "not 'pace'"),
        ({"rules": 100}, "rules"),
        ({"rules": PIG.replace(max_players=1)}, "cannot play a game with one seat"),
        ({"games": 0}, "games"),
        ({"against": []}, "at least one opponent"),
        ({"time_limit": 0}, "time_limit"),
        ({"table_size": 1}, "table_size"),
        ({"seed": 1.5}, "seed"),
        ({"executor": 2}, "executor"),
    ],
)
def test_a_bad_request_is_refused_with_the_reason(options, says):
    with pytest.raises(SetupError, match=re.escape(says)):
        compare(**{"a": HoldAt(), "b": HoldAt(), **options})


class Unproved:
    """Plays as `KeepPace` does, but its hook keeps a comparison from being exact."""

    def reset(self, rng, seat): ...

    def __call__(self, state):
        return KeepPace()(state)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("a", "b"),
    [
        (HoldAt(10), HoldAt(11)),
        (HoldAt(2), KeepPace()),
        (RandomPolicy(0.3), never_holds),
    ],
    ids=["nearly equal", "far apart", "chance"],
)
@pytest.mark.parametrize(("games", "seeds"), [(40, 200), (400, 40)])
def test_the_interval_covers_the_exact_difference(a, b, games, seeds):
    def share(policy):
        return (
            evaluate(policy, KeepPace(), SHORT)[0]
            + evaluate(KeepPace(), policy, SHORT)[1]
        ) / 2

    exact = share(a) - share(b)
    opponent = Unproved()
    intervals = [
        compare(
            a, b, SHORT, against=opponent, games=games, match=games // 10, seed=seed
        ).interval
        for seed in range(seeds)
    ]
    assert sum(low <= exact <= high for low, high in intervals) >= 0.9 * seeds


def test_what_was_assumed_of_a_bot_is_said():
    forgetful = adapt(lambda total: total >= 9 or None, "turn_total", true_means="hold")
    found = compare(Bot("Ada", forgetful), HoldAt(), SHORT, table_size=3, games=3)
    standings = tournament({"Ada": forgetful, "Bo": HoldAt()}, SHORT, games=20)
    for result in (found, standings):
        assert re.search("\n\nAda: .*None", str(result))
