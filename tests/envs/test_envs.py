import copy
import json
import pickle
from functools import partial

import pytest
from helpers import FORCING, exact_share, needs, never_holds, pigcore, throw
from hypothesis import assume, given
from hypothesis import strategies as st

from pigcore import (
    PIG,
    PIGLET,
    VARIANTS,
    Bot,
    GameOverError,
    HoldAt,
    KeepPace,
    PigGame,
    PolicyError,
    RandomPolicy,
    SetupError,
    State,
    TwiceInARow,
    adapt,
    load_policy,
)
from pigcore.analysis import LEVELS, Expert, Optimal, evaluate
from pigcore.arena import tournament
from pigcore.testing import check_policy, strategies

gymnasium = needs("gymnasium", "rl")
envs = needs("pigcore.envs", "rl")
pettingzoo_test = needs("pettingzoo.test", "rl")
check_env = needs("gymnasium.utils.env_checker", "rl").check_env
np = needs("numpy", "rl")
wrappers = needs("gymnasium.wrappers", "rl")
pettingzoo = needs("pettingzoo", "rl")
state_test = needs("pettingzoo.test.state_test", "rl")

TWO_SIXES = PIG.replace(house_rules=[TwiceInARow(6)])
GAMES = {**VARIANTS, "force": FORCING, "two-sixes": TWO_SIXES}
EVERY_GAME = pytest.mark.parametrize("rules", GAMES.values(), ids=GAMES)

learner = partial(gymnasium.make, "pigcore/Pig-v1")
table = envs.pig_v1.env


def observed(state, seat=None):
    env = envs.pig_v1.env(state.rules, len(state.scores))
    env.reset(options={"state": state})
    return env.observe(f"player_{state.current if seat is None else seat}")


def decode(observation, rules):
    """The position for two, from the observer's seat, built from the observation."""
    *scores, total, _ = [
        round(part * rules.target) for part in observation[:4].tolist()
    ]
    _, current, first = map(int, observation[4:])
    return State(scores, turn_total=total, current=current, first=first, rules=rules)


def act(policy, observation, rules):
    return np.int64(policy(decode(observation, rules)) == "hold")


@pytest.mark.parametrize("players", [2, 5])
@EVERY_GAME
def test_pettingzoos_own_tests_pass(rules, players):
    pettingzoo_test.api_test(table(rules, players), num_cycles=100)
    pettingzoo_test.seed_test(lambda: table(rules, players), num_cycles=50)
    pettingzoo_test.render_test(partial(table, rules, players))
    state_test.test_state_space(table(rules, players))
    state_test.test_state(table(rules, players), num_cycles=50)


@EVERY_GAME
def test_gymnasiums_own_check_passes(rules):
    check_env(learner(opponents=[HoldAt(), RandomPolicy()], rules=rules).unwrapped)


@pytest.mark.skipif(
    not hasattr(pettingzoo, "make"), reason="this PettingZoo has no registry"
)
def test_pettingzoo_makes_them_by_name():
    env = pettingzoo.make("aec", "pigcore/Pig-v1", players=3)
    assert (env.metadata["name"], len(env.possible_agents)) == ("pig_v1", 3)


def test_an_observation_is_laid_out_as_the_manual_says():
    state = State((30, 41, 250), current=1, turn_total=9, first=0, forced=True)
    assert observed(state).dtype == np.float32
    assert observed(state).tolist() == pytest.approx([0.41, 2, 0.3, 0.09, 2, 1, 0, 1])
    assert observed(state, 0).tolist() == pytest.approx(
        [0.3, 0.41, 2, 0.09, 2, 1, 0.5, 0]
    )
    state = throw(State((0, 0), rules=TWO_SIXES), 2, 5)
    assert observed(state).tolist() == pytest.approx(
        [0, 0, 0.07, 0.93, 0, 0, 0, 0, 0, 0, 0, 1, 0]
    )
    assert observed(state.hold())[7:].tolist() == [0] * 6


@given(strategies.states(strategies.rules() | st.just(TWO_SIXES)), st.integers(0, 5))
def test_an_observation_holds_all_that_decides_the_future_up_to_twice_the_target(
    state, seat
):
    rules, players = state.rules, len(state.scores)
    assume(not state.resigned and not state.is_over)
    assume(max(*state.scores, state.turn_total) <= 2 * rules.target)
    seat %= players
    points, (forced, *seats), last = np.split(
        observed(state, seat), [players + 2, players + 5]
    )
    *scores, total, _ = (points * rules.target).round().astype(int).tolist()
    current, first = [
        (round(after * (players - 1)) + seat) % players for after in seats
    ]
    assert state == State(
        np.roll(scores, seat),
        current=current,
        turn_total=total,
        first=first,
        forced=bool(forced),
        rules=rules,
        last_throw=rules.dice.throws[last.argmax()] if last.any() else None,
    )


@EVERY_GAME
def test_an_episode_is_the_same_whether_or_not_it_is_rendered(rules):
    def episodes(mode):
        opponents = [RandomPolicy(0.3), RandomPolicy(0.3), KeepPace()]
        env = learner(opponents=opponents, rules=rules, render_mode=mode)
        seen = [
            env.reset(
                seed=1, options={"state": State((5, 0, 0, 0), current=2, rules=rules)}
            )
        ]
        for step in range(300):
            seen.append(env.step(step % 4 == 3))
            seen += [env.reset()] * seen[-1][2]
        return seen

    np.testing.assert_equal(episodes(None), episodes("ansi"))


def test_a_picture_is_the_same_whether_or_not_an_opponent_listens():
    def pictures(opponent):
        env = learner(opponents=[opponent], render_mode="rgb_array")
        env.reset(seed=1)
        return [env.render() for step in range(12) if env.step(step % 3 == 2)]

    listener = partial(HoldAt(20))
    listener.observe = lambda event: None
    quiet = pictures(HoldAt(20))
    assert len({picture.tobytes() for picture in quiet}) > 5
    np.testing.assert_equal(quiet, pictures(listener))


def episode(env, seed=1):
    seen = [env.reset(seed=seed), env.step(0)]
    while not seen[-1][2]:
        seen.append(env.step(len(seen) % 3 == 0))
    return seen


def test_an_environment_that_was_made_from_data_is_made_again_from_its_json():
    env = learner(rules={"target": 20}, opponents=["hold:25", "random:0.3"])
    twin = gymnasium.make(
        gymnasium.envs.registration.EnvSpec.from_json(env.spec.to_json())
    )
    same = learner(
        rules=PIG.replace(target=20), opponents=[HoldAt(25), RandomPolicy(0.3)]
    )
    np.testing.assert_equal(episode(env), episode(same))
    np.testing.assert_equal(episode(twin), episode(same))


def test_pettingzoo_takes_rules_as_data_too():
    env = table({"variant": "piglet", "target": 3})
    env.reset(
        options={
            "state": State(
                (0, 0), turn_total=3, first=1, rules=PIGLET.replace(target=3)
            )
        }
    )
    env.step(1)
    assert env.rewards == {"player_0": 1, "player_1": 0}


WORDS = {
    **LEVELS,
    "expert": Expert(),
    "optimal": Optimal(),
    "PACE": KeepPace(),
    "hold": HoldAt(20),
    " Hold: 7 ": HoldAt(7),
    "random": RandomPolicy(0.5),
    "random:.25": RandomPolicy(0.25),
}


@pytest.mark.parametrize(("word", "policy"), WORDS.items(), ids=WORDS)
def test_an_opponent_may_be_a_word_for_a_built_in_bot(word, policy):
    env, same = (
        learner(opponents=[one], rules={"target": 35}) for one in (word, policy)
    )
    for seed in range(8):
        np.testing.assert_equal(episode(env, seed), episode(same, seed))


def test_every_word_that_the_command_offers_for_a_built_in_bot_is_an_opponent():
    offered = pigcore("grade", "nobody").stderr.partition("choose from ")[2]
    words = (
        offered.partition(", FILE")[0]
        .replace(":N", ":9")
        .replace("CHANCE", "0.1")
        .split(", ")
    )
    assert len(words) >= 8
    for word in words:
        assert learner(opponents=[word]).spec.kwargs == {"opponents": [word]}


@pytest.mark.parametrize(
    "word",
    ["bot.py", "bot.py:bot", "bot:bot", "", "hold:", "hold:0", "random:2", "pace:3"],
)
def test_any_other_text_is_refused_and_runs_no_file(word, tmp_path, monkeypatch):
    (tmp_path / "bot.py").write_text(
        "open('ran', 'w').close()\nbot = lambda state: 'hold'"
    )
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    for make in (gymnasium.make, gymnasium.make_vec):
        with pytest.raises(
            SetupError, match=f"no built-in bot '{word}': choose from .*easy"
        ):
            make("pigcore/Pig-v1", opponents=[word])
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize("mode", [None, "ansi"])
def test_a_wrapped_opponent_plays_as_it_does_bare(mode, tmp_path):
    (tmp_path / "bot.py").write_text(
        "from pigcore import *\nbot = Bot('Ada', RandomPolicy(0.3))"
    )
    bare = episode(learner(opponents=[RandomPolicy(0.3)]))
    for wrapped in (adapt(RandomPolicy(0.3)), load_policy(str(tmp_path / "bot.py"))):
        env = learner(opponents=[wrapped], render_mode=mode)
        np.testing.assert_equal(episode(env), bare)
        np.testing.assert_equal(episode(pickle.loads(pickle.dumps(env))), bare)


def test_an_opponent_with_a_memory_has_one_for_each_seat(tmp_path):
    (tmp_path / "bot.py").write_text(
        "class Careful:\n"
        "    def reset(self, rng, seat): self.seat = seat\n"
        "    def __call__(self, state):\n"
        "        return 'hold' if state.current == self.seat else None\n"
        "bot = Careful()"
    )
    env = learner(
        opponents=[load_policy(str(tmp_path / "bot.py"))] * 2,
        rules={"target": 20},
    )
    same = learner(opponents=["hold:1"] * 2, rules={"target": 20})
    np.testing.assert_equal(episode(env)[:4], episode(same)[:4])


def test_pettingzoos_wrapper_ends_a_game_at_an_illegal_hold_and_at_no_legal_move():
    env = pettingzoo.utils.TerminateIllegalWrapper(table(), illegal_reward=-1)
    env.reset(options={"state": State((0, 0), turn_total=5)})
    env.step(1)
    assert not any(env.terminations.values())
    env.step(1)
    rewards = {}
    for agent in env.agent_iter():
        _, rewards[agent], terminated, _, _ = env.last()
        assert terminated
        env.step(None)
    assert rewards == {"player_0": 0, "player_1": -1}


@pytest.mark.parametrize(
    "clone", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))]
)
def test_a_copy_of_an_environment_plays_on_alike_and_apart(clone):
    env = learner(opponents=[RandomPolicy(0.2)])
    env.reset(seed=1)
    twin = clone(env)
    np.testing.assert_equal(
        *([one.step(n % 2) for n in range(20)] for one in (env, twin))
    )


def test_an_opponent_that_observes_gets_the_events():
    def opponent(state):
        return "hold"

    events = []
    opponent.observe = events.append
    env = learner(opponents=[opponent])
    env.reset(options={"state": State((0, 0), turn_total=7)})
    env.step(1)
    assert "learner banks 7 and has 7." in map(str, events)


def stored_spec(name, entry_point):
    """What `spec.to_json()` gave in 0.3.0."""
    # The entry point is a private name, but users' files hold it.
    spec = {
        "id": name,
        "entry_point": f"pigcore.envs._learner:{entry_point}",
        "kwargs": {"rules": {"target": 20}},
        "additional_wrappers": [],
    }
    return gymnasium.envs.registration.EnvSpec.from_json(json.dumps(spec))


def test_a_stored_spec_of_v1_still_works():
    env = gymnasium.make(stored_spec("pigcore/Pig-v1", "PigEnvV1"))
    np.testing.assert_equal(episode(env), episode(learner(rules={"target": 20})))


@pytest.mark.filterwarnings("ignore:.*out of date")
def test_v0_fails_and_never_runs_as_v1():
    with pytest.raises(AttributeError, match="PigEnv"):
        gymnasium.make(stored_spec("pigcore/Pig-v0", "PigEnv"))
    with pytest.raises(gymnasium.error.DeprecatedEnv, match="Pig-v1"):
        gymnasium.make("pigcore/Pig-v0")


def test_the_standard_wrappers_tell_the_scores_apart():
    def seen(wrap):
        starts = [State((score, 0)) for score in (5, 25, 45, 65, 85)]
        return [wrap(learner()).reset(options={"state": start})[0] for start in starts]

    rescaled = seen(
        lambda env: wrappers.RescaleObservation(env, np.float32(-1), np.float32(1))
    )
    assert [row[0] for row in rescaled] == pytest.approx(
        [-0.95, -0.75, -0.55, -0.35, -0.15]
    )
    if hasattr(wrappers, "DiscretizeObservation"):  # Gymnasium 1.1 does not have it.
        assert len(set(seen(lambda env: wrappers.DiscretizeObservation(env, 10)))) == 5


def test_an_episode_starts_at_the_state_in_the_options():
    start, env = State((90, 95), turn_total=10, first=1), learner()
    observation, info = env.reset(seed=1, options={"state": start})
    assert (observation.tolist(), info["action_mask"].tolist()) == (
        observed(start).tolist(),
        [1, 1],
    )
    assert env.step(1)[1:3] == (1, True)
    assert env.reset()[0][0] == 0

    env.reset(options={"state": State((90, 95), current=1, turn_total=10)})
    assert env.step(0)[1:3] == (0, True)

    env = table()
    env.reset(options={"state": start})
    assert (env.agent_selection, env.state().tolist()) == (
        "player_0",
        observed(start).tolist(),
    )
    env.step(1)
    assert env.rewards == {"player_0": 1, "player_1": 0}


@pytest.mark.parametrize(
    ("start", "says"),
    [
        ((0, 0, 0), "must be a State"),
        (State((0, 0)), "3 scores"),
        (State((0, 0, 0), rules=PIGLET), "those rules"),
        (State((100, 0, 0)), "is over"),
        (State((0, 0, 0), resigned={1}), "resigned"),
    ],
)
def test_a_start_that_does_not_fit_is_refused(start, says):
    for env in (learner(opponents=[HoldAt()] * 2), table(players=3)):
        with pytest.raises(SetupError, match=says):
            env.reset(options={"state": start})


@pytest.mark.parametrize(
    "kind", [int, bool, np.int8, np.bool_, np.array, lambda n: np.array([n > 0])]
)
@pytest.mark.parametrize("action", [0, 1])
def test_an_action_may_be_any_kind_of_whole_number_or_bool(kind, action):
    start = {"state": State((0, 0), turn_total=10)}
    one, every = learner(), table()
    one.reset(options=start), every.reset(options=start)
    every.step(kind(action))
    assert (one.step(kind(action))[0][0] > 0, every.state()[0] > 0) == (action, action)


def test_action_masks_says_what_the_info_says():
    env = learner(rules=FORCING)
    masks = [(env.reset(seed=1)[1]["action_mask"], env.unwrapped.action_masks())]
    masks += [
        (env.step(0)[4]["action_mask"], env.unwrapped.action_masks()) for _ in range(15)
    ]
    assert {(*info, *method) for info, method in masks} == {(1, 0, 1, 0), (1, 1, 1, 1)}


def test_in_pig_v1_the_masks_are_in_the_infos():
    env = table()
    env.reset(options={"state": State((0, 0), current=1, turn_total=5)})
    assert [info["action_mask"].tolist() for info in env.infos.values()] == [
        [0, 0],
        [1, 1],
    ]
    env.step(1)
    assert [info["action_mask"].tolist() for info in env.infos.values()] == [
        [1, 0],
        [0, 0],
    ]


@pytest.mark.parametrize("make", [learner, table])
def test_only_the_human_mode_prints_and_it_shows_every_step(make, capsys):
    def play(mode):
        env = make(render_mode=mode)
        env.reset(seed=1)
        frames = [env.render()] if mode == "ansi" else []
        env.step(0)
        return [*frames, env.render()]

    first, second = play("ansi")
    assert play(None) == [None]
    assert capsys.readouterr().out == ""
    assert play("human") == [None]
    assert capsys.readouterr().out.splitlines() == [first, second, second]


def test_a_picture_has_a_bar_for_each_seat_in_proportion_to_the_target():
    env = table(players=3, render_mode="rgb_array")
    env.reset(options={"state": State((10, 50, 10**15), current=1, turn_total=20)})
    blue, orange = (0, 114, 178), (230, 159, 0)
    lengths = [
        [
            (env.render()[24 + 32 * seat] == colour).all(axis=1).sum()
            for colour in (blue, orange)
        ]
        for seat in range(3)
    ]
    assert lengths == [[30, 0], [150, 60], [406, 0]]


@pytest.mark.parametrize(
    "rules", [PIG, FORCING.replace(ending="one-more-turn", ties="play-on"), TWO_SIXES]
)
def test_as_policy_shows_an_agent_the_very_observations_of_the_environment(rules):
    def agent(observation):
        shown.append(observation)
        return observation[3] >= 0.15

    # In one game the agent is an opponent. In its twin, with the same dice, it has
    # every seat.
    shown, names = [], ["player_0", "player_1", "player_2"]
    policy = envs.as_policy(agent)
    PigGame(
        [Bot(name, policy) for name in names], rules, rng=np.random.default_rng(1)
    ).play()
    as_a_policy, shown = shown, []
    env = table(rules, 3)
    env.reset(seed=1)
    for _ in env.agent_iter():
        observation, _, terminated, _, info = env.last()
        if terminated:
            break
        env.step(info["action_mask"][1] and agent(observation))
    assert len(shown) > 30
    np.testing.assert_array_equal(np.array(as_a_policy), np.array(shown), strict=True)


def holds_at_half(observation):
    return observation[-5] >= 0.5 or observation[-4] == 0


def test_an_agent_is_measured_exactly_and_plays_anywhere():
    policy, rules = (
        envs.as_policy(holds_at_half),
        PIG.replace(target=20, ending="first-to-target"),
    )
    assert evaluate(policy, KeepPace(), rules) == evaluate(
        HoldAt(10), KeepPace(), rules
    )
    assert pickle.loads(pickle.dumps(policy)) == policy
    check_policy(policy, rules)
    standings = tournament(
        {"agent": policy, "pace": KeepPace()}, rules, games=20, seed=1
    )
    assert standings["agent"].games == 20


def test_an_agent_sees_a_seat_that_has_left_at_0_and_the_round_opening_after_it():
    shown = []
    policy = envs.as_policy(lambda observation: shown.append(observation.tolist()) or 0)
    policy(State((90, 20, 30), current=2, turn_total=5, resigned={0}))
    assert shown == [
        observed(State((0, 20, 30), current=2, turn_total=5, first=1)).tolist()
    ]


@pytest.mark.parametrize(
    "answer", [0.7, (np.array(1), None), np.array([0, 1]), "hold", None]
)
def test_an_agents_answer_that_is_no_action_is_refused(answer):
    with pytest.raises(PolicyError, match="0 to roll"):
        envs.as_policy(lambda observation: answer)(State((0, 0), turn_total=5))


@pytest.mark.slow
@pytest.mark.parametrize(("target", "games"), [(100, 1200), (10, 5000)])
def test_the_mean_reward_in_pettingzoo_matches_evaluate(target, games):
    rules, policies = (
        PIG.replace(target=target),
        {"player_0": HoldAt(5), "player_1": KeepPace()},
    )
    env, total = envs.pig_v1.env(rules), dict.fromkeys(policies, 0.0)
    for game in range(games):
        env.reset(seed=None if game else 1)
        for agent in env.agent_iter():
            observation, reward, terminated, _, _ = env.last()
            total[agent] += reward
            env.step(None if terminated else act(policies[agent], observation, rules))
    assert sum(total.values()) == games
    exact = exact_share(*policies.values(), rules)
    assert total["player_0"] / games == pytest.approx(exact, abs=3 * 0.5 / games**0.5)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("rules", "games"),
    [
        (PIG, 1200),
        (PIG.replace(target=10), 5000),
        (PIG.replace(target=10, ending="first-to-target"), 5000),
    ],
)
def test_the_mean_reward_in_gymnasium_matches_evaluate(rules, games):
    env, total, over_at_once = (
        learner(opponents=[KeepPace()], rules=rules),
        0,
        0,
    )
    for game in range(games):
        observation, terminated = env.reset(seed=None if game else 1)[0], False
        over_at_once += decode(observation, rules).is_over
        while not terminated:
            observation, reward, terminated, _, _ = env.step(
                act(HoldAt(5), observation, rules)
            )
            total += reward
    assert bool(over_at_once) == (rules.ending == "first-to-target")
    exact = exact_share(HoldAt(5), KeepPace(), rules)
    assert total / games == pytest.approx(exact, abs=3 * 0.5 / games**0.5)
    with pytest.raises(GameOverError, match="reset"):
        env.step(0)


def test_masks_are_int8_and_a_hold_that_is_not_allowed_rolls():
    seen = []
    for action in (0, 1):
        env = envs.pig_v1.env(render_mode="ansi")
        env.reset(seed=3)
        masks = {agent: env.infos[agent]["action_mask"] for agent in env.agents}
        assert masks.pop(env.agent_selection).tolist() == [1, 0]
        assert [(mask.dtype, mask.tolist()) for mask in masks.values()] == [
            (np.int8, [0, 0])
        ]
        env.step(np.array(action))
        seen.append(env.render())
    assert seen[0] == seen[1]
    assert seen[0].startswith("player_0 0, player_1 0. Round 1: ")


@pytest.mark.parametrize("action", [2, -1, 0.0, "roll", None])
def test_other_actions_are_refused(action):
    for env in (table(), learner()):
        env.reset(seed=1)
        with pytest.raises(PolicyError, match="0 to roll"):
            env.step(action)


@pytest.mark.slow
def test_a_game_that_never_ends_is_truncated():
    env = learner(opponents=[never_holds], rules=PIGLET, render_mode="ansi")
    env.reset(seed=1)
    result = env.step(0)
    while not any(result[2:4]):
        result = env.step(0)
    assert (result[1:4], env.render()[:25]) == (
        (0, False, True),
        "learner 0, opponent_1 0. ",
    )

    env = envs.pig_v1.raw_env(PIGLET)
    env.reset(seed=1)
    for _ in env.agent_iter():
        _, reward, terminated, truncated, _ = env.last(observe=False)
        env.step(None if truncated else 0)
    assert (reward, terminated, truncated) == (0, False, True)


def test_bad_setups_are_refused():
    with pytest.raises(SetupError, match="ansi"):
        envs.pig_v1.env(render_mode="movie")
    with pytest.raises(SetupError, match="function of an observation"):
        envs.as_policy("model.zip")
    with pytest.raises(SetupError, match="players"):
        learner(opponents=[])
