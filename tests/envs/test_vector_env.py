import math
import re

import pytest
from helpers import FORCING, ROOT, needs, never_holds, python

from pigcore import (
    PIG,
    PIGLET,
    VARIANTS,
    Dice,
    GameOverError,
    HoldAt,
    IllegalMoveError,
    KeepPace,
    PolicyError,
    RandomPolicy,
    Rules,
    SetupError,
    State,
    Throw,
    TwiceInARow,
    load_policy,
)
from pigcore.analysis import Optimal, solve, strength
from pigcore.arena import tournament

gymnasium = needs("gymnasium", "rl")
needs("pigcore.envs", "rl")
np = needs("numpy", "rl")
AutoresetMode, SyncVectorEnv = (
    gymnasium.vector.AutoresetMode,
    gymnasium.vector.SyncVectorEnv,
)
EnvSpec = gymnasium.envs.registration.EnvSpec

EVERY_MODE = pytest.mark.parametrize("mode", AutoresetMode)
# With these dice nothing is left to chance, so two environments can be compared step by
# step.
ALWAYS_THREE = Dice([Throw([3], 3, weight=2**52), Throw([1], effect="bust")])


def make(games, **options):
    return gymnasium.make_vec("pigcore/Pig-v1", games, **options)


def holds_at_a_fifth(observations):
    """An agent for any table, which takes one observation or many."""
    scores, turn_total, needed = observations[..., :-5], *observations.T[-5:-3]
    return (needed == 0) | ((turn_total >= 0.2) & (scores.max(axis=-1) < 1))


def decode(observation, rules):
    """The position that an observation shows, without the points that are needed."""
    *scores, total, _ = (observation[:-3] * rules.target).round().astype(int)
    current, first = (observation[-2:] * (len(scores) - 1)).round().astype(int)
    forced = bool(observation[-3])
    return State(
        scores,
        current=current,
        turn_total=total,
        first=first,
        forced=forced,
        rules=rules,
    )


def mean_reward(env, agent, episodes):
    """Count as many episodes in each row, as stopping at a step favours short ones."""
    (observations, _), ended, total = env.reset(seed=1), np.zeros(env.num_envs), 0
    while ended.min() < episodes:
        observations, rewards, terminated, truncated, _ = env.step(agent(observations))
        assert not truncated.any()
        assert not rewards[~terminated].any()
        total += rewards[ended < episodes].sum()
        ended += terminated
    return total / (env.num_envs * episodes)


def within_error(exact, games):
    return pytest.approx(exact, abs=3.5 * 0.5 / games**0.5)


def assert_same(ours, theirs):
    if isinstance(theirs, dict):
        assert ours.keys() == theirs.keys()
        ours, theirs = [ours[key] for key in theirs], [*theirs.values()]
    if isinstance(theirs, np.ndarray) and theirs.dtype != object:
        np.testing.assert_array_equal(ours, theirs, strict=True)
    elif theirs is None:
        assert ours is None
    else:
        for one, other in zip(ours, theirs, strict=True):
            assert_same(one, other)


@pytest.mark.parametrize(
    "rules",
    [
        *(
            pytest.param(rules, id=name, marks=pytest.mark.slow)
            for name, rules in VARIANTS.items()
        ),
        PIG.replace(target=4, ending="first-to-target"),
        PIG.replace(target=8, ending="one-more-turn", ties="play-on"),
        pytest.param(FORCING.replace(target=15), marks=pytest.mark.slow),
    ],
)
def test_the_mean_reward_against_perfect_play_is_the_exact_strength(rules):
    env = make(10_000, opponents=[Optimal()], rules=rules)
    assert not isinstance(env, SyncVectorEnv)
    exact = strength(HoldAt(math.ceil(rules.target / 5)), rules)
    assert mean_reward(env, holds_at_a_fifth, 3) == within_error(exact, 30_000)


@pytest.mark.parametrize(
    "opponent", [HoldAt(7), KeepPace(), solve(PIG.replace(target=20))]
)
@pytest.mark.parametrize("mode", ["NextStep", "SameStep"])
def test_the_mean_reward_is_right_against_each_kind_of_opponent(opponent, mode):
    rules = PIG.replace(target=20)
    env = make(10_000, opponents=[opponent], rules=rules, autoreset_mode=mode)
    assert not isinstance(env, SyncVectorEnv)
    exact = strength(HoldAt(4), rules, against=opponent)
    assert mean_reward(env, holds_at_a_fifth, 2) == within_error(exact, 20_000)


@pytest.mark.slow
def test_at_a_larger_table_the_mean_reward_is_the_share_in_a_tournament():
    rules, opponents = PIG.replace(target=20), [HoldAt(12), HoldAt(12)]
    entrants = {"learner": HoldAt(4), "a": opponents[0], "b": opponents[1]}
    played = tournament(entrants, rules, table_size=3, games=30_000, seed=1)[
        "learner"
    ].share
    env = make(10_000, opponents=opponents, rules=rules)
    assert mean_reward(env, holds_at_a_fifth, 3) == within_error(played, 15_000)


@pytest.mark.parametrize(
    "rules", [*VARIANTS.values(), FORCING], ids=[*VARIANTS, "force"]
)
@pytest.mark.parametrize(
    "opponents", [[KeepPace()], [HoldAt(5), KeepPace(), HoldAt(30)]]
)
def test_an_observation_is_the_single_environments_for_the_same_position(
    rules, opponents
):
    rules = rules.replace(target=min(rules.target, 15))
    env = make(8, opponents=opponents, rules=rules)
    single = gymnasium.make("pigcore/Pig-v1", opponents=opponents, rules=rules)
    assert env.single_observation_space == single.observation_space
    env.reset(seed=1)
    compared = 0
    for step in range(60):
        observations, _, terminated, _, info = env.step(np.arange(8) % (step + 1) == 1)
        assert observations in env.observation_space
        is_readable = (
            observations.max(axis=1) < 2
        )  # More than twice the target shows as 2.
        for row in is_readable.nonzero()[0]:
            state = decode(observations[row], rules)
            assert state.is_over or not terminated[row]
            if not state.is_over:
                expected, single_info = single.reset(options={"state": state})
                assert_same(observations[row], expected)
                assert_same(info["action_mask"][row], single_info["action_mask"])
                compared += 1
    assert compared > 100


@EVERY_MODE
@pytest.mark.parametrize("max_steps", [None, 5])
@pytest.mark.parametrize(
    "start",
    [
        {"scores": (0, 0, 0)},
        {"scores": (3, 0, 6), "current": 1, "first": 1},
        {"scores": (3, 0, 6), "current": 2, "turn_total": 30},
    ],
)
def test_an_episode_and_its_end_are_as_in_gymnasiums_own_vector_env(
    mode, max_steps, start
):
    rules = Rules(target=12, dice=ALWAYS_THREE)
    options = {
        "opponents": [HoldAt(3), HoldAt(6)],
        "rules": rules,
        "max_episode_steps": max_steps,
    }
    ours = make(4, autoreset_mode=mode, **options)
    theirs = make(
        4, vectorization_mode="sync", vector_kwargs={"autoreset_mode": mode}, **options
    )
    assert ours.metadata["autoreset_mode"] is mode
    start = State(**start, rules=rules)
    assert_same(
        *(env.reset(seed=1, options={"state": start}) for env in (ours, theirs))
    )
    ends = 0
    for step in range(40):
        actions = (step + 1) % np.array([2, 3, 5, 6]) == 0
        mine, expected = (env.step(actions.astype(int)) for env in (ours, theirs))
        ended = expected[2] | expected[3]
        if (
            mode is AutoresetMode.SAME_STEP
        ):  # Who opens a new episode is left to chance.
            assert not mine[0][ended, 0].any()
            mine[0][ended] = expected[0][ended]
        assert_same(mine, expected)
        if ended.any():
            ends += ended.sum()
            mine, expected = (
                env.reset(options={"state": start, "reset_mask": ended})
                for env in (ours, theirs)
            )
            assert_same(mine[0], expected[0])
    assert ends >= 8


def test_the_step_after_an_end_only_starts_the_next_episode():
    env = make(1000)
    env.reset(seed=1, options={"state": State((90, 95), turn_total=10, first=1)})
    ended = np.arange(1000) % 2 == 1
    assert env.step(ended)[1][ended].all()
    observations, rewards, terminated, truncated, _ = env.step(np.zeros(1000, int))
    assert not (rewards + terminated + truncated)[ended].any()
    assert not observations[ended][:, [0, 2]].any()
    assert observations[ended, -1].mean() == pytest.approx(0.5, abs=0.08)


def test_a_seed_repeats_the_episodes_and_no_seed_goes_on():
    def run(env, seed):
        env.reset(seed=seed)
        return np.array(
            [env.step(np.arange(50) % 5 == step % 5)[0] for step in range(30)]
        )

    env, twin = make(50), make(50)
    first, second = run(env, 1), run(env, None)
    assert (first != second).any()
    assert (first != run(twin, 2)).any()
    assert (first == run(twin, np.int64(1))).all()
    assert (second == run(twin, None)).all()
    assert twin.np_random_seed == 1


def test_what_a_step_returns_is_the_callers_to_keep_or_to_change():
    env, twin = (
        make(50, rules=PIG.replace(target=5)),
        make(50, rules=PIG.replace(target=5)),
    )
    env.reset(seed=1), twin.reset(seed=1)
    for _ in range(20):
        *arrays, info = result = env.step(np.ones(50, int))
        assert_same(result, twin.step(np.ones(50, int)))
        for array in (*arrays, *info.values()):
            array.fill(1)


@pytest.mark.parametrize("mode", ["NextStep", "SameStep"])
def test_gymnasiums_vector_wrappers_work(mode):
    env = make(64, rules=PIG.replace(target=10), autoreset_mode=mode)
    env = gymnasium.wrappers.vector.RecordEpisodeStatistics(env, buffer_length=10_000)
    # Gymnasium 1.1 cannot stack these two wrappers, on any environment.
    twin = make(64, rules=PIG.replace(target=10), autoreset_mode=mode)
    twin = gymnasium.wrappers.vector.DictInfoToList(twin)
    observations, total = env.reset(seed=1)[0], 0
    twin.reset(seed=1)
    for _ in range(40):
        actions = holds_at_a_fifth(observations)
        observations, rewards, terminated, _, info = env.step(actions)
        total += rewards.sum()
        if terminated.any():
            assert_same(info["episode"]["r"], rewards)
        assert_same(
            [one["action_mask"] for one in twin.step(actions)[4]],
            [*info["action_mask"]],
        )
    assert sum(env.return_queue) == total > 0


EVERY_KIND = pytest.mark.parametrize(
    "kind",
    [{}, {"opponents": ["random"]}, {"vectorization_mode": "sync"}],
    ids=["arrays", "not-for-arrays", "sync"],
)


def make_in_mode(mode, **kind):
    how = {"autoreset_mode": mode}
    return make(
        2, **kind, **({"vector_kwargs": how} if "vectorization_mode" in kind else how)
    )


@EVERY_KIND
def test_each_vector_environment_reports_its_own_autoreset_mode(kind):
    made = {mode: make_in_mode(mode, **kind) for mode in AutoresetMode}
    assert [env.metadata["autoreset_mode"] for env in made.values()] == [*made]
    assert "autoreset_mode" not in gymnasium.make("pigcore/Pig-v1").metadata


@EVERY_KIND
def test_calling_action_masks_gives_the_masks_of_the_info(kind):
    env, seen = make(5, **kind), set()
    with pytest.raises(IllegalMoveError, match="reset"):
        env.call("action_masks")
    env.reset(seed=1)
    for _ in range(10):
        masks = env.step([0] * 5)[4]["action_mask"].astype(bool)
        assert type(env.call("action_masks")) is tuple
        assert_same(env.call("action_masks"), tuple(masks))
        assert_same(env.get_attr("action_masks"), tuple(masks))
        seen |= {*masks[:, 1]}
    assert seen == {False, True}


@EVERY_KIND
def test_a_vector_environment_that_was_made_from_data_is_made_again_from_its_json(kind):
    env = make_in_mode(
        "SameStep", **{"rules": {"target": 9}, "opponents": ["hold:3"], **kind}
    )
    twin = gymnasium.make_vec(EnvSpec.from_json(env.spec.to_json()))
    assert isinstance(twin, SyncVectorEnv) == bool(kind)
    assert_same(env.reset(seed=1), twin.reset(seed=1))
    steps = [(env.step([n % 2] * 2), twin.step([n % 2] * 2)) for n in range(30)]
    assert_same(*zip(*steps, strict=True))
    assert any("final_obs" in step[4] for step, _ in steps)


def test_a_built_in_opponent_from_a_file_runs_as_arrays(tmp_path):
    (tmp_path / "bot.py").write_text(
        "from pigcore import *\nbot = Bot('Ada', HoldAt(8))"
    )
    env, twin = (
        make(9, opponents=[load_policy(str(tmp_path / "bot.py"))]),
        make(9, opponents=["hold:8"]),
    )
    assert not isinstance(env, SyncVectorEnv)
    assert_same(env.reset(seed=1), twin.reset(seed=1))


class Timid(HoldAt):
    def __call__(self, state):
        return "hold"


@pytest.mark.parametrize(
    "options",
    [
        {"opponents": [RandomPolicy()]},
        {"opponents": [HoldAt(), never_holds]},
        {"opponents": [Timid()]},
        {"rules": PIG.replace(house_rules=[TwiceInARow(6)])},
        {"render_mode": "rgb_array"},
    ],
)
def test_what_arrays_cannot_play_runs_as_single_environments(options):
    env = make(3, autoreset_mode="SameStep", max_episode_steps=8, **options)
    single = gymnasium.make("pigcore/Pig-v1", **options)
    assert env.metadata["autoreset_mode"] is AutoresetMode.SAME_STEP
    assert_same(env.reset(seed=4)[0][1], single.reset(seed=5)[0])
    for step in range(7):
        assert_same(env.step([step % 2] * 3)[0][1], single.step(step % 2)[0])
    assert env.step([0] * 3)[3].all()


@pytest.mark.slow
def test_an_episode_is_truncated_at_the_single_environments_move():
    rules = Rules(target=9, dice=ALWAYS_THREE)
    env, single = make(1, rules=rules), gymnasium.make("pigcore/Pig-v1", rules=rules)
    start = {"state": State((0, 0), current=1, first=1, rules=rules)}
    env.reset(options=start), single.reset(options=start)
    steps = next(n for n in range(1, 200_000) if single.step(0)[3])
    # The count is private, but real steps are too slow in arrays of one game.
    env._moves += steps - 3
    assert [env.step([0])[3][0] for _ in range(4)] == [False, False, True, False]


@pytest.mark.slow
def test_an_opponents_turn_that_has_no_end_truncates_the_episode():
    endless = Dice(
        [Throw([0], 1, "force", 2**52), Throw([1], 1), Throw([2], effect="bust")]
    )
    start = State((0, 0), current=1, rules=Rules(dice=endless))
    env, single = (
        make(2, rules=start.rules),
        gymnasium.make("pigcore/Pig-v1", rules=start.rules),
    )
    (
        env.reset(seed=1, options={"state": start}),
        single.reset(seed=1, options={"state": start}),
    )
    assert [result[0] for result in env.step([0, 0])[1:4]] == [0, False, True]
    assert single.step(0)[1:4] == (0, False, True)


def started(**options):
    env = make(3, **options)
    env.reset(seed=1)
    return env


@pytest.mark.parametrize(
    ("use", "error", "says"),
    [
        (lambda: make(0), SetupError, "num_envs"),
        (lambda: make(3, opponents=[]), SetupError, "players"),
        (lambda: make(3, opponents=[HoldAt]), SetupError, "instance"),
        (lambda: make(3, opponents=[solve(PIGLET)]), SetupError, "same rules"),
        (
            lambda: make(3, opponents=[Optimal()] * 2, rules=PIGLET),
            SetupError,
            "two active",
        ),
        (
            lambda: make(3, autoreset_mode="never"),
            SetupError,
            "'never' is no .*Disabled",
        ),
        (
            lambda: make(3, autoreset_mode="SameStep", vectorization_mode="sync"),
            SetupError,
            "vector_kwargs=.*SameStep",
        ),
        (lambda: started().call("render"), AttributeError, "not 'render'.*sync"),
        (lambda: make(3, max_episode_steps=0), SetupError, "max_episode_steps"),
        (lambda: make(3).step([0, 0, 0]), IllegalMoveError, "reset"),
        (lambda: make(3).reset(seed=[1, 2, 3]), SetupError, "sync"),
        (
            lambda: make(3).reset(options={"state": State((0, 0, 0))}),
            SetupError,
            "2 scores",
        ),
        (
            lambda: make(2).reset(options={"reset_mask": [True, False]}),
            IllegalMoveError,
            "first",
        ),
        (
            lambda: started().reset(options={"reset_mask": [0, 2]}),
            SetupError,
            r"shape \(3,\)",
        ),
        (lambda: started().step([0, 1]), PolicyError, "3 actions"),
        (lambda: started().step([0, 1, 2]), PolicyError, "0 to roll"),
        (lambda: started().step([0, 1, -1]), PolicyError, "0 to roll"),
        (lambda: started().step([0.0, 1.0, 1.0]), PolicyError, "0 to roll"),
        (lambda: started().step(["roll"] * 3), PolicyError, "0 to roll"),
    ],
)
def test_bad_use_is_refused_with_the_reason(use, error, says):
    with pytest.raises(error, match=says):
        use()


def test_without_autoreset_an_ended_episode_must_be_reset():
    env = started(autoreset_mode="Disabled", max_episode_steps=1)
    env.step([0, 0, 0])
    with pytest.raises(GameOverError, match="reset_mask"):
        env.step([0, 0, 0])


@pytest.mark.slow
def test_the_numpy_example_improves_to_47_percent_against_perfect_play():
    result = python("examples/vector_learning.py", cwd=ROOT)
    assert (result.returncode, result.stderr) == (0, "")
    first, _, last = map(float, re.findall(r"([\d.]+)%", result.stdout))
    assert first < last
    assert 47 <= last <= 50
