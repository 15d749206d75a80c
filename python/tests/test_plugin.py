"""The native environments as Gymnasium's."""

import copy
import pickle
import subprocess
import sys
import warnings

import gymnasium as gym
import numpy as np
import pytest
import retort_rl
from gymnasium.utils.env_checker import check_env, data_equivalence
from gymnasium.vector import AutoresetMode
from retort_rl import RetortError
from support import ROOM

DOOR = "MiniGrid-DoorKey-8x8-v0"


def test_the_plugin_is_found_without_an_import():
    code = f"import gymnasium; print(gymnasium.make('retort_rl:Retort/{DOOR}').reset(seed=0)[0]['mission'])"
    assert (
        "key"
        in subprocess.run([sys.executable, "-c", code], capture_output=True, check=True, text=True).stdout
    )


def test_every_id_passes_gymnasiums_check():
    assert len(retort_rl.env_ids()) > 100
    for id in retort_rl.env_ids():
        with warnings.catch_warnings():
            warnings.simplefilter("error")
            # The originals have infinite bounds and later versions too.
            warnings.filterwarnings("ignore", ".*(infinity|out of date)")
            check_env(gym.make(f"Retort/{id}"))


@pytest.mark.parametrize("id", [DOOR, "MiniGrid-Fetch-5x5-N2-v0", "CartPole-v1", "Acrobot-v1"])
def test_steps_and_pictures_are_the_originals(id):
    mode = {"render_mode": "rgb_array"} if "MiniGrid" in id else {}
    ours, theirs = gym.make(f"Retort/{id}", **mode), gym.make(id, **mode)
    assert ours.action_space == theirs.action_space
    np.testing.assert_equal(ours.reset(seed=3), theirs.reset(seed=3))
    for action in np.random.default_rng(0).integers(min(3, ours.action_space.n), size=8):
        np.testing.assert_equal(ours.step(action), theirs.step(action))
    if mode:
        np.testing.assert_equal(ours.render(), theirs.render())


@pytest.mark.parametrize("mode", list(AutoresetMode))
def test_a_vector_gives_every_observation_of_each_episode(mode):
    envs = gym.make_vec(f"Retort/{ROOM}", 3, autoreset_mode=mode, max_steps=4)
    assert isinstance(envs, retort_rl.VectorEnv) and envs.metadata["autoreset_mode"] is mode
    seen, _ = envs.reset(seed=10)
    episodes = [[seen["image"][1]]]
    while len(episodes) < 3 or len(episodes[-1]) < 2:
        seen, _, terminated, truncated, info = envs.step([0, 1, 0])
        assert seen in envs.observation_space and not terminated.any()
        episodes[-1].append(info["final_obs"][1]["image"] if info else seen["image"][1])
        if truncated[1]:
            if mode is AutoresetMode.NEXT_STEP:
                seen = envs.step([0, 0, 0])[0]
            elif mode is AutoresetMode.DISABLED:
                seen = envs.reset(options={"reset_mask": truncated})[0]
            episodes.append([seen["image"][1]])
    one = retort_rl.make(ROOM, max_steps=4)
    for seed, images in zip((11, 14), episodes, strict=False):
        np.testing.assert_equal(
            images, [one.reset(seed=seed)[0]["image"], *(one.step(1)[0]["image"] for _ in range(4))]
        )


def test_a_vector_is_gymnasiums_own_in_form():
    ours, theirs = retort_rl.make_vec("CartPole-v1", 3), gym.make_vec("CartPole-v1", 3, "sync")
    assert (ours.observation_space, ours.action_space) == (theirs.observation_space, theirs.action_space)
    assert data_equivalence(ours.reset(seed=[4, 9, 2]), theirs.reset(seed=[4, 9, 2]), exact=True)
    assert data_equivalence(ours.step(np.int32([0, 1, 1])), theirs.step([0, 1, 1]), exact=True)


def test_copies_and_pickles_go_on_from_the_same_state():
    env = gym.make("Retort/MiniGrid-Dynamic-Obstacles-8x8-v0", agent_view_size=5)
    env.reset(seed=1)
    env.step(0)
    others = [copy.deepcopy(env), pickle.loads(pickle.dumps(env))]
    expected = [env.step(1), env.reset()]
    for other in others:
        np.testing.assert_equal([other.step(1), other.reset()], expected)
    envs = retort_rl.make_vec(DOOR, 2, agent_view_size=3)
    np.testing.assert_equal(pickle.loads(pickle.dumps(envs)).reset(seed=0), envs.reset(seed=0))


def test_misuse_is_refused():
    env, envs = retort_rl.make(DOOR), retort_rl.make_vec(DOOR, 2)
    for call in (lambda: env.step(0), lambda: envs.step([0, 0])):
        with pytest.raises(RetortError, match="must be reset"):
            call()
    env.reset()
    envs.reset()
    for call, message in [
        (lambda: env.step(7), "action 7 is outside"),
        (lambda: envs.step([0, -1]), "action -1 is outside"),
        (lambda: envs.step([0]), "length 1, not 2"),
        (lambda: envs.reset(seed=[1]), "as many seeds"),
        (lambda: retort_rl.make(DOOR, sise=5), "`sise` is unknown"),
        (lambda: retort_rl.make("CartPole-v1", render_mode="rgb_array"), "render modes"),
    ]:
        with pytest.raises(RetortError, match=message):
            call()
    with pytest.raises(TypeError):
        envs.step([0.5, 1.0])
