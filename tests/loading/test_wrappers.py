"""Any wrapper, or pair of them, changes how a policy is called and nothing else."""

import copy
import pickle
import traceback
from concurrent.futures import ProcessPoolExecutor
from itertools import cycle, product
from multiprocessing import get_context

import pytest
import wrappable
from helpers import needs, slow_but
from wrappable import HOOKS, Coin, Contrary, Copycat, Renamed, careful, loaded

from pigcore import (
    PIG,
    Bot,
    HoldAt,
    PigGame,
    PolicyError,
    RandomPolicy,
    SetupError,
    State,
    adapt,
)
from pigcore._game.bot import view_of
from pigcore.analysis import Optimal, critique, strength
from pigcore.arena import tournament

SHORT, TINY = PIG.replace(target=40), PIG.replace(target=6)


# These are source code, as a file must be able to say them.
POLICIES = [
    "careful",
    "HoldAt(8)",
    "RandomPolicy(0.3)",
    "MixedPolicy(nerves)",
    "Impulsive(0.7)",
    "Copycat()",
    "Coin()",
]
WRAPPERS = {
    "adapt": lambda code: f"adapt({code})",
    "true_means": lambda code: f"adapt({code}, true_means='roll')",
    "file": lambda code: f"loaded({code!r})",
    "file with true_means": lambda code: f"loaded({code!r}, true_means='hold')",
    "Bot in a file": lambda code: "loaded({!r})".format(f"Bot('Ada', {code})"),
    "subclass in a file": lambda code: "loaded({!r})".format(f"Renamed('Ada', {code})"),
}
STACKS = [
    *(pytest.param([name], id=name) for name in WRAPPERS),
    *(
        pytest.param(pair, id=" in ".join(pair), marks=pytest.mark.slow)
        for pair in product(WRAPPERS, repeat=2)
    ),
]

pytestmark = pytest.mark.usefixtures("in_an_empty_folder")


def wrapped(code, stack=()):
    for name in stack:
        code = WRAPPERS[name](code)
    return eval(code, vars(wrappable))


def game_of(policy, seat=Bot):
    return PigGame([seat("Ada", policy), Bot("Bo", HoldAt(9))], SHORT, seed=1).play()


def standings_of(policy, **options):
    return {
        **tournament(
            {"Ada": policy, "Bo": HoldAt(9)}, SHORT, games=4, seed=1, **options
        )
    }


def strength_of(policy):
    try:
        return strength(policy, TINY)
    except PolicyError as error:
        return str(error)


def conduct_of(policy):
    return {
        "hooks": [hook for hook in HOOKS if hasattr(policy, hook)],
        "pickled": game_of(pickle.loads(pickle.dumps(policy))),
        "copied": game_of(copy.deepcopy(policy)),
        "in a game": game_of(policy),
        "under a subclass of Bot": game_of(policy, Renamed),
        "exactly": strength_of(policy),
    }


@pytest.fixture(scope="module")
def bare():
    return {code: conduct_of(wrapped(code)) for code in POLICIES}


def test_the_policies_differ_and_only_the_one_with_a_memory_is_not_exact(bare):
    assert len({conduct["in a game"] for conduct in bare.values()}) == len(POLICIES)
    assert [code for code in bare if isinstance(bare[code]["exactly"], str)] == [
        "Copycat()"
    ]
    for conduct in bare.values():
        assert (
            conduct["in a game"]
            == conduct["under a subclass of Bot"]
            == conduct["pickled"]
        )


@pytest.mark.parametrize("stack", STACKS)
def test_a_wrapper_keeps_the_answers_the_seed_the_hooks_exactness_and_pickling(
    stack, bare
):
    assert {code: conduct_of(wrapped(code, stack)) for code in POLICIES} == bare


@pytest.mark.slow
def test_a_wrapped_policy_plays_the_same_in_a_tournament_in_another_process():
    cases = zip(cycle(POLICIES), product(WRAPPERS, repeat=2))
    expected = {code: standings_of(wrapped(code)) for code in POLICIES}
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        for code, stack in cases:
            standings = standings_of(wrapped(code, stack), executor=pool)
            assert standings == expected[code], (code, stack)


@pytest.mark.parametrize("stack", STACKS)
def test_called_directly_a_wrapper_gives_the_policys_answers_and_its_chance(stack):
    states = [State((0, 0), turn_total=total) for total in (3, 6)]
    assert [*map(wrapped("careful", stack), states)] == ["roll", "hold"]
    assert [*map(wrapped("MixedPolicy(nerves)", stack).chance_to_hold, states)] == [
        0.25,
        0.5,
    ]


@pytest.mark.parametrize("name", slow_but("adapt", WRAPPERS))
def test_a_wrapped_policy_that_holds_by_chance_is_exact_in_a_tournament(name):
    wrapper, policy = (
        tournament(
            {"Ada": wrapped("MixedPolicy(nerves)", stack), "Bo": careful},
            TINY,
            exact=True,
        )
        for stack in ([name], [])
    )
    assert wrapper["Ada"].share == policy["Ada"].share


def test_wrappers_that_change_no_answer_add_no_call_to_a_question(monkeypatch):
    depths = set()

    def measuring(state):
        depths.add(len([*traceback.walk_stack(None)]))
        return careful(state)

    def measure(policy):
        depths.clear()
        return critique(policy, TINY, games=4, seed=1), {*depths}

    monkeypatch.setattr(wrappable, "careful", measuring)
    result, plain_depths = measure(measuring)
    policy = wrapped("careful", ["adapt", "Bot in a file"])
    assert plain_depths
    assert measure(policy) == (result, plain_depths)


def test_a_view_serves_as_its_policy():
    # Inside pigcore a view passes for a policy, but no public name hands one out.
    assert view_of(careful)(State((0, 0), turn_total=5)) == "hold"


@pytest.mark.parametrize("hook", ["reset", "observe", "neither"])
def test_an_environment_makes_a_game_with_events_only_for_a_hook(hook, monkeypatch):
    gymnasium = needs("gymnasium", "rl")
    games, calls, set_up = [], [], PigGame.__init__

    def counting(game, *arguments, **options):
        games.append(game)
        set_up(game, *arguments, **options)

    monkeypatch.setattr(PigGame, "__init__", counting)
    methods = {"__call__": lambda self, state: "hold", hook: lambda *_: calls.append(1)}
    opponent = adapt(type("Mine", (), methods)())
    env = gymnasium.make("pigcore.envs:pigcore/Pig-v1", opponents=[opponent])
    env.reset(seed=1)
    env.step(0)
    assert bool(games) == bool(calls) == (hook != "neither")


@pytest.mark.parametrize("name", ["adapt", "true_means", "file", "Bot in a file"])
def test_analysis_does_not_ask_perfect_play_inside_a_wrapper(name, monkeypatch):
    policy = wrapped("Optimal()", [name])
    monkeypatch.setattr(
        Optimal, "__call__", lambda self, state: pytest.fail("it was asked")
    )
    assert strength(policy, TINY) == pytest.approx(0.5)


def test_one_memory_serves_one_seat_however_it_is_wrapped():
    policy = Copycat()
    with pytest.raises(SetupError, match="Ada and Bo share"):
        PigGame([Bot("Ada", adapt(policy, true_means="roll")), Renamed("Bo", policy)])


def test_a_function_of_numbers_keeps_its_hooks_and_its_chance():
    class ByNumbers(Coin):
        def __call__(self, turn_total):
            return self.rng.random() < 0.6

    policy = adapt(ByNumbers(), "turn_total", true_means="hold")
    assert (game_of(policy), strength_of(policy)) == (
        game_of(Coin()),
        strength_of(Coin()),
    )


def test_true_means_reaches_the_policy_of_a_bot_in_a_file():
    policy = loaded(
        "Bot('Ada', lambda state: state.turn_total >= 5)", true_means="hold"
    )
    assert game_of(policy) == game_of(careful)


@pytest.mark.parametrize("code", ["waits", "Bot('Ada', waits)", "Person(waits)"])
def test_an_answer_that_must_be_awaited_never_counts_as_true(code):
    with pytest.raises(SetupError, match="without async"):
        loaded(code, true_means="roll")(State((0, 0)))


def test_a_bot_that_decides_in_its_own_way_is_not_taken_for_its_policy():
    policy = loaded("Contrary('Ada', RandomPolicy(0.7))")
    assert not hasattr(policy, "chance_to_hold")
    assert game_of(policy) == game_of(RandomPolicy(0.7), Contrary)
    assert strength_of(loaded("Contrary('Ada', RandomPolicy(0))")) == strength_of(
        RandomPolicy(1)
    )


@pytest.mark.parametrize("code", ["careful", "Copycat()", "Coin()"])
def test_a_player_in_a_file_keeps_all_that_it_has(code, bare):
    assert conduct_of(loaded(f"Person({code})")) == bare[code]
