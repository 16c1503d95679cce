import re
import textwrap

import gymnasium
import numpy as np
import pytest
import supersuit
import torch
from helpers import ROOT
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.evaluation import evaluate_policy
from stable_baselines3 import DQN, PPO
from stable_baselines3.common.env_checker import check_env
from stable_baselines3.common.env_util import make_vec_env

from pigcore import PIG, Action, PolicyError, SetupError, State, TwiceInARow
from pigcore.analysis import strength
from pigcore.arena import grade, submissions
from pigcore.envs import as_policy, pig_v1

torch.set_num_threads(1)

NAME = "pigcore/Pig-v1"
BRIEFLY = {"n_steps": 512, "n_epochs": 2, "batch_size": 128, "seed": 1}


def assert_trains(model, steps=2048):
    before = model.policy.parameters_to_vector()
    after = model.learn(steps).policy.parameters_to_vector()
    assert model.num_timesteps >= steps
    assert np.isfinite(after).all()
    assert (after != before).any()
    assert {episode["r"] for episode in model.ep_info_buffer} <= {0, 0.5, 1}
    assert len(model.ep_info_buffer) >= 5


def test_ppo_trains_from_the_id_alone():
    assert_trains(PPO("MlpPolicy", NAME, **BRIEFLY))


def test_ppo_trains_on_make_vec_env_which_can_draw_its_games():
    env = make_vec_env(NAME, n_envs=4, seed=1)
    assert_trains(PPO("MlpPolicy", env, **BRIEFLY))
    assert env.render().shape == (160, 896, 3)


def test_maskable_ppo_trains_from_the_id_alone_and_never_holds_where_it_may_not():
    model = MaskablePPO("MlpPolicy", NAME, **BRIEFLY)
    assert_trains(model)
    may_hold, held = (
        model.rollout_buffer.action_masks[:, 1],
        model.rollout_buffer.actions.ravel(),
    )
    assert {*zip(may_hold, held, strict=True)} == {(0, 0), (1, 0), (1, 1)}
    assert 0 <= evaluate_policy(model, model.get_env(), n_eval_episodes=1)[0] <= 1


def test_dqn_trains_under_house_rules():
    env = gymnasium.make(
        "pigcore/Pig-v1", rules=PIG.replace(house_rules=[TwiceInARow(6)])
    )
    assert_trains(DQN("MlpPolicy", env, buffer_size=4096, train_freq=16, seed=1))


def test_stable_baselines_own_check_passes():
    check_env(gymnasium.make(NAME, render_mode="rgb_array"), skip_render_check=False)


def test_the_manuals_first_program_learns_to_play(capsys):
    page = (ROOT / "docs/learning.rst").read_text("utf-8")
    exec(
        textwrap.dedent(re.search(r"code-block:: python\n((?:\n|   .*\n)+)", page)[1]),
        {},
    )
    # An agent that always holds takes 7%, and one that never does takes nothing.
    assert 35 <= float(capsys.readouterr().out.partition("%")[0]) <= 50


def test_as_policy_takes_a_tensor_and_says_what_to_do_with_a_model():
    state = State((0, 0), turn_total=5)
    assert (
        as_policy(lambda observation: torch.tensor([0.1, 0.9]).argmax())(state)
        is Action.HOLD
    )
    assert as_policy(lambda observation: torch.tensor([False]))(state) is Action.ROLL
    model = PPO("MlpPolicy", "pigcore/Pig-v1")
    with pytest.raises(SetupError, match=r"model\.predict"):
        as_policy(model)
    with pytest.raises(PolicyError, match="0 to roll"):
        as_policy(model.predict)(state)


HOLDS_AT_9 = """\
import torch

_layer = torch.nn.Linear(1, 1)
_layer.load_state_dict({"weight": torch.ones(1, 1), "bias": torch.tensor([-8.5])})

def bot(state):
    total = torch.tensor([float(state.turn_total)])
    return "hold" if _layer(total).item() > 0 else "roll"
"""


def test_a_file_that_imports_torch_is_graded_under_the_default_limits(tmp_path):
    def holds_at_9(state):
        return "hold" if state.turn_total >= 9 else "roll"

    (tmp_path / "net.py").write_text(HOLDS_AT_9)
    rules = PIG.replace(target=10)
    result = grade(submissions(tmp_path), rules)["net"]
    assert (result.error, result.is_exact) == (None, True)
    assert result.share == pytest.approx(strength(holds_at_9, rules))


def test_supersuits_wrappers_take_pig_v1():
    env = supersuit.flatten_v0(supersuit.normalize_obs_v0(pig_v1.env()))
    env.reset(seed=1, options={"state": State((50, 20), turn_total=10)})
    observation, *_, info = env.last()
    assert observation.tolist() == pytest.approx([0.25, 0.1, 0.05, 0.2, 0, 0, 0])
    assert info["action_mask"].tolist() == [1, 1]
    env.step(1)
    assert env.last()[0].tolist() == pytest.approx([0.1, 0.3, 0, 0.4, 0, 0, 1])
