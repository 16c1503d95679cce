import csv
import io
import math
import re
import threading
from collections import Counter
from random import Random

import attrs
import entrants
import pytest
from helpers import examples, needs, never_holds, quirky, small_rules
from hypothesis import example, given
from hypothesis import strategies as st

from pigcore import (
    PIG,
    PIGLET,
    VARIANTS,
    Bot,
    Consolation,
    Dice,
    GameEnded,
    HoldAt,
    KeepPace,
    MinimumHold,
    MixedPolicy,
    PigGame,
    PolicyError,
    RandomPolicy,
    Rules,
    SetupError,
    State,
    Throw,
    TwiceInARow,
)
from pigcore.analysis import evaluate
from pigcore.arena import tournament

SHORT = PIG.replace(target=20)
LOCK = threading.Lock()
PAIR = {"a": HoldAt(8), "b": HoldAt(20)}
PRESETS = st.builds(
    lambda rules, ending, target: rules.replace(ending=ending, target=target),
    st.sampled_from([rules for rules in VARIANTS.values() if rules is not PIGLET]),
    st.sampled_from(["finish-round", "first-to-target", "one-more-turn"]),
    st.integers(1, 120),
)
MOSTLY_FAILS = Dice([Throw([0], 0, "bust", 2), Throw([1], 0, "wipe", 2), Throw([2], 1)])


def seeds_of_two_games(seed):
    """Return the seeds of a tournament's first games, as its errors tell them."""
    field = dict.fromkeys("ab", Faulty("reset"))
    with pytest.raises(PolicyError) as caught:
        tournament(field, games=2, seed=seed)
    first = int(re.search(r"seed=(\d+)", str(caught.value))[1])
    return first, first + 1


HOUSE_RULES = [[], [], [TwiceInARow(6)], [MinimumHold(7), Consolation(1)]]


@examples(300)
@example(Rules(target=6, dice=MOSTLY_FAILS), HoldAt(6), 0)
@given(
    small_rules()
    | PRESETS
    | st.builds(
        Rules, target=st.integers(10, 40), house_rules=st.sampled_from(HOUSE_RULES)
    )
    | st.builds(Rules, rounds=st.integers(1, 4)),
    st.sampled_from([HoldAt(1), HoldAt(6), KeepPace(), quirky]),
    st.integers(0, 2**60),
)
def test_the_arena_plays_the_games_that_state_does(rules, rival, seed):
    asked = []

    def own(state):
        asked.append((type(state), attrs.asdict(state, recurse=False)))
        return quirky(state)

    row = tournament({"own": own, "rival": rival}, rules, games=2, seed=seed)["own"]
    in_the_arena, asked = asked, []
    shares = []
    for seat, game_seed in enumerate(seeds_of_two_games(seed)):
        state, rng, turns = State((0, 0), rules=rules), Random(game_seed), 0
        while not state.is_over and turns < 10_000:  # There a game is given up.
            policy = own if state.current == seat else rival
            holds = state.can_hold and policy(state) == "hold"
            state = state.hold() if holds else state.roll(rules.dice.draw(rng))
            turns += not state.turn_total
        shares.append(state.shares[seat] if state.is_over else 0)
    assert row.by_seat == tuple(shares)
    # After many idle turns, the arena also asks whether the game will ever end.
    remaining = iter(in_the_arena)
    assert row.stalled or all(position in remaining for position in asked)


@pytest.mark.parametrize("size", [3, 6])
@given(small_rules() | PRESETS, st.integers(0, 2**60))
def test_a_larger_table_plays_the_games_of_a_pig_game(size, rules, seed):
    policies = [HoldAt(1), HoldAt(6), KeepPace(), quirky, HoldAt(3), quirky][:size]
    field = {str(number): policy for number, policy in enumerate(policies)}

    class Observing:
        """With this at the table, the arena plays through a `PigGame`."""

        def observe(self, event): ...

        def __call__(self, state):
            return HoldAt(1)(state)

    def shares(field):
        rows = tournament(field, rules, games=1, table_size=size, seed=seed)
        return {name: row.by_seat for name, row in rows.items()}

    assert shares(field) == shares(field | {"0": Observing()})


@pytest.mark.parametrize(
    ("entrants", "size", "games", "match"),
    [
        (2, 2, 7, 100),
        (5, 2, 50, 6),
        (5, 3, 40, 2),
        (7, 4, 9, 100),
        (35, 2, 68, 10),
        (37, 3, 10, 100),
        (66, 2, 8, 4),
    ],
)
def test_all_play_equally_often_from_each_seat_and_no_copy_plays_over_a_match(
    entrants, size, games, match
):
    seats, dice = Counter(), Counter()

    class Counting:
        def __init__(self, name):
            self.name, self.games = name, 0

        def reset(self, rng, seat):
            self.games += 1
            assert self.games <= match
            seats[self.name, seat] += 1
            dice[rng.random()] += 1

        def __call__(self, state):
            return "hold"

    field = {str(number): Counting(number) for number in range(entrants)}
    rules = PIG.replace(target=1)
    standings = tournament(field, rules, games=games, table_size=size, match=match)
    (played,) = {row.games for row in standings.values()}
    assert (len(seats), set(seats.values())) == (entrants * size, {played // size})
    assert set(dice.values()) == {1}  # So each game has a seed of its own.
    to_meet_all = math.comb(entrants - 1, size - 1) * size
    assert games <= played < games + (to_meet_all if to_meet_all <= games else size**2)
    if to_meet_all <= games:
        assert not any(math.isnan(standings.head_to_head("0", n)) for n in [*field][1:])


def test_seats_rotate_evenly_and_neighbours_vary():
    lineups = []

    class Watcher:
        def observe(self, event):
            if isinstance(event, GameEnded):
                lineups.append(tuple(seats))

        def reset(self, rng, seat):
            seats[seat] = self.name

        def __call__(self, state):
            return "hold"

    seats, watchers = [None] * 3, {name: Watcher() for name in "abc"}
    for name, watcher in watchers.items():
        watcher.name = name
    standings = tournament(
        watchers, PIGLET.replace(target=1), games=100, table_size=3, seed=1
    )
    assert standings["a"].games == 102
    assert set(
        Counter(place for lineup in lineups for place in enumerate(lineup)).values()
    ) == {102}
    assert len(set(lineups)) == 6


def test_shared_wins_are_split_so_that_shares_add_up():
    rules = PIGLET.replace(target=1, ending="finish-round")
    standings = tournament(
        dict.fromkeys("abc", lambda s: "hold"), rules, games=300, table_size=3, seed=1
    )
    assert sum(row.share for row in standings.values()) == pytest.approx(1)


@pytest.mark.slow
@pytest.mark.parametrize("field", [PAIR, PAIR | {"weak": HoldAt(1), "wild": HoldAt(3)}])
def test_intervals_cover_the_exact_share_about_95_times_in_100(field):
    exact = tournament(field, SHORT, exact=True)["a"].share
    intervals = [
        tournament(field, SHORT, games=240, seed=seed)["a"].interval
        for seed in range(400)
    ]
    assert 0.92 <= sum(low <= exact <= high for low, high in intervals) / 400 <= 0.98


def test_an_entrant_scores_one_half_against_its_own_copy():
    twins = dict.fromkeys("ab", HoldAt(20))
    row = tournament(twins, games=20_000, seed=1)["a"]
    assert row.interval[0] < 0.5 < row.interval[1]
    assert row.by_seat == pytest.approx((0.4321, 0.5679), abs=0.015)
    assert tournament(twins, SHORT, exact=True)["a"].share == pytest.approx(
        0.5, abs=1e-12
    )


def test_exact_standings_are_evaluates():
    field = PAIR | {"c": KeepPace()}
    standings = tournament(field, SHORT, exact=True)
    first = [evaluate(field["a"], field[rival], SHORT)[0] for rival in "bc"]
    second = [evaluate(field[rival], field["a"], SHORT)[1] for rival in "bc"]
    row = standings["a"]
    assert row.by_seat == pytest.approx((sum(first) / 2, sum(second) / 2))
    assert standings.head_to_head("a", "b") == pytest.approx((first[0] + second[0]) / 2)
    assert (row.interval, row.games, standings.seed) == (
        (row.share, row.share),
        0,
        None,
    )
    assert "interval" not in str(standings)


@pytest.mark.parametrize(
    "policy", [entrants.Learner(), entrants.flaky, entrants.exits, lambda state: True]
)
def test_exact_standings_name_an_entrant_that_is_unfit(policy):
    with pytest.raises(PolicyError, match=r"^'odd' "):
        tournament({"a": HoldAt(), "odd": policy}, SHORT, exact=True)


def test_a_drawn_seed_repeats_the_tournament_and_progress_reaches_its_total():
    calls = []
    standings = tournament(
        PAIR, SHORT, games=500, progress=lambda *call: calls.append(call)
    )
    assert standings == tournament(PAIR, SHORT, games=500, seed=standings.seed)
    assert (calls[-1], calls) == ((500, 500), sorted(set(calls)))


def test_standings_read_as_a_mapping_a_table_html_and_rows():
    standings = tournament({"<b>&": HoldAt(1), "小猪": HoldAt(20)}, games=200, seed=1)
    assert standings.ranking == tuple(standings) == ("小猪", "<b>&")
    assert standings.head_to_head("小猪", "<b>&") == standings["小猪"].share
    assert math.isnan(standings.head_to_head("小猪", "小猪"))
    with pytest.raises(KeyError, match="did not enter"):
        standings.head_to_head("小猪", "nobody")
    assert [
        len(line) + line.count("小") * 2 for line in str(standings).splitlines()
    ] == [len(str(standings).splitlines()[0])] * 3
    assert "<td>&lt;b&gt;&amp;</td>" in standings._repr_html_()
    rows = standings.to_rows()
    text = io.StringIO()
    csv.DictWriter(text, rows[0]).writerows(rows)
    assert text.getvalue().startswith("1,小猪,0.")


def test_rows_feed_pandas():
    frame = needs("pandas", "dev").DataFrame(
        tournament(PAIR, SHORT, games=20, seed=1).to_rows()
    )
    assert frame["share"].sum() == pytest.approx(1)


def test_attributes_leak_neither_to_the_caller_nor_to_another_entrant():
    shared = entrants.Learner()
    together = tournament({"a": shared, "b": shared}, SHORT, games=200, seed=1)
    apart = tournament(
        {"a": entrants.Learner(), "b": entrants.Learner()}, SHORT, games=200, seed=1
    )
    assert (together, vars(shared)) == (apart, {"losses": 0})


class Faulty:
    """Plays well, except for one kind of fault."""

    def __init__(self, fault):
        self.fault = fault

    def reset(self, rng, seat):
        self.fail_if(self.fault == "reset")

    def observe(self, event):
        self.fail_if(self.fault == "observe")
        self.fail_if(self.fault == "observe the end" and isinstance(event, GameEnded))

    def fail_if(self, is_time):
        if is_time:
            raise LookupError(self.fault)

    def __call__(self, state):
        return None if self.fault == "answer" else HoldAt()(state)


FAULTY = [
    *map(Faulty, ["reset", "observe", "observe the end", "answer"]),
    entrants.exits,
    lambda s: True,
]


def test_a_function_of_several_arguments_is_shown_adapt_or_forfeits():
    field = PAIR | {"c": lambda total, mine, theirs: True}
    with pytest.raises(PolicyError, match=r"^'c' .*adapt\("):
        tournament(field)
    assert tournament(field, games=20, on_error="forfeit")["c"].forfeits == 20


def test_an_error_is_told_with_its_type_its_message_its_notes_and_its_line():
    def noted(state):
        error = LookupError("no\nsuch \x1b[2J")
        error.__notes__ = ["See the table."]
        raise error

    says = (
        r"LookupError: no such \\x1b\[2J See the table. "
        r"\(.*test_tournament.py, line \d+\)"
    )
    with pytest.raises(PolicyError, match=says):
        tournament(PAIR | {"c": noted})


def test_mixed_policies_repeat_by_seed_and_agree_with_their_exact_shares():
    field = {"mixed": MixedPolicy(entrants.rising), "pace": KeepPace()}
    rules = SHORT.replace(ending="first-to-target")
    row = tournament(field, rules, games=2000, seed=1)["mixed"]
    assert row == tournament(field, rules, games=2000, seed=1)["mixed"]
    exact = tournament(field, rules, exact=True)["mixed"].share
    assert row.share == pytest.approx(exact, abs=0.035)  # Three standard errors.


@pytest.mark.parametrize("policy", [*FAULTY, entrants.flaky])
def test_the_first_fault_stops_the_tournament_and_its_message_replays_it(policy):
    field = {"it's odd": policy, "b": RandomPolicy(0.2), "c": HoldAt()}
    with pytest.raises(
        PolicyError, match=r"^\"it's odd\" failed while .* at State\("
    ) as caught:
        tournament(field, table_size=3, seed=1)
    state, replay = re.search(
        r" at (State.*?\)): .* To replay it: (.*)", str(caught.value)
    ).groups()
    names = {"PigGame": PigGame, "Bot": Bot, "entrants": field, "rules": PIG}
    with pytest.raises(type(caught.value.__cause__)):
        exec(f"game = {replay.removesuffix('.play()')}; game.play()", names)
    assert "game" not in names or repr(names["game"].state) == state


@pytest.mark.parametrize("size", [2, 3])
@pytest.mark.parametrize("policy", FAULTY)
def test_a_forfeit_loses_that_game_and_the_others_play_on(policy, size):
    field = {"odd": policy, "b": HoldAt(), "c": KeepPace()}
    standings = tournament(field, games=60, table_size=size, seed=1, on_error="forfeit")
    odd = standings["odd"]
    assert (odd.share, odd.forfeits, standings["b"].forfeits) == (0, 60, 0)
    assert sum(row.share for row in standings.values()) == pytest.approx(3 / size)
    with pytest.raises(PolicyError) as caught:
        tournament(field, games=60, table_size=size, seed=1)
    assert (odd.first_error, standings["b"].first_error) == (str(caught.value), None)
    assert "forfeits" in str(standings)
    walkovers = 30 if size == 2 else 0
    assert [standings[name].walkovers for name in field] == [0, walkovers, walkovers]


def test_if_all_forfeit_nobody_wins():
    field = dict.fromkeys("ab", Faulty("reset"))
    for row in tournament(field, games=4, on_error="forfeit").values():
        assert (row.share, row.forfeits, row.stalled) == (0, 4, 0)


class Watching:
    def observe(self, event): ...

    def __call__(self, state):
        return "roll"


@pytest.mark.parametrize(
    "policy", [never_holds, pytest.param(Watching(), marks=pytest.mark.slow)]
)
def test_nobody_wins_a_game_that_reaches_the_turn_limit(policy):
    for row in tournament(dict.fromkeys("ab", policy), PIGLET, games=2).values():
        assert (row.share, row.stalled) == (0, 2)


def test_a_high_target_is_not_taken_for_a_stall():
    assert tournament(PAIR, PIG.replace(target=100_000), games=2)["a"].stalled == 0


@pytest.mark.parametrize("options", [{}, {"on_error": "forfeit"}, {"exact": True}])
def test_ctrl_c_says_who_was_deciding(options):
    def hangs(state):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt, match="'sleepy' was deciding at State"):
        tournament({"a": HoldAt(), "sleepy": hangs}, **options)


@pytest.mark.parametrize(
    ("field", "options", "says"),
    [
        ([HoldAt(), HoldAt()], {}, "dict"),
        ({"a": HoldAt()}, {}, "2 entrants"),
        (PAIR | {"c": HoldAt}, {}, "'c' cannot enter"),
        (PAIR | {"\n": HoldAt()}, {}, "control"),
        (PAIR | {"c": Faulty(threading.Lock())}, {}, "'c' cannot be copied"),
        (PAIR, {"rules": PIG.replace(max_players=1)}, "a game with one seat"),
        (PAIR, {"games": 0}, "games"),
        (PAIR, {"table_size": 7}, "table_size"),
        (PAIR, {"on_error": "ignore"}, "ignore"),
        (PAIR, {"executor": 4}, "get_executor"),
        (PAIR, {"exact": "no"}, "exact must be a bool"),
        (PAIR, {"progress": True}, "progress"),
        (PAIR, {"seed": 1.5}, "seed"),
        *[
            (PAIR, {"time_limit": bad}, "time_limit")
            for bad in (0, -1, math.nan, True, "5", 10**400)
        ],
        (
            PAIR | {"c": lambda state, lock=LOCK: "hold"},
            {"time_limit": 5},
            "'c' cannot be pickled",
        ),
        (PAIR | {"c": HoldAt()}, {"exact": True, "table_size": 3}, "tables of 2"),
    ],
)
def test_a_bad_request_is_refused_with_the_reason(field, options, says):
    with pytest.raises(SetupError, match=says):
        tournament(field, **options)
