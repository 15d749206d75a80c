"""Gymnasium's environments: when they are played natively, and when as they are."""

import threading
import time
import traceback

import gymnasium as gym
import numpy as np
import pytest
import retort_rl
from gymnasium import spaces
from minigrid.envs import EmptyEnv
from minigrid.wrappers import FullyObsWrapper, ImgObsWrapper, ViewSizeWrapper
from retort_rl import Program, RetortError
from retort_rl._environment import opened
from support import BALANCE, QUICK, ROOM, Recall, balance, play, swing

FRUGAL = QUICK | {"step_budget": 20_000, "effort": 0.01}
WALKER = "if wall ahead -> right\notherwise -> forward"


def changed(env, **attributes):
    vars(env.unwrapped).update(attributes)
    return env


class Swapped(gym.ActionWrapper):
    def action(self, action):
        return [1, 0, 2][action] if action < 3 else action


class Bonus(gym.RewardWrapper):
    def reward(self, reward):
        return reward + 1


class Lookalike(gym.wrappers.OrderEnforcing):
    def step(self, action):
        return super().step(0)


def chaotic(seen):
    """Any change to what it sees changes what it does."""
    values = seen["image"] if isinstance(seen, dict) else seen
    return int(np.asarray(values, np.float64).ravel() @ np.arange(1, np.size(values) + 1) * 997) % 2


@pytest.mark.parametrize(
    ("make", "is_native"),
    [
        (lambda: gym.make("CartPole-v1"), True),
        (lambda: gym.make("CartPole-v1", max_episode_steps=9, sutton_barto_reward=True), True),
        (lambda: gym.wrappers.FrameStackObservation(gym.make("CartPole-v1"), 3), True),
        (lambda: gym.wrappers.FrameStackObservation(gym.make("CartPole-v1"), 2, padding_type="zero"), True),
        (lambda: ViewSizeWrapper(gym.make(ROOM, max_steps=20, render_mode="rgb_array"), 5), True),
        (lambda: gym.make(f"retort_rl:Retort/{ROOM}", max_steps=20), True),
        (lambda: gym.make(ROOM, max_episode_steps=7), False),
        (lambda: changed(gym.make("CartPole-v1"), x_threshold=0.06), False),
        (lambda: changed(gym.make(ROOM), max_steps=11), False),
        (lambda: Bonus(gym.make("CartPole-v1")), False),
        (lambda: Lookalike(gym.make("CartPole-v1")), False),
        (lambda: Bonus(ImgObsWrapper(gym.make(ROOM, max_steps=20))), False),
        (lambda: Swapped(retort_rl.make(ROOM, max_steps=20)), False),
        (lambda: FullyObsWrapper(gym.make("MiniGrid-LavaGapS7-v0", max_steps=20)), False),
        (lambda: EmptyEnv(size=7, agent_start_pos=None, max_steps=20), False),
        (lambda: gym.make("BabyAI-GoToRedBall-v0"), False),
        (lambda: gym.make("LunarLander-v3"), False),
        (lambda: gym.make("FrozenLake-v1"), False),
        (lambda: gym.make("Blackjack-v1"), False),
    ],
)
def test_retort_plays_the_episodes_that_gymnasium_does(make, is_native, tmp_path):
    with opened(make()) as found:
        assert ("native" in found.route) == is_native
    expected = [play(make(), chaotic, seed) for seed in range(3)]
    for name, env in (("instance", make()), ("factory", make)):
        for episode, (seen, actions, rewards) in zip(
            retort_rl.record(chaotic, env, tmp_path / name, episodes=3), expected, strict=True
        ):
            assert (episode.actions.tolist(), episode.rewards.tolist()) == (actions, rewards)
            stored = episode.observations
            assert len(stored["image"] if isinstance(stored, dict) else stored) == len(seen)


def test_a_grid_world_under_unknown_wrappers_keeps_its_words():
    env = Bonus(Swapped(ImgObsWrapper(gym.make(ROOM))))
    program = retort_rl.distill(lambda image: 0 if image[3, 5, 0] == 2 else 2, env, **FRUGAL)
    assert program.action_names[:3] == ("right", "left", "forward")
    assert program.size == 1 and "ahead" in str(program) and program.report.program.solved == 1
    assert play(env, program.act, 0)[2][-1] > 1.5


def test_a_view_that_a_wrapper_replaced_is_only_numbers():
    with pytest.raises(RetortError, match="wall"):
        Program.parse(WALKER, FullyObsWrapper(gym.make("MiniGrid-LavaGapS7-v0")))


class Shop(gym.Env):
    """Restock when the shelf is low, unless it is a holiday."""

    action_space = spaces.Discrete(2, start=5)
    observation_space = spaces.Dict(
        stock=spaces.Box(0, 9, (2,), np.int32), holiday=spaces.Discrete(2), note=spaces.Text(9)
    )

    def reset(self, *, seed=None, options=None):
        # As many environments seed themselves, which takes only 32 bits.
        self.chance = np.random.RandomState(seed)
        return self.look(), {}

    def look(self):
        stock, holiday = self.chance.randint(10, size=2, dtype=np.int32), self.chance.randint(2)
        self.seen = {"stock": stock, "holiday": holiday, "note": f"day{self.chance.randint(99)}"}
        return self.seen

    def step(self, action):
        is_right = action == keeper(self.seen)
        return self.look(), float(is_right), not is_right, False, {"is_success": is_right}


def keeper(seen):
    assert seen["stock"].dtype == np.int32 and seen["note"].startswith("day")
    return 6 if seen["stock"][0] < 4 and not seen["holiday"] else 5


def test_a_dictionary_with_names():
    env, names = gym.wrappers.TimeLimit(Shop(), 10), {"stock": ["shelf", "cellar"]}
    program = retort_rl.distill(keeper, env, feature_names=names, action_names=["wait", "restock"], **FRUGAL)
    assert program.size == 2 and all(word in str(program) for word in ("shelf", "holiday", "restock"))
    assert program.report.program.solved == 1 and sum(play(env, program.act, 0)[2]) == 10
    assert retort_rl.check(program, keeper, env, episodes=5).program.return_ == 10


def test_a_native_environment_takes_other_names():
    names = {"feature_names": ["x", "v"], "action_names": ["back", "rest", "ahead"]}
    program = retort_rl.distill(swing, "MountainCar-v0", **names, **QUICK)
    assert str(program).startswith("if v ") and "ahead" in str(program)
    assert retort_rl.check(program, swing, "MountainCar-v0", episodes=5).program.solved == 1
    with pytest.raises(RetortError, match="3 names for `obs`"):
        retort_rl.distill(swing, "MountainCar-v0", feature_names=["x", "y", "z"], verbose=False)


def test_a_slow_environment_is_spared_and_the_cost_is_told(capsys):
    steps, opened_and_closed = [], []

    class Slow(gym.Wrapper):
        def __init__(self):
            super().__init__(gym.make("CartPole-v1", max_episode_steps=30))
            opened_and_closed.append(1)

        def step(self, action):
            # Only the steps that are timed need be slow.
            time.sleep(0.003 * (len(steps) < 32))
            steps.append(action)
            return super().step(action)

        def close(self):
            opened_and_closed.append(-1)

    program = retort_rl.distill(balance, Slow, effort=0.05)
    assert program.spent.env_steps == len(steps) - 32 < 20_000
    assert program.report.episodes == 20 and program.report.program.return_ == 30
    assert sum(opened_and_closed) == 0
    told = capsys.readouterr().err
    assert "step_budget=20000" in told and f"Spent {program.spent.env_steps} steps" in told


def test_the_users_own_environment_is_left_alone(tmp_path):
    env = Bonus(gym.make("CartPole-v1"))
    env.reset(seed=1)
    before = env.unwrapped.state.copy()
    retort_rl.record(chaotic, env, tmp_path / "first", episodes=3)
    retort_rl.record(chaotic, lambda: env, tmp_path / "second", episodes=3)
    assert np.array_equal(before, env.unwrapped.state)
    assert (tmp_path / "first").read_bytes() == (tmp_path / "second").read_bytes()


def test_an_environments_exception_comes_back_with_its_traceback():
    class Fragile(Recall):
        def reset(self, *, seed=None, options=None):
            return super().reset(seed=seed) if seed < 100 else 1 / 0

    with pytest.raises(ZeroDivisionError) as caught:
        retort_rl.distill(lambda seen: 0, Fragile, **FRUGAL)
    assert traceback.extract_tb(caught.tb)[-1].name == "reset"


def test_an_endless_episode_is_cut_off_with_a_warning(tmp_path):
    with pytest.warns(match="TimeLimit"):
        (episode,) = retort_rl.record(lambda seen: 0, "CliffWalking-v1", tmp_path / "runs", episodes=1)
    assert len(episode) == 10_000 and episode.truncated and not episode.terminated


def with_space(space):
    return gym.wrappers.TransformObservation(Recall(), lambda _: space.sample(), space)


@pytest.mark.parametrize(
    ("env", "message"),
    [
        ("Pendulum-v1", "action space is Box.*Discrete actions"),
        (with_space(spaces.Box(0, 255, (64, 64, 3), np.uint8)), "12288 numbers.*Pixels are not read"),
        (with_space(spaces.Dict(outer=spaces.Dict(inner=spaces.Discrete(2)))), "FlattenObservation"),
        (gym.wrappers.TransformObservation(Recall(), lambda seen: seen[:1], None), "does not fit its space"),
        (changed(Recall(), lock=threading.Lock()), "cannot be copied.*Pass a function"),
        ("MultiGrid-PerfectMazeSmal-v0", "MultiGrid-PerfectMazeSmall-v0"),
        (7, "expected an environment's id"),
        (None, "an environment is needed"),
    ],
)
def test_what_cannot_be_distilled_is_refused_clearly(env, message):
    with pytest.raises(RetortError, match=message):
        retort_rl.distill(lambda seen: 0, env, **FRUGAL)


def test_gymnasiums_own_normaliser_is_frozen_and_undone(tmp_path):
    env = gym.wrappers.NormalizeObservation(gym.make("CartPole-v1"))
    play(env, balance, 0)
    env.update_running_mean = False
    data = retort_rl.record(chaotic, env, tmp_path / "runs", episodes=3)
    assert [run.actions.tolist() for run in data] == [play(env, chaotic, seed)[1] for seed in range(3)]
    program = Program.parse(BALANCE, env)
    assert play(env, program.act, 1)[1] == play(gym.make("CartPole-v1"), balance, 1)[1]
