"""Stable-Baselines3, as people use it."""

import pickle

import gymnasium as gym
import numpy as np
import pytest
import retort_rl
from minigrid.wrappers import FlatObsWrapper, ImgObsWrapper, OneHotPartialObsWrapper
from retort_rl import Program, RetortError
from stable_baselines3 import PPO
from stable_baselines3.common.env_util import make_vec_env
from stable_baselines3.common.evaluation import evaluate_policy
from stable_baselines3.common.vec_env import SubprocVecEnv, VecEnvWrapper, VecFrameStack, VecNormalize
from support import BALANCE, QUICK, ROOM, TutorialFeatures, pole_teacher, room_teacher, taught, vec_actions


def assert_records_as_it_plays(model, envs, path, **options):
    """Retort's run of the model is the one that Stable-Baselines3's own loop gives."""
    data = retort_rl.record(model, envs, path, episodes=4, actions="greedy", **options)
    assert [episode.actions.tolist() for episode in data] == [
        vec_actions(model, envs, seed) for seed in range(4)
    ]


def restless(model):
    """An untrained model whose choice depends strongly on all that it sees."""
    for name, weights in model.policy.named_parameters():
        weights.data *= 100 if name.startswith("action_net") else 3
    return model


@pytest.fixture(scope="module")
def normalised():
    envs = VecFrameStack(VecNormalize(make_vec_env("CartPole-v1", 4)), 2)
    return taught(PPO("MlpPolicy", envs, seed=0), pole_teacher, steps=600)


@pytest.mark.parametrize("name", ["ppo", "dqn"])
def test_a_model_becomes_a_program_that_takes_its_place(name, request):
    model = request.getfixturevalue(name)
    program = retort_rl.distill(model, "CartPole-v1", **QUICK | {"effort": 0.05})
    assert "pole_ang" in str(program) and program.report.agreement.on_oracle_runs > 0.7
    assert evaluate_policy(program, model.get_env(), 4)[0] > 0.9 * program.report.oracle.return_ > 300
    assert program.report.binding_confirmed is None


def test_a_recurrent_model_keeps_its_state_and_the_program_its_memory(recurrent, tmp_path):
    assert_records_as_it_plays(recurrent, recurrent.get_env(), tmp_path / "runs.retort")
    program = retort_rl.distill(recurrent, **QUICK, step_budget=20_000, feature_names=["cue", "asked"])
    assert program.report.oracle.return_ == 1 and program.report.agreement.on_program_runs == 1
    assert evaluate_policy(program, recurrent.get_env(), 30) == (1, 0)


def test_a_normalised_model_gets_a_program_in_raw_units(normalised):
    envs = normalised.get_env()
    before = envs.venv.obs_rms.mean.copy()
    program = retort_rl.distill(normalised, envs, **QUICK | {"effort": 0.05})
    assert np.array_equal(before, envs.venv.obs_rms.mean)
    assert program.report.oracle.return_ > 300
    good = 0.9 * program.report.oracle.return_
    assert evaluate_policy(program, envs, 4)[0] > good
    assert evaluate_policy(pickle.loads(pickle.dumps(program)), envs, 4)[0] > good
    assert evaluate_policy(program.for_env("CartPole-v1"), make_vec_env("CartPole-v1", 2), 4)[0] > good


def test_statistics_are_not_left_behind_when_only_an_id_is_given(tmp_path):
    model = restless(
        PPO("MlpPolicy", VecNormalize(make_vec_env("CartPole-v1", 2)), n_steps=64, seed=0).learn(128)
    )
    envs = model.get_env()
    envs.training = False
    data = retort_rl.record(model, "CartPole-v1", tmp_path / "runs.retort", episodes=3, actions="greedy")
    assert [episode.actions.tolist() for episode in data] == [
        vec_actions(model, envs, seed) for seed in range(3)
    ]
    # Raw and normalised observations have one shape, yet the program reads each rightly.
    program = retort_rl.distill(model, "CartPole-v1", **QUICK)
    plain = vec_actions(program, make_vec_env("CartPole-v1", 2), 5)
    assert vec_actions(program, envs, 5) == plain
    envs.training = True
    assert vec_actions(program, envs, 5) == plain


def test_a_loaded_model_without_its_statistics_is_unconfirmed_or_stopped(ppo, tmp_path):
    ppo.save(tmp_path / "model")
    loaded, program = PPO.load(tmp_path / "model"), Program.parse(BALANCE, "CartPole-v1")
    report = retort_rl.check(program, loaded, "CartPole-v1", episodes=5)
    assert report.binding_confirmed is False and "expect_return" in str(report)
    expected = report.oracle.return_
    assert retort_rl.check(
        program, loaded, "CartPole-v1", episodes=5, expect_return=expected
    ).binding_confirmed
    loaded.policy.action_net.weight.data *= -1
    with pytest.raises(RetortError, match="no better than random.*normalisation"):
        retort_rl.distill(loaded, "CartPole-v1", **QUICK)


def test_the_tutorials_agent_gets_a_program_about_walls_at_native_speed(capsys):
    envs = make_vec_env(ROOM, 4, wrapper_class=ImgObsWrapper)
    model = PPO("CnnPolicy", envs, policy_kwargs={"features_extractor_class": TutorialFeatures}, seed=0)
    # The images reach it divided by 255, so its first layer must start large to learn in a moment.
    model.policy.features_extractor.net[0].weight.data *= 50
    taught(model, room_teacher, steps=100, updates=200, rate=0.002)
    program = retort_rl.distill(model, model.get_env(), **QUICK | {"verbose": True, "effort": 0.003})
    assert "native twin" in capsys.readouterr().err
    assert "wall" in str(program) or "empty" in str(program)
    assert program.report.program.solved == 1 and program.report.agreement.on_program_runs > 0.99
    assert evaluate_policy(program, model.get_env(), 8)[0] > 0.9
    assert evaluate_policy(program, make_vec_env(ROOM, 1, wrapper_class=ImgObsWrapper), 2)[0] > 0.9


def one_hot(env):
    return ImgObsWrapper(OneHotPartialObsWrapper(env))


@pytest.mark.parametrize(
    ("wrapper", "around", "fields"),
    [
        (ImgObsWrapper, lambda envs: VecFrameStack(envs, 3), {"image"}),
        (FlatObsWrapper, VecNormalize, {"image", "mission"}),
        (one_hot, lambda envs: envs, {"image"}),
    ],
)
def test_minigrids_wrappers_are_followed_exactly(wrapper, around, fields, tmp_path):
    keywords = {"max_steps": 30}
    envs = around(make_vec_env("MiniGrid-Fetch-5x5-N2-v0", 2, wrapper_class=wrapper, env_kwargs=keywords))
    model = PPO("MlpPolicy", envs, n_steps=32, policy_kwargs={"normalize_images": False}, seed=0)
    model = restless(model.learn(64))
    envs.training = False
    assert_records_as_it_plays(model, model.get_env(), tmp_path / "runs.retort")

    # A program reads through them what it reads in the plain environment.
    rules = "if target ahead -> pickup\n" * ("mission" in fields)
    rules += "if key in view and not wall ahead and last action right -> forward\notherwise -> right"
    plain = retort_rl.make("MiniGrid-Fetch-5x5-N2-v0", **keywords)
    program = Program.parse(rules, model.get_env())
    data = retort_rl.record(program, plain, tmp_path / "own.retort", episodes=6)
    assert [run.actions.tolist() for run in data] == [
        vec_actions(program, model.get_env(), seed) for seed in range(6)
    ]


def test_a_program_tests_only_what_the_deployed_observation_holds(tmp_path):
    compass = Program.parse("if direction is east -> forward\notherwise -> right", ROOM)
    program = retort_rl.distill(compass, ImgObsWrapper(gym.make(ROOM)), **QUICK | {"effort": 0.003})
    program.save(tmp_path / "room.policy")
    assert "direction" not in (tmp_path / "room.policy").read_text()
    with pytest.raises(RetortError, match="it reads `direction`"):
        compass.predict(np.zeros((7, 7, 3), np.uint8))


@pytest.mark.parametrize("wrapper", [ImgObsWrapper, FlatObsWrapper, one_hot])
def test_a_loaded_model_finds_minigrids_wrapper_by_its_shape(wrapper, tmp_path):
    envs = make_vec_env(ROOM, 1, wrapper_class=wrapper, env_kwargs={"max_steps": 20})
    model = restless(PPO("MlpPolicy", envs, policy_kwargs={"normalize_images": False}, seed=1))
    plain = retort_rl.make(ROOM, max_steps=20)
    data = retort_rl.record(model.policy, plain, tmp_path / "runs.retort", episodes=3, actions="greedy")
    assert [run.actions.tolist() for run in data] == [
        vec_actions(model, model.get_env(), seed) for seed in range(3)
    ]
    with pytest.raises(RetortError, match="takes observations of shape"):
        retort_rl.distill(model.policy, "CartPole-v1")


class Mirrored(VecEnvWrapper):
    def reset(self):
        return -self.venv.reset()

    def step_wait(self):
        seen, *rest = self.venv.step_wait()
        return -seen, *rest


def test_an_unknown_vec_wrapper_is_honoured(tmp_path):
    inner = VecNormalize(make_vec_env("CartPole-v1", 2))
    model = restless(PPO("MlpPolicy", Mirrored(inner), n_steps=32, seed=0).learn(64))
    inner.training = False
    assert_records_as_it_plays(model, model.get_env(), tmp_path / "runs.retort")
    assert set(retort_rl.load_dataset(tmp_path / "runs.retort")[0].rewards) == {1}


def test_a_subprocess_environment_with_a_log_and_a_lambda_is_read_and_survives(tmp_path):
    def doubled(env):
        return gym.wrappers.TransformObservation(env, lambda seen: 2 * seen, None)

    options = {"vec_env_cls": SubprocVecEnv, "vec_env_kwargs": {"start_method": "fork"}}
    envs = make_vec_env("CartPole-v1", 2, monitor_dir=str(tmp_path), wrapper_class=doubled, **options)
    assert_records_as_it_plays(restless(PPO("MlpPolicy", envs, seed=0)), envs, tmp_path / "runs.retort")
    envs.close()


def test_continuous_actions_are_refused():
    with pytest.raises(RetortError, match=r"action space is Box.*Discrete"):
        retort_rl.distill(PPO("MlpPolicy", "Pendulum-v1"))


@pytest.mark.parametrize("frames", [1, 2])
def test_a_dictionary_is_normalised_and_stacked_field_by_field(frames, tmp_path):
    def split(env):
        space = gym.spaces.Dict(cart=gym.spaces.Box(-9, 9, (2,)), pole=gym.spaces.Box(-9, 9, (2,)))
        return gym.wrappers.TransformObservation(
            env, lambda seen: {"cart": seen[:2], "pole": seen[2:]}, space
        )

    inner = VecNormalize(make_vec_env("CartPole-v1", 2, wrapper_class=split), norm_obs_keys=["pole"])
    model = restless(PPO("MultiInputPolicy", VecFrameStack(inner, frames), n_steps=32, seed=0).learn(64))
    inner.training = False
    assert_records_as_it_plays(model, model.get_env(), tmp_path / "runs.retort")
    program = Program.parse(
        "if pole[0] + 0.5 * pole[1] > 0 -> push_right\notherwise -> push_left", model.get_env()
    )
    assert evaluate_policy(program, model.get_env(), 2)[0] == 500
