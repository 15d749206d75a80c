"""Prints episodes of Gymnasium's classic control tasks, for main.rs to replay.

Usage: python envs/tests/gymnasium/play.py SEEDS STRIDE

A line `ID[;NAME=VALUE] SEED` starts an episode. Each line under it has up to STRIDE actions (`-` for none), their
total reward, the two flags and the observation after them. episodes.txt is the output for `2 100`.
"""

import random
import sys
from collections.abc import Callable
from typing import Any

import gymnasium

# Random play alone would never balance the pole, reach the flag or spin fast. Each of these does its task.
SKILLS: dict[str, Callable[[Any], int]] = {
    "CartPole-v1": lambda seen: int(seen @ [0.02, 0.1, 1, 0.3] > 0),
    "MountainCar-v0": lambda seen: 2 * int(seen[1] >= 0),
    "Acrobot-v1": lambda seen: 2 * int(seen[5] > 0),
}
KEYWORDS: dict[str, dict[str, Any]] = {
    "CartPole-v1": {"sutton_barto_reward": True},
    "MountainCar-v0": {"goal_velocity": 0.06},
    "Acrobot-v1": {"max_episode_steps": 30},
}


def play(name: str, keywords: dict[str, Any], seed: int, stride: int) -> None:
    env: Any = gymnasium.make(name, **keywords)
    chance, noise = random.Random(seed), [0.0, 1.0, 0.5][seed % 3]
    seen, _ = env.reset(seed=seed)
    print(";".join([name, *(f"{key}={value}" for key, value in keywords.items())]), seed)
    print("- 0 0 0", *seen)
    actions, total, is_over = "", 0.0, False
    while not is_over:
        action = chance.randrange(env.action_space.n) if chance.random() < noise else SKILLS[name](seen)
        seen, reward, terminated, truncated, _ = env.step(action)
        actions, total, is_over = actions + str(action), total + reward, terminated or truncated
        if is_over or len(actions) == stride:
            print(actions, total, int(terminated), int(truncated), *seen)
            actions, total = "", 0.0


if __name__ == "__main__":
    seeds, stride = map(int, sys.argv[1:])
    for name, keywords in KEYWORDS.items():
        for seed in range(seeds):
            play(name, {}, seed, stride)
            play(name, keywords, 2**64 - 1 - seed, stride)
