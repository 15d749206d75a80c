"""Holds Retort's export and import to the real Minari, and to Gymnasium's own environments.

Usage, in an empty folder: minari_exchange.py RETORT
"""

import json
import os
import subprocess
import sys
from pathlib import Path
from typing import Any

import gymnasium as gym
import minari
import numpy as np
from gymnasium import spaces
from minari.data_collector import EpisodeBuffer
from minigrid.wrappers import FullyObsWrapper, ImgObsWrapper
from reference_reader import read

DOORKEY = "MiniGrid-DoorKey-5x5-v0"
SEEDS = [0, 1, 2**64 - 1, None]


def retort(line: str) -> subprocess.CompletedProcess[str]:
    return subprocess.run([sys.argv[1], *line.split(), "--json"], check=False, capture_output=True, text=True)


def answer(line: str) -> Any:
    result = retort(line)
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout)


def stack(items: list[Any]) -> Any:
    match items[0]:
        case dict():
            return {key: stack([item[key] for item in items]) for key in items[0]}
        case tuple():
            return tuple(map(stack, map(list, zip(*items, strict=True))))
    return items if isinstance(items[0], str) else np.array(items)


def flatten(value: Any, name: str = "") -> dict[str, list[Any]]:
    """The arrays of an observation, by the names that an import gives them."""
    if isinstance(value, tuple):
        value = {f"_index_{index}": item for index, item in enumerate(value)}
    if not isinstance(value, dict):
        return {name: np.array(value).tolist()}
    inner = (flatten(item, f"{name}.{key}".lstrip(".")) for key, item in value.items())
    return {key: array for arrays in inner for key, array in arrays.items()}


def play(env: gym.Env[Any, Any], seed: int | None, actions: Any) -> EpisodeBuffer:
    observations, steps = [env.reset(seed=seed)[0]], []
    for action in actions:
        observation, *outcome, _ = env.step(action)
        observations.append(observation)
        steps.append((action, *outcome))
        if outcome[1] or outcome[2]:
            break
    taken, rewards, terminations, truncations = map(list, zip(*steps, strict=True))
    return EpisodeBuffer(None, seed, None, stack(observations), taken, rewards, terminations, truncations, {})


def assert_same(found: Any, expected: EpisodeBuffer) -> None:
    assert flatten(found.observations) == flatten(expected.observations)
    for name in ("actions", "rewards", "terminations", "truncations"):
        assert np.array_equal(getattr(found, name), getattr(expected, name)), name
    assert found.terminations.dtype == found.truncations.dtype == bool


def collect(name: str, env: gym.Env[Any, Any], **options: Any) -> list[EpisodeBuffer]:
    """Has Minari write a dataset of random play."""
    env.action_space.seed(0)
    env.reset(seed=0)
    buffers = [play(env, seed, [env.action_space.sample() for _ in range(300)]) for seed in SEEDS]
    minari.create_dataset_from_buffers(f"{name}-v0", buffers, env=env, algorithm_name="chance", **options)
    return buffers


def there_and_back(name: str, env: gym.Env[Any, Any], **options: Any) -> Any:
    """Imports a dataset of Minari's, and has Minari compare our export of that with the original."""
    buffers = collect(name, env, **options)
    summary = answer(f"dataset import {name}-v0 --out {name}.retort")
    assert (summary["episodes"], summary["oracle"]) == (len(SEEDS), "chance")
    answer(f"dataset export {name}.retort --to minari --out back/{name}-v0 --id back/{name}-v0")
    back = minari.load_dataset(f"back/{name}-v0")
    assert [entry.get("seed") for entry in back.storage.get_episode_metadata(range(len(SEEDS)))] == SEEDS
    for found, expected in zip(back, buffers, strict=True):
        assert_same(found, expected)
    return back


def is_view(dataset: Any) -> bool:
    """Whether the import gave the image its grid's words."""
    header = json.loads(dataset.storage.metadata["retort_header"])
    return any("view" in field["space"] for field in header["spaces"]["fields"])


def check_export() -> None:
    where = f"--env {DOORKEY} --env-arg agent_view_size=5"
    summary = answer(f"record --oracle random {where} --episodes 30 --out ours.retort")
    answer("dataset export ours.retort --to minari --out ours-v0")
    dataset = minari.load_dataset("ours-v0")
    assert "ours-v0" in minari.list_local_datasets()
    assert (dataset.spec.total_episodes, dataset.total_steps) == (30, summary["steps"])
    env = dataset.recover_environment()
    for episode, entry in zip(dataset, dataset.storage.get_episode_metadata(range(30)), strict=True):
        assert entry["seed"] == episode.id
        assert_same(episode, play(env, entry["seed"], episode.actions))
        first = {name: values[0] for name, values in episode.observations.items()}
        assert first in dataset.observation_space


def check_imports() -> None:
    for name in ("CartPole-v1", "Acrobot-v1", "FrozenLake-v1"):
        env = gym.make(name)
        assert there_and_back(name[:-3], env).observation_space == env.observation_space
    there_and_back("tuples", gym.make("Blackjack-v1"))

    grid = gym.make(DOORKEY, agent_view_size=5)
    assert isinstance(grid.observation_space, spaces.Dict)
    with_text = spaces.Dict({**grid.observation_space.spaces, "mission": spaces.Text(99)})
    assert is_view(there_and_back("grid", grid, observation_space=with_text))
    assert all(own["solved"] == own["endings"][0] for _, own in read(Path("grid.retort")))
    assert is_view(there_and_back("image", ImgObsWrapper(grid)))
    # The whole of this grid has the shape of its view, and is not one.
    assert not is_view(there_and_back("whole", ImgObsWrapper(FullyObsWrapper(grid))))

    nested = spaces.Dict(a=spaces.Dict(b=spaces.MultiBinary(2)), c=spaces.Box(-9, 9, (1,), np.int16))

    def nest(state: Any) -> Any:
        return {"a": {"b": (state[:2] > 0).astype(np.int8)}, "c": state[3:].astype(np.int16)}

    there_and_back("nested", gym.wrappers.TransformObservation(gym.make("CartPole-v1"), nest, nested))


def check_images() -> None:
    space = spaces.Box(0, 255, (32, 32, 3), np.uint8, seed=0)
    env: Any = gym.wrappers.TransformObservation(gym.make("CartPole-v1"), lambda _: space.sample(), space)
    there_and_back("pixels", env, jpeg_encoding=False)
    collect("jpeg", env)
    collect("continuous", gym.make("Pendulum-v1"))
    for name, cause in [("jpeg", "jpeg_encoding=False"), ("continuous", "action space is a Box")]:
        result = retort(f"dataset import {name}-v0 --out refused.retort")
        assert result.returncode == 2 and cause in result.stderr, result.stderr


if __name__ == "__main__":
    os.environ["MINARI_DATASETS_PATH"] = os.getcwd()
    check_export()
    check_imports()
    check_images()
